import type { RuleFunction } from './scope.js';

export type { FunctionScope, RuleFunction } from './scope.js';

/** What rules can call besides JSONata's own functions, by name without the `$`. */
export const FUNCTIONS: Record<string, RuleFunction> = {
  none: (_, value) => value === undefined || value === null || (Array.isArray(value) && value.length === 0),
};
