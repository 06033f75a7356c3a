import type { Params } from '../api/client.js';
import type { Figures, OverviewReply } from '../api/types.js';

/** The link to the traces behind a figure: the overview's own filter, narrowed. */
export type Drill = (narrower: Params) => string;

export interface SectionProps {
  overview: OverviewReply;
  drill: Drill;
}

export function outagesOf({ fail, suspect, agentFail, agentSuspect }: Figures): number {
  return fail + suspect - agentFail - agentSuspect;
}

export const OUTAGES = { status: 'flagged', category: 'tool_outage' };
export const AGENT_FAILED = { status: 'fail', outages: 'exclude' };
export const AGENT_SUSPECT = { status: 'suspect', outages: 'exclude' };
