import type { Rule } from '../../rules/index.js';

// Everything else may look at other steps, or is a `let` that is judged by its own text.
const LOCAL_NAMES = new Set(
  `step not boolean exists type string number num abs round floor ceil length count sum min max keys lookup join split
  trim lowercase uppercase substring substringBefore substringAfter contains match matches none same time json yaml
  prose entities secrets includes commandEffect sqlEffect`.split(/\s+/),
);
// Fields of a step, then of the trace, that a later span or score can fill in.
const LATE_FIELDS = `status recordedStatus result error durationMs round index agent approval gated annotations effect subject
  untrusted ends steps tools history output outcome tokens usage models cost scores user environment gaps unfinished`;
// Those, and the ways to reach them without their names.
const MAY_CHANGE = new RegExp(String.raw`\b(${LATE_FIELDS.split(/\s+/).join('|')})\b|\*\*|\$(?!\w)(?!['"/])`);
// `args.user` is an argument, and `kind = 'user'` a step's kind: neither is the field of that name.
const NO_FIELD = /\bargs(\.\w+)+|\bkind *!?= *['"]user['"]/g;

/**
 * The rules that judge only what one step asked for or said, so that no later span can clear their findings. It goes by
 * the text, and errs towards leaving a rule out, which only makes its alerts wait.
 */
export function finalRules(rules: readonly Pick<Rule, 'id' | 'definition'>[]): string[] {
  return rules.filter(({ definition }) => isFinal(definition)).map((rule) => rule.id);
}

function isFinal({ forbid, each, assert, when, needs, let: lets = {} }: Rule['definition']): boolean {
  if (forbid === undefined && (each === undefined || assert === undefined)) return false;
  const text = [forbid, each, assert, when, needs, ...Object.values(lets)].join(' ');
  const names = [...text.matchAll(/\$(\w+)/g)].map(([, name = '']) => name);
  return (
    !MAY_CHANGE.test(text.replace(NO_FIELD, '')) &&
    names.every((name) => LOCAL_NAMES.has(name) || Object.hasOwn(lets, name))
  );
}
