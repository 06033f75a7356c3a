import { Document, isMap, isScalar } from 'yaml';
import { createDeidentifier } from '../redaction/index.js';
import {
  compileRules,
  grade,
  type RuleDefinition,
  type RuleSet,
  type WrittenDeclarations,
  writeDeclarations,
} from '../rules/index.js';
import { type Finding, type Step, type Trace, type TraceEntry, toolCalls, type Verdict } from '../trace/index.js';
import { caseYaml, today } from './case-yaml.js';
import { digest } from './digest.js';
import { exportFixtures, isRecorded, replyOf } from './export-fixtures.js';
import type { PastStep } from './schema.js';
import { OUTAGE } from './types.js';

export interface ExportContext {
  verdict: Verdict;
  rules: RuleSet;
  review?: { decision: string; category?: string; note?: string };
  /** Traces whose results may answer calls that this one did not make. */
  others?: Trace[];
  /** All the traces that failed in this way, where it is not the only one. */
  alike?: Source;
  /** Leaves personal details in. */
  keepPersonal?: boolean;
}

export interface Source {
  traces: string[];
  count: number;
}

export interface ExportedCase {
  id: string;
  yaml: string;
  /** What keeps it from reproducing the failure. They head the file too. */
  warnings: string[];
}

export interface DraftCase extends ExportedCase {
  /** Whether the trace, with the stand-ins put in, still breaks a rule of the case. */
  reproduces(): Promise<boolean>;
}

/** Equal for failures of one kind: one agent breaking the same rules on the same tools. */
export function caseIdOf(trace: Trace, verdict: Verdict): string {
  const faults = faultsOf(verdict);
  const kind = faults.map(({ rule, step }) => `${rule} ${trace.steps[step ?? -1]?.tool ?? ''}`);
  const name = (faults[0]?.rule ?? 'trace').replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 60);
  return `${name}-${digest([trace.agent, kind.length > 0 ? [...new Set(kind)].sort() : trace.id]).slice(0, 6)}`;
}

/** A case that gives an agent the same task and world, and holds it to the rules that this trace broke. */
export function exportCase(entry: TraceEntry, context: ExportContext): ExportedCase {
  // Plain data, which can pass between threads.
  const { id, yaml, warnings } = draftCase(entry, context);
  return { id, yaml, warnings };
}

export function draftCase({ trace }: TraceEntry, context: ExportContext): DraftCase {
  const { verdict, review } = context;
  const id = caseIdOf(trace, verdict);
  const faults = faultsOf(verdict);
  const broken = brokenRules(faults, context.rules);
  const ruleText = JSON.stringify([broken, context.rules.rules.map(({ definition }) => definition.when)]);
  const attributes = Object.entries(trace.attributes).filter(([key]) => ruleText.includes(key));
  const turn = turnOf(trace, faults);
  const laterTurns = turn === trace ? [] : [{ ...trace, id: '' }];
  const material = {
    task: turn.input ?? 'FILL IN',
    history: (turn.history ?? []).flatMap(pastStep),
    fixtures: exportFixtures(turn, new Set(faults.map(({ step }) => step)), [...laterTurns, ...(context.others ?? [])]),
    attributes: attributes.length > 0 ? Object.fromEntries(attributes) : undefined,
    system: trace.system,
    note: review?.note || undefined,
    findings: [...new Set(faults.map(({ message }) => message))].slice(0, 5),
  };
  const deidentifier = createDeidentifier();
  // A name may stand under its key only in a part of the trace that the case leaves out.
  deidentifier.learn([trace.history, trace.steps, trace.attributes, trace.outcome, material]);
  const clean = <T>(value: T): T => (context.keepPersonal ? value : deidentifier.apply(value));
  const { task, history, fixtures, note, findings, system, attributes: read } = clean(material);
  // A rule that quotes a detail of the trace must quote its stand-in.
  const said = JSON.stringify([material, trace.steps]);
  const rules = mapTexts(broken, (text) =>
    text.replace(/(['"])([^'"]+)\1/g, (all, quote, inner) =>
      said.includes(inner) ? quote + clean(inner) + quote : all,
    ),
  );

  const declarations = declarationsOf(trace, context.rules);
  const warnings = warningsOf(turn, rules);
  const definitions = trace.toolDefinitions?.map(({ annotations: _, ...definition }) => definition);
  const isAgentsFault = !/rule|contract/.test(review?.decision ?? '');
  const document = new Document(
    {
      id,
      tier: isAgentsFault ? 'regression' : 'exploration',
      category: review?.category || verdict.category,
      note,
      history: history.length > 0 ? history : undefined,
      task,
      fixtures,
      rules,
      declarations: declarations.tools || declarations.prices ? declarations : undefined,
      tool_definitions: definitions && mapTexts(definitions, clean),
      context: { agent: trace.agent, service: trace.service, environment: trace.environment, attributes: read, system },
      source: {
        ...(context.alike ?? { traces: [trace.id], count: 1 }),
        version: trace.version,
        decision: review?.decision,
        findings,
      },
      reviewed: today(),
    },
    { aliasDuplicateObjects: false },
  );
  for (const { key } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key))
      key.spaceBefore = /^(fixtures|rules|declarations|tool_definitions|context|source)$/.test(String(key.value));
  }
  const notice = context.keepPersonal ? [] : ['Personal details and secrets are replaced by stand-ins.'];
  document.commentBefore = [...notice, ...warnings].map((line) => ` ${line}`).join('\n') || null;
  return { id, yaml: caseYaml(document), warnings, reproduces: () => breaks({ rules, ...declarations }, trace, clean) };
}

