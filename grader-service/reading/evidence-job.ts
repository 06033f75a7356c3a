import { parseEvidence, splitEvidence } from '../../store/index.js';
import type { LoadedJob } from '../grading/assemble-job.js';

/** The records of a job's traces as a JSON array. A resend is stored twice, and listed once. */
export function evidenceText({ rows }: LoadedJob): string {
  const evidence = splitEvidence(rows).flatMap(parseEvidence);
  return `[${[...new Set(evidence.map((record) => JSON.stringify(record)))]}]`;
}
