/** From the strictest to the loosest. Exploration cases are measured, and gate nothing. */
export const TIERS = ['smoke', 'regression', 'exploration'] as const;
export type Tier = (typeof TIERS)[number];

/** The category of what is the environment's fault. */
export const OUTAGE = 'tool_outage';

export interface Card {
  measures: string;
  does_not_measure: string;
  inputs: string;
  oracle: string;
  reference_model: string;
}
