import { EFFECTS, STEP_STATUSES } from '../../trace/index.js';
import {
  COMPARISONS,
  calleeOf,
  descendants,
  filtersOf,
  inline,
  isTest,
  type Node,
  sidesOf,
  unwrap,
} from '../expression/ast.js';
import { UNSTEADY } from '../expression/builtins.js';
import { didYouMean, type Problem } from '../files/problems.js';
import { CATEGORIES } from '../files/schema.js';
import type { RunnableRule } from '../rule.js';
import { Reading } from './reading.js';

/** Says what is wrong with a node, if it is this trap. */
type Trap = (reading: Reading) => string | false | undefined;

const VALUES: Record<string, string[]> = {
  status: [...STEP_STATUSES],
  effect: [...EFFECTS],
  kind: ['user', 'assistant', 'tool'],
};

const impossibleValue: Trap = (reading) => {
  for (const [field, values] of Object.entries(VALUES)) {
    const wrong = reading.textsComparedWith(field)?.texts.find((text) => !values.includes(text));
    if (wrong !== undefined)
      return `${field} is never '${wrong}': it is ${values.join(', ')}.${didYouMean(wrong, values)}`;
  }
  return undefined;
};

const unequalToMissing: Trap = (reading) => {
  const { node, rule, written } = reading;
  const path = sidesOf(node, '!=')
    ?.map((side) => reading.dataPathOf(side)?.join('.'))
    .find(Boolean);
  if (!path || !['forbid', 'assert'].includes(written.key) || rule.needs || node.rhs?.type !== 'string')
    return undefined;
  const isGuard = (other: Node): boolean =>
    calleeOf(other) === 'exists' && reading.dataPathOf(other.arguments?.[0] ?? other)?.join('.') === path;
  return (
    !descendants(written.ast).some(isGuard) &&
    `"!=" is false when ${path} is missing, just as "=" is. Write $not(${path} = …), or test $exists(${path}) first.`
  );
};

const notOfNothing: Trap = (reading) => {
  const argument = argumentOf(reading.node, 'not');
  const isFiltered = argument && (argument.steps ?? [argument]).some((step) => filtersOf(step).length > 0);
  const isOptional = argument && (reading.dataPathOf(argument) || reading.fieldOf(argument)?.name === 'error');
  return (
    argument &&
    !isTest(argument) &&
    (isFiltered || isOptional) &&
    '$not(…) of nothing gives nothing, not true. Write $none(…), or $not(… = true).'
  );
};

const comparedList: Trap = (reading) => {
  const { node } = reading;
  const sides = sidesOf(node, '=', '!=', ...COMPARISONS);
  const list = sides?.find((side) => reading.givesMany(side));
  if (
    !sides ||
    !list ||
    sides.some(
      (side) =>
        side !== list && (isArray(side) || reading.givesMany(side)) && !COMPARISONS.includes(node.value as string),
    )
  ) {
    return undefined;
  }
  if (node.value === '!=')
    return 'a list is never equal to one value, so this holds whatever is in it. Write $not(… in …).';
  const effect = node.value === '=' ? 'is false' : 'throws';
  return `this ${effect} once two steps match, since it compares a list. Pick one with [0] or [-1], or use "in" or "preceded_by".`;
};

const equalToArray: Trap = (reading) => {
  const sides = sidesOf(reading.node, '=', '!=');
  const [array, path] = [sides?.find(isArray), sides?.find((side) => side.steps)];
  if (!array || !path || path.keepSingletonArray) return undefined;
  const isSingle =
    reading.fieldOf(path)?.owner.kind === 'step' && !reading.dataPathOf(path) && !reading.givesMany(path);
  if (isSingle && reading.fieldOf(path)?.name !== 'gaps')
    return 'one value is never equal to a list. Write "in" for "is one of".';
  const collapses = reading.givesMany(path) || (reading.dataPathOf(path)?.length ?? 0) > 2;
  return (
    collapses &&
    inline(array).expressions?.length === 1 &&
    'a path with one match gives that value, not a list of one. End the path with [], or use $same.'
  );
};

const loneText: Trap = ({ node }) =>
  sidesOf(node, 'and', 'or')?.some(({ type }) => type === 'string') &&
  `a text by itself is always true. Repeat the comparison, or write … in ['a', 'b'].`;

const containsOnData: Trap = (reading) => {
  const argument = argumentOf(reading.node, 'contains');
  const path = argument && reading.dataPathOf(argument);
  return path?.length === 1 && `$contains throws when ${path[0]} is an object or null. $matches takes any value.`;
};

