import type { Action } from './actions.js';

/** What one clause of a message says about the agent's work. */
export interface Statement {
  text: string;
  /** The place of its sentence in the message. */
  sentence: number;
  /** `done`: it happened. `promised`: its effect is on the way. `failed`: it did not happen, or is in doubt. */
  says: 'done' | 'promised' | 'failed';
  /** The actions that its verb names: "refunded". Empty for a verb that fits any, such as "processed". */
  verbActions: Action[];
  /** The actions that its other words name: "your refund". */
  nounActions: Action[];
  verb?: string;
  /** Its verb can tell of any action. */
  fitsAny?: boolean;
  /** Its verb says only that the work was begun: "submitted". */
  tentative?: boolean;
  /** Its trouble is with what was just tried, so it takes back a claim made before it. */
  retracts?: boolean;
  /** It names nothing: "All done!" */
  bare: boolean;
  /** It speaks of the agent's own act, and cannot be a fact that was looked up. */
  own?: boolean;
}
