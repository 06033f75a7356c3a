/** Of a check that is no rule. With neither field, it holds. */
export interface CheckResult {
  problem?: string;
  /** Why it could not tell. */
  unknown?: string;
}
