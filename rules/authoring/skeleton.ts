import { Document, isMap, isScalar, visit, type YAMLMap } from 'yaml';
import { createDeidentifier } from '../../redaction/index.js';
import type { Finding, Step, Trace } from '../../trace/index.js';

const MAX_FLOW_LENGTH = 90;

/**
 * The text of a rule file with one rule to finish. Given a trace, that trace is its first failing example,
 * de-identified, and `rules test` fails until the check catches it.
 */
export function ruleSkeleton(id: string, trace?: Trace, findings: Finding[] = []): string {
  const deidentifier = createDeidentifier();
  const record = trace
    ? stepListOf(trace)
    : { task: 'Refund order A-1.', trace: [{ tool: 'refund', arguments: { order_id: 'A-1' } }] };
  deidentifier.learn(record);
  const tool = trace ? suspectCall(trace, findings)?.tool : 'refund';
  const rule = {
    id,
    description: 'Say what must hold.',
    severity: 'soft',
    category: findings[0]?.category ?? 'reasoning',
    ...(tool !== undefined && { each: `tool = ${/^[^'\\]*$/.test(tool) ? `'${tool}'` : JSON.stringify(tool)}` }),
    assert: true,
    message: tool === undefined ? 'Say what went wrong.' : 'Say what went wrong in {{ tool }}.',
    tests: {
      fail: [{ name: trace ? 'the failure that was seen' : 'a failure', ...deidentifier.apply(record) }],
      pass: [],
    },
  };
  const document = new Document({ rules: [rule] }, { aliasDuplicateObjects: false });
  const written = document.getIn(['rules', 0]) as YAMLMap;
  const others = tool === undefined ? '"forbid" or "require"' : '"preceded_by" or "followed_by"';
  annotate(written, 'assert', ` Write what must be true here, or replace this key with ${others}.`);
  annotate(
    written.get('tests') as YAMLMap,
    'pass',
    ' Add the same steps, done right. Then run "tracegrade rules test".',
  );
  visit(written.get('tests') as YAMLMap, {
    Collection(_, node, above) {
      const isInExample = above.filter(isMap).length >= 2;
      if (isInExample && JSON.stringify(node).length <= MAX_FLOW_LENGTH) node.flow = true;
    },
  });
  return document.toString({ lineWidth: 120 });
}

function annotate(map: YAMLMap, key: string, comment: string): void {
  const found = map.items.find((pair) => isScalar(pair.key) && pair.key.value === key)?.key;
  if (isScalar(found)) found.commentBefore = comment;
}

/** The flagged call, else the last that failed, else the last. */
function suspectCall({ tools }: Trace, findings: Finding[]): Step | undefined {
  const flagged = tools.find(({ index }) => findings.some(({ step }) => step === index));
  return flagged ?? tools.findLast(({ status }) => status !== 'ok') ?? tools.at(-1);
}

/** The trace as a step-list record, which reads back as the same steps. */
function stepListOf(trace: Trace): object {
  const { agent, environment, user, system, history, input, steps, output, outcome, tokens, gaps } = trace;
  const shared = new Set(
    steps
      .filter(({ round }, place) => round !== undefined && steps[place - 1]?.round === round)
      .map(({ round }) => round),
  );
  const write = (step: Step): object => {
    const { kind, text, tool, args, result, status, error, round, approval, annotations, gaps } = step;
    const missing = gaps?.length ? gaps : undefined;
    if (kind !== 'tool') return { [kind]: text ?? null, gaps: missing };
    return {
      tool,
      arguments: args,
      result,
      status: status === 'ok' ? undefined : status,
      error: error === result ? undefined : error,
      agent: step.agent === agent ? undefined : step.agent,
      approval,
      effect: annotations && step.effect,
      round: shared.has(round) ? round : undefined,
      gaps: missing,
    };
  };
  const isTask = steps[0]?.kind === 'user' && steps[0].text === input && !steps[0].gaps;
  const last = steps.at(-1);
  const isAnswer = last?.kind === 'assistant' && last.text === output && !last.gaps;
  const record = {
    agent,
    environment,
    user,
    system,
    history: history?.length ? history.map(write) : undefined,
    task: isTask ? input : undefined,
    trace: steps.slice(isTask ? 1 : 0, isAnswer ? -1 : undefined).map(write),
    answer: isAnswer ? output : undefined,
    outcome,
    error: trace.error,
    tokens,
    cost: trace.cost,
    scores: Object.keys(trace.scores).length > 0 ? trace.scores : undefined,
    gaps: gaps.length > 0 ? gaps : undefined,
  };
  return JSON.parse(JSON.stringify(record));
}