const hiddenMissing: Trap = (reading) => {
  const list = argumentOf(reading.node, 'max') ?? argumentOf(reading.node, 'min');
  const items = list && isArray(list) && !reading.rule.needs ? (list.expressions ?? []) : [];
  const readsData = (item: Node): boolean => descendants(item).some((node) => node.steps && reading.dataPathOf(node));
  return (
    items.some(({ type }) => type === 'number') &&
    items.some((item) => item.type === 'binary' && readsData(item)) &&
    'a missing value drops out of this list, which leaves the number as the answer. Name it under "needs".'
  );
};

const exactSum: Trap = (reading) => {
  const isInexact = (side: Node): boolean => {
    const node = inline(side);
    if (calleeOf(node) === 'sum' || calleeOf(node) === 'average') return true;
    const isFraction = ({ value }: Node): boolean => typeof value === 'number' && !Number.isInteger(value);
    const terms = sidesOf(node, '+', '-', '*', '/');
    return !!terms?.some((term) => isFraction(term) || reading.dataPathOf(term) || isInexact(term));
  };
  return (
    sidesOf(reading.node, '=', '!=')?.some(isInexact) && 'sums are not exact: 0.1 + 0.2 = 0.3 is false. Use $same.'
  );
};

const hostTime: Trap = ({ node }) => {
  const callee = calleeOf(node) ?? '';
  if (callee === 'toMillis') return "$toMillis reads a time with no zone in the machine's zone. $time reads it as UTC.";
  return UNSTEADY.includes(callee) && `$${callee} gives another verdict on each run. For the time, use $trace.start.`;
};

const boundaryInChinese: Trap = ({ node }) =>
  node.value instanceof RegExp &&
  /\\b[(?:]*\p{Script=Han}|\p{Script=Han}\)*\\b/u.test(node.value.source) &&
  '\\b finds no boundary between Chinese characters. Leave it out.';

const backspace: Trap = ({ node }) =>
  (node.type === 'string' || node.type === 'regex') &&
  String(node.value).includes('\b') &&
  'inside quotes, \\b is the backspace character. Write a /regex/, outside the double quotes of YAML.';

const existsOutcome: Trap = (reading) => {
  const argument = argumentOf(reading.node, 'exists');
  return (
    argument &&
    reading.dataPathOf(argument)?.join() === 'outcome' &&
    `reading an absent outcome makes the check unknown. To pass over such traces, write when: "'outcome' in $keys()".`
  );
};

const wrongKindOfValue: Trap = (reading) => {
  const { node, written } = reading;
  if (node !== written.ast) return undefined;
  if (written.key === 'needs') {
    return (
      isTest(node) &&
      '"needs" skips on nothing, and this gives false instead. Name the value itself, or use "when" or "each".'
    );
  }
  const isList = reading.givesMany(node) || calleeOf(unwrap(node)) === 'count';
  return (
    written.key === 'assert' &&
    isList &&
    '"assert" must give true, and this never does. Use $exists(…) or a comparison.'
  );
};

const TRAPS = [
  impossibleValue,
  unequalToMissing,
  notOfNothing,
  comparedList,
  equalToArray,
  loneText,
  containsOnData,
  hiddenMissing,
  exactSum,
  hostTime,
  boundaryInChinese,
  backspace,
  existsOutcome,
  wrongKindOfValue,
];

/** Valid expressions that seldom mean what their author meant. */
export function findTraps(rules: readonly RunnableRule[]): Problem[] {
  const inExpressions = Reading.allOf(rules).flatMap((reading) =>
    TRAPS.map((trap) => trap(reading)).flatMap((message) => (message ? reading.problem(message) : [])),
  );
  return [...inExpressions, ...rules.flatMap(trapsInKeys)];
}

function trapsInKeys({
  id,
  category,
  definition,
  draft: { yaml, path, definition: written },
}: RunnableRule): Problem[] {
  const unused = Object.keys(written.let ?? {}).filter((name) => !Object.hasOwn(definition.let ?? {}, name));
  const problems = unused.map((name) =>
    yaml.problemAt([...path, 'let', name], `nothing uses $${name}.`, { rule: id, onKey: true }),
  );
  const dropped = yaml.commentAfter([...path, 'message']);
  if (dropped && /^#\S|\{\{/.test(dropped)) {
    problems.push(
      yaml.problemAt([...path, 'message'], `YAML drops "${dropped}" as a comment. Put the message in quotes.`, {
        rule: id,
      }),
    );
  }
  const fix = CATEGORIES.includes(category) ? '' : didYouMean(category, CATEGORIES);
  if (fix)
    problems.push(yaml.problemAt([...path, 'category'], `"${category}" is a category of its own.${fix}`, { rule: id }));
  return problems;
}

function argumentOf(node: Node, callee: string): Node | undefined {
  return calleeOf(node) === callee ? node.arguments?.[0] : undefined;
}

function isArray(node: Node): boolean {
  const { type, value } = inline(node);
  return type === 'unary' && value === '[';
}
