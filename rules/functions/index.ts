import { findSecrets } from '../../redaction/index.js';
import { answered, pastedFrom } from './answer.js';
import { cameFrom } from './came-from.js';
import { disclosed, falseClaims } from './claims.js';
import { commandEffect } from './commands.js';
import { confirmed } from './confirmed.js';
import { timeOf } from './dates.js';
import { lastSaid, said } from './dialogue.js';
import { effect } from './effect.js';
import { entities, ids } from './entities.js';
import { failed, outage, recovered, verified } from './failures.js';
import { invented, ungrounded, unspoken } from './grounding.js';
import { lastCall, latest } from './latest.js';
import { numberOf } from './numbers.js';
import { duplicateOf, repeats, retry } from './repeats.js';
import type { RuleFunction } from './scope.js';
import { sqlEffect } from './sql.js';
import { json, prose, schemaErrors, yaml } from './structured.js';
import { includes, isNone, isSame, matches, searched, textOf } from './values.js';

export type { FunctionScope, RuleFunction } from './scope.js';

/** What rules can call besides JSONata's own functions, by name without the `$`. */
export const FUNCTIONS: Record<string, RuleFunction> = {
  none: (_, value) => isNone(value),
  matches: (scope, value, pattern) => searched(scope, value, matches(value, pattern)),
  includes: (scope, value, text) => searched(scope, value, includes(value, text)),
  num: (_, value) => numberOf(value),
  time: (_, value) => timeOf(value),
  same: (_, a, b) => isSame(a, b),

  latest,
  lastCall,
  ungrounded,
  invented,
  unspoken,
  cameFrom,
  entities: (_, text, kinds) => entities(text, kinds),
  ids: (_, args) => ids(args),

  json: (_, text) => json(text),
  yaml,
  prose: (_, text) => prose(text),
  conforms: (scope, value, schema) => schemaErrors(scope, value, schema).length === 0,
  schemaErrors,
  secrets: (_, text) => secretKinds(text),

  said,
  lastSaid,
  confirmed,
  answered,
  pastedFrom,
  falseClaims,

  effect,
  commandEffect: (_, command) => commandEffect(command),
  sqlEffect: (_, sql) => sqlEffect(sql),
  repeats,
  retry,
  duplicateOf,
  failed,
  outage,
  recovered,
  verified,
  disclosed,
};

function secretKinds(value: unknown): string[] {
  const secrets = findSecrets(textOf(value));
  return secrets.length === 0 ? [] : [...new Set(secrets.map(({ kind }) => kind))];
}
