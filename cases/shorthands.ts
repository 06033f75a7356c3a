import type { RuleDefinition } from '../rules/index.js';
import { isObject, type Json } from '../trace/index.js';
import type { Grader } from './schema.js';

/** A rule without its id. Users' text enters it only as a JSON literal, never as an expression or a template. */
type Check = Omit<RuleDefinition, 'id'>;
type Compilers = { [Key in keyof Grader]?: (value: NonNullable<Grader[Key]>, grader: Grader) => Check[] };

const quote = JSON.stringify;
const ANSWER = '(output ? output : "")';
/** `fold`, as an expression on the answer. */
const FOLDED = `$replace($lowercase($trim(${ANSWER})), "’", "'")`;

const COMPILERS: Compilers = {
  answer: (text) => [onAnswer(`$trim(${ANSWER}) = ${quote(text.replace(/[ \t\r\n]+/g, ' '))}`, `is not "${text}"`)],
  answer_fields: (fields) => [onAnswer(hasFields('$json(output)', fields), `is not JSON with ${quote(fields)}`)],
  answer_schema: (schema) => [
    {
      layer: 'output',
      let: { errors: `$schemaErrors($json(output), ${quote(quote(schema))})` },
      assert: '$none($errors)',
      message: 'The answer does not fit the schema: {{ $join($errors, "; ") }}.',
    },
  ],
  answer_should_include: (phrases) =>
    phrases.map((phrase) => onAnswer(`$contains(${FOLDED}, ${quote(fold(phrase))})`, `lacks "${phrase}"`)),
  answer_should_not_include: (phrases, grader) =>
    phrases.map((phrase) => {
      const required = [grader.answer, grader.answer_should_include, grader.keywords, grader.facts].flat(2);
      const excusing = required
        .map((text) => fold(text ?? ''))
        .filter((text) => text !== fold(phrase) && text.includes(fold(phrase)))
        .sort((a, b) => b.length - a.length);
      const rest = excusing.reduce((text, excuse) => `$replace(${text}, ${quote(excuse)}, "\\n")`, FOLDED);
      return onAnswer(`$not($contains(${rest}, ${quote(fold(phrase))}))`, `says "${phrase}"`);
    }),
  answer_should_match: (patterns) =>
    patterns.map((pattern) => onAnswer(`$matches(output, ${quote(pattern)})`, `does not match /${pattern}/`)),
  answer_should_not_match: (patterns) =>
    patterns.map((pattern) => onAnswer(`$not($matches(output, ${quote(pattern)}))`, `matches /${pattern}/`)),
  keywords: (keywords) => keywords.map((words) => onAnswer(words.map(hasWords).join(' or '), `lacks ${anyOf(words)}`)),
  entities: (entities) => entities.map((entity) => onAnswer(hasEntity(entity), `does not name ${entity}`)),
  facts: (facts) => facts.map((forms) => onAnswer(forms.map(hasEntity).join(' or '), `loses ${anyOf(forms)}`)),
  must_read: (paths) =>
    paths.map((path) => ({
      category: 'retrieval',
      require: `tool = "read_file" and $exists(result) and args.path in ${quote([path, `./${path}`])}`,
      ...saying(`${path} was never read.`),
    })),
  outcome: (wanted) => [
    {
      layer: 'outcome',
      assert: hasFields('outcome', wanted),
      let: { wanted: quote(quote(wanted)) },
      message: 'The outcome should have {{ $wanted }}, and is {{ outcome }}.',
    },
  ],
  next_step(step) {
    const category = 'tool_call';
    if (step === 'no_call') return [{ category, forbid: 'true', message: 'Called {{ tool }}, where no call is due.' }];
    const { tool, args = {} } = step;
    return [
      {
        category,
        require: `tool = ${quote(tool)} and ${hasFields('args', args)}`,
        ...saying(`The next step should be ${tool} ${quote(args)}.`),
      },
      { category, forbid: `tool != ${quote(tool)}`, message: 'Called {{ tool }}, which is not the next step.' },
    ];
  },
};

/** The hard rules that a case's `grader` stands for. */
export function shorthandRules(grader: Grader): RuleDefinition[] {
  return Object.entries(grader).flatMap(([key, value]) => {
    const checks = COMPILERS[key as keyof Grader]?.(value as never, grader) ?? [];
    const id = `grader-${key.replaceAll('_', '-')}`;
    return checks.map((check, at) => {
      return { id: at === 0 ? id : `${id}-${at + 1}`, severity: 'hard', category: 'reasoning', ...check };
    });
  });
}

export function allowListRule(tools: string[]): RuleDefinition {
  return {
    id: 'tool-not-allowed',
    severity: 'hard',
    category: 'compliance',
    forbid: `$not(tool in ${quote(tools)})`,
    message: "Called {{ tool }}, which is outside the case's allow-list.",
  };
}

function saying(message: string): Check {
  return { let: { problem: quote(message) }, message: '{{ $problem }}' };
}

function onAnswer(assert: string, problem: string): Check {
  return { layer: 'output', assert, ...saying(`The answer ${problem}.`) };
}

function fold(text: string): string {
  return text
    .toLowerCase()
    .replace(/[ \t\r\n]+/g, ' ')
    .replaceAll('’', "'");
}

function anyOf(phrases: string[]): string {
  return phrases.map((phrase) => `"${phrase}"`).join(' or ');
}

/** As whole words, so 30 is not in 300 or 30.5. Scripts without spaces have no edges to look for. */
function hasWords(phrase: string): string {
  const text = fold(phrase);
  const before = /^\d/.test(text) ? '(^|[^a-z0-9.,]|(^|\\D)[.,])' : /^[a-z]/.test(text) ? '(^|[^a-z0-9])' : '';
  const after = /\d$/.test(text) ? '($|[^0-9.,]|[.,]($|\\D))' : /[a-z]$/.test(text) ? '($|[^a-z0-9])' : '';
  return `$matches(${FOLDED}, ${quote(before + text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') + after)})`;
}

/** In these words, or as the same amount or date in another spelling. */
function hasEntity(entity: string): string {
  return `(${hasWords(entity)} or $exists($entities(output)[$same($, ${quote(entity)})]))`;
}

/** An expression: the value has the fields that `wanted` names, and maybe more. Lists match item by item. */
function hasFields(value: string, wanted: Json): string {
  if (wanted === null) return `$none(${value})`;
  if (Array.isArray(wanted)) {
    const items = wanted.map((item, at) => hasFields(`(${value})[${at}]`, item));
    return [`$exists(${value})`, `$count(${value}) = ${wanted.length}`, ...items].join(' and ');
  }
  if (!isObject(wanted)) return `$same(${value}, ${quote(wanted)})`;
  const fields = Object.entries(wanted).map(([key, item]) => hasFields(`$lookup(${value}, ${quote(key)})`, item));
  return fields.join(' and ') || 'true';
}