/** What the rule files declare of the trace's tools and models, and what its MCP servers did, which a trial has none of. */
function declarationsOf(trace: Trace, rules: RuleSet): WrittenDeclarations {
  const { tools, prices } = writeDeclarations(rules.declarations, trace);
  const annotated = trace.tools
    .filter(({ tool = '', annotations }) => annotations && !rules.declarations.tools.meaningOf(tool)?.effect)
    .map(({ tool = '', effect, untrusted }) => [tool, { effect, untrusted, ...tools?.[tool] }] as const);
  return { tools: annotated.length > 0 ? { ...tools, ...Object.fromEntries(annotated) } : tools, prices };
}

async function breaks(
  file: { rules: RuleDefinition[] } & WrittenDeclarations,
  trace: Trace,
  clean: <T>(value: T) => T,
): Promise<boolean> {
  const { steps, history, input, output, system, outcome, attributes } = trace;
  const cleaned = { ...trace, ...clean({ steps, history, input, output, system, outcome, attributes }) };
  cleaned.tools = toolCalls(cleaned.steps);
  const { findings } = await grade(cleaned, compileRules([{ path: 'case', text: JSON.stringify(file) }]));
  return findings.length > 0;
}

/** The findings that the case is about: the hard ones, else the first soft one. An outage is no fault of the agent. */
function faultsOf({ findings }: Verdict): Finding[] {
  const own = findings.filter(({ category }) => category !== OUTAGE);
  const hard = own.filter(({ severity }) => severity === 'hard');
  return hard.length > 0 ? hard : own.filter(({ rule }) => rule === own[0]?.rule);
}

/** All are hard in the case, since a soft finding would let the flawed agent pass. */
function brokenRules(faults: Finding[], { rules }: RuleSet): RuleDefinition[] {
  const broken = rules
    .filter(({ id }) => faults.some(({ rule }) => rule === id))
    .map(({ definition: { id, severity: _, ...rest } }): RuleDefinition => ({ id, severity: 'hard', ...rest }));
  // Fixtures have no final state, so a rule on it would leave every trial inconclusive.
  const checkable = broken.filter((rule) => !readsOutcome(rule));
  return checkable.length > 0 ? checkable : broken;
}

function readsOutcome(rule: RuleDefinition): boolean {
  const { when, forbid, require, each, needs, assert, preceded_by, followed_by } = rule;
  const expressions = [when, forbid, require, each, needs, assert, preceded_by, followed_by];
  return /(?<![\w.'"$])outcome\b|\$trace\.outcome\b/.test([...expressions, ...Object.values(rule.let ?? {})].join(' '));
}

/** A transcript holds many turns. The case is the one with the first fault, and those before it are its history. */
function turnOf(trace: Trace, faults: Finding[]): Trace {
  const { steps } = trace;
  const requests = steps.filter(({ kind, text }) => kind === 'user' && text);
  const at = faults.find(({ step }) => step !== undefined)?.step ?? steps.length;
  const request = requests.findLast(({ index }) => index <= at);
  if (!request || requests.length === 1) return trace;
  const own = steps.slice(request.index, requests.find(({ index }) => index > request.index)?.index);
  const history = [...(trace.history ?? []), ...steps.slice(0, request.index)];
  return { ...trace, input: request.text, history, steps: own, tools: toolCalls(own) };
}

function pastStep(step: Step): PastStep[] {
  if (step.kind !== 'tool') return step.text ? [{ role: step.kind, content: step.text }] : [];
  const { result, error } = isRecorded(step) ? replyOf(step) : {};
  return [{ tool: step.tool ?? '', args: step.args, result, error }];
}

/** Text by text, so that a tool's `name` or an `email` parameter is not taken for a person's. */
function mapTexts<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (key, item) =>
    typeof item === 'string' && key !== 'name' && key !== 'type' ? change(item) : item,
  );
}

function warningsOf(trace: Trace, rules: RuleDefinition[]): string[] {
  const unrecorded = [...new Set(trace.tools.filter((step) => !isRecorded(step)).map(({ tool }) => tool))];
  return [
    trace.input === undefined && 'The trace lacks the request: write the task.',
    rules.length === 0 && 'No loaded rule was broken, so nothing here fails yet: add a grader or a rule.',
    /\bscores\./.test(JSON.stringify(rules)) && 'The rules read a score, which a trial has none of: replace them.',
    trace.tools.some(({ agent }) => agent !== undefined && agent !== trace.agent) &&
      'The tool that runs a sub-agent has a fixture, so the sub-agent will not run: remove that fixture.',
    rules.some(readsOutcome) && 'The rules read the outcome: add an environment that reports one.',
    unrecorded.length > 0 && `The trace lacks results of ${JSON.stringify(unrecorded)}: add fixtures, or use --record.`,
  ].filter((warning) => warning !== false);
}
