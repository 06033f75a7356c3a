import type { Params } from '../api/client.js';
import type { OverviewReply } from '../api/types.js';

/** The link to the traces behind a figure: the overview's own filter, narrowed. */
export type Drill = (narrower: Params) => string;

export interface SectionProps {
  overview: OverviewReply;
  drill: Drill;
}

export const AGENT_FAILED = { status: 'fail', outages: 'exclude' };
export const AGENT_SUSPECT = { status: 'suspect', outages: 'exclude' };
