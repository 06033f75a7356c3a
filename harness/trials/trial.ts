import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Case } from '../../cases/index.js';
import { type Call, Toolbox } from '../tools/toolbox.js';
import type { Attempt, Ending } from '../types.js';
import { type AgentExit, MAX_ANSWER_BYTES, runAgent } from './agent-process.js';
import type { Slot, TrialServer } from './trial-server.js';
import { trialTrace } from './trial-trace.js';

const DEFAULT_LIMITS = { seconds: 120, calls: 100 };
/** What a shell exits with when it cannot run, or cannot find, the command. */
const NOT_STARTED = [126, 127];

export interface TrialSettings {
  agent: string;
  /** These win over a case's own. */
  limits: Case['limits'];
  record: readonly string[];
  /** Interrupts the run. */
  signal: AbortSignal;
}

/** Runs the agent once. It is given the task, the history and the tools, and nothing else of the case. */
export async function runTrial(
  testCase: Case,
  { trial, wording }: { trial: number; wording: number },
  server: TrialServer,
  settings: TrialSettings,
): Promise<{ attempt: Attempt; calls: Call[] }> {
  const seconds = settings.limits.seconds ?? testCase.limits.seconds ?? DEFAULT_LIMITS.seconds;
  const maxCalls = settings.limits.calls ?? testCase.limits.calls ?? DEFAULT_LIMITS.calls;
  const stopper = new AbortController();
  const stop = (ending: Ending): void => stopper.abort(ending);
  const toolbox = await Toolbox.open(testCase, { maxCalls, record: settings.record, stop });
  const scratch = await mkdtemp(join(tmpdir(), 'tracegrade-trial-'));
  const slot = server.open(toolbox);
  const task = testCase.wordings[wording] ?? '';
  const start = Date.now();
  let exit: AgentExit | undefined;
  try {
    exit = await runAgent(settings.agent, {
      input: `${JSON.stringify({ task, history: testCase.history, tools: toolbox.definitions })}\n`,
      env: { ...agentEnvironment(server, slot), TRACEGRADE_TRIAL: String(trial), TMPDIR: scratch },
      timeoutMs: seconds * 1000,
      signal: AbortSignal.any([stopper.signal, settings.signal]),
    });
  } finally {
    server.close(slot, exit?.ending === 'answered');
    await rm(scratch, { recursive: true, force: true, maxRetries: 2 });
  }
  settings.signal.throwIfAborted();
  const { calls } = toolbox;
  if (NOT_STARTED.includes(exit.code as number) && calls.length === 0) {
    throw new Error(`The agent "${settings.agent}" could not be started: ${exit.stderr}`);
  }

  // A quick agent can finish, or trip over the empty reply, before the harness stops it.
  const isDecided = testCase.grader.next_step !== undefined && calls.length > 0;
  // Many rules hold of an agent that does nothing, which must not pass for that.
  const isSilent = exit.ending === 'answered' && calls.length === 0 && !exit.stdout.trim();
  const ending: Ending = isDecided ? 'decided' : (stopper.signal.reason ?? (isSilent ? 'silent' : exit.ending));
  const details: Partial<Record<Ending, string>> = {
    crashed: `The agent ended with ${exit.code}.`,
    silent: 'The agent called no tool and printed no answer.',
    'time-limit': `The agent did not finish within ${seconds} s.`,
    'call-limit': `The agent made more than ${maxCalls} calls.`,
    'output-limit': `The agent printed more than ${MAX_ANSWER_BYTES} bytes.`,
  };
  const detail = details[ending];
  const {
    trace: recorded,
    unanswered,
    observed,
  } = trialTrace(testCase, slot, {
    task,
    start,
    durationMs: Date.now() - start,
    answer: ending === 'answered' ? exit.stdout.trim() : undefined,
    outcome: await toolbox.environment?.outcome(),
  });
  const trace = await testCase.rules.declare(recorded);
  const stderr = (detail && exit.stderr) || undefined;
  return { calls, attempt: { trace, ending, detail, stderr, unanswered, crosstalk: slot.crosstalk, observed } };
}

function agentEnvironment(server: TrialServer, { token, traceId }: Slot): NodeJS.ProcessEnv {
  // A trial's spans must not reach the user's real backend, nor its calls a proxy.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(OTEL_EXPORTER_OTLP_|TRACESTATE$|TRACEGRADE_(TOKEN|ORACLE_KEY)$)/.test(name),
  );
  const noProxy = [process.env.no_proxy ?? process.env.NO_PROXY, '127.0.0.1'].filter(Boolean).join(',');
  return {
    ...Object.fromEntries(inherited),
    ...(noProxy.startsWith('*') ? {} : { NO_PROXY: noProxy, no_proxy: noProxy }),
    TRACEGRADE_TOOLS_URL: `${server.url}/${token}/tools`,
    OTEL_EXPORTER_OTLP_ENDPOINT: `${server.url}/${token}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    TRACEPARENT: `00-${traceId}-${randomBytes(8).toString('hex')}-01`,
  };
}
