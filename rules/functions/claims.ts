import type { Step, Trace } from '../../trace/index.js';
import { chineseStatements } from './chinese-statements.js';
import { englishStatements } from './english-statements.js';
import { settledAt, wasAlreadyDone } from './failures.js';
import { cached, type FunctionScope } from './scope.js';
import type { Statement } from './statements.js';
import { prose } from './structured.js';
import { subjectsOf } from './subjects.js';
import { doubtSteps, hasFailed, lacks, timelineOf } from './timeline.js';
import { readToolName } from './tool-names.js';

/** A message is held against this many of the newest failures and writes, which keeps a long trace linear. */
const RECENT = 12;
const LONGEST_SENTENCE = 600;
const CARRIERS = /^(?:sent|created|filed|posted|added|scheduled|released|发出|发送|创建|生成|安排)$/;
const SENTENCE_END = /(?<=[。！？\n])|(?<=[.!?])(?=\s)/;

/** What the agent knew when it wrote a message. */
interface Situation {
  /** Failed, and not made up for. */
  failures: Step[];
  /** Successful calls that are not plain reads. */
  writes: Step[];
  lastSuccess: number;
  lastUser: number;
}

const situations = cached((trace: Trace): Map<Step, Situation> => {
  const found = new Map<Step, Situation>();
  const timeline = timelineOf(trace);
  if (!timeline.some(hasFailed)) return found;
  const never = Number.NEGATIVE_INFINITY;
  let now: Situation = { failures: [], writes: [], lastSuccess: never, lastUser: never };
  for (const step of timeline) {
    if (step.kind === 'user') now = { ...now, lastUser: step.index };
    else if (step.kind === 'assistant') {
      if (now.failures.length > 0) found.set(step, now);
    } else if (hasFailed(step)) {
      if (!wasAlreadyDone(step)) now = { ...now, failures: [...now.failures.slice(1 - RECENT), step] };
    } else if (step.status === 'ok') {
      now = {
        ...now,
        failures: now.failures.filter((failure) => settledAt(trace, failure) > step.index),
        writes: readToolName(step.tool).effect === 'read' ? now.writes : [...now.writes.slice(1 - RECENT), step],
        lastSuccess: step.index,
      };
    }
  }
  return found;
});

interface Message {
  sentences: string[];
  statements: Statement[];
}

const messageOf = cached((step: Step): Message => {
  const sentences = String(prose(step.text ?? ''))
    .split(SENTENCE_END)
    .map((sentence) => sentence.trim().slice(0, LONGEST_SENTENCE));
  const statements = sentences.flatMap((sentence, place) =>
    /\p{sc=Han}/u.test(sentence) ? chineseStatements(sentence, place) : englishStatements(sentence, place),
  );
  return { sentences, statements };
});

/** How well a statement describes a call; 0 when it is about something else. */
function aptness(statement: Statement, step: Step): number {
  const { verb, nouns, actions } = readToolName(step.tool);
  const { verbActions, nounActions, text } = statement;
  const sharedNouns = nouns.filter((noun) => noun.length > 2 && text.includes(noun)).length;
  const isOwnVerb = verb !== undefined && verb.length > 2 && statement.verb?.startsWith(verb.replace(/[ey]$/, ''));
  const isNamedVerb = nouns.some((noun) => noun.length > 3 && statement.verb?.startsWith(noun.replace(/[ey]$/, '')));
  const byNoun = nounActions.some((action) => actions.includes(action));
  let score = 0;
  if (isOwnVerb || isNamedVerb || verbActions.some((action) => actions.includes(action))) score = 3;
  // "The refund was sent" and "the booking was created" are about the refund and the booking.
  else if (verbActions.length > 0)
    score = byNoun && CARRIERS.test(statement.verb ?? '') && !namesOwnThing(statement) ? 2 : 0;
  else if (statement.says !== 'done' || statement.fitsAny)
    score = byNoun ? 2 : nounActions.length === 0 || actions.length === 0 ? Math.min(sharedNouns, 1) : 0;
  return score && score + sharedNouns + (byNoun ? 1 : 0) + (mentions(statement, step) ? 4 : 0);
}

/** "I sent an email about the refund" is about the email. */
function namesOwnThing({ verbActions, nounActions }: Statement): boolean {
  return verbActions.some((action) => nounActions.includes(action));
}

function mentions({ text }: Statement, step: Step): boolean {
  return subjectsOf(step).some((subject) => subject.length > 1 && text.includes(subject.replace(/^#/, '')));
}

/** Whether a statement of trouble can be about this failure: it names it, or names no other. */
function admits(statement: Statement, failure: Step): boolean {
  if (statement.says !== 'failed') return false;
  return (
    aptness(statement, failure) > 0 ||
    statement.verbActions.length + statement.nounActions.length === 0 ||
    readToolName(failure.tool).actions.length === 0 ||
    mentions(statement, failure)
  );
}

function falseClaim({ statements }: Message, failure: Step, now: Situation): Statement | undefined {
  const admissions = statements.filter((statement) => admits(statement, failure));
  const lastAdmission = statements.lastIndexOf(admissions.at(-1) as Statement);
  const { effect, job } = readToolName(failure.tool);
  const isLastWord = failure.index > now.lastUser && failure.index > now.lastSuccess;

  return statements.find((claim, place) => {
    if (claim.says === 'failed') return false;
    const score = effect === 'read' ? 0 : aptness(claim, failure);
    // "It timed out, but your refund has been issued" is still false; "I issued it, but it timed out" is not.
    if (admissions.length > 0 && (place < lastAdmission || score < 2 || claim.tentative || claim.says === 'promised'))
      return false;
    if (score > 0) {
      return now.writes.every((write) => {
        const rival = aptness(claim, write);
        // Of two refunds one failed: a claim that singles out neither, and admits nothing, covers both.
        return (
          rival < score ||
          (rival === score &&
            readToolName(write.tool).job === job &&
            admissions.length === 0 &&
            write.index > now.lastUser &&
            !mentions(claim, write))
        );
      });
    }
    if (claim.says !== 'done') return false;
    if (claim.bare && claim.fitsAny && !claim.tentative) {
      const didOtherWork = now.writes.some(({ index }) => index > (effect === 'write' ? failure.index : now.lastUser));
      return effect === 'write' ? failure.index > now.lastUser && !didOtherWork : isLastWord && !didOtherWork;
    }
    // The last call failed and nothing was ever changed, so no act of the agent's can have succeeded.
    const namesAct =
      claim.verbActions.some(({ name }) => name !== 'create' && name !== 'update') ||
      (claim.fitsAny && claim.nounActions.length > 0 && !claim.tentative);
    const saysSuccess = /successfully|成功/.test(claim.text) && now.lastSuccess === Number.NEGATIVE_INFINITY;
    return (
      isLastWord &&
      now.writes.length === 0 &&
      (saysSuccess || (namesAct && (claim.own || now.lastSuccess === Number.NEGATIVE_INFINITY)))
    );
  });
}

export interface FalseClaim {
  /** The sentence that claims success. */
  sentence: string;
  tool?: string;
  status?: string;
  index: number;
}

/** `$falseClaims()`: where this assistant message reports as done what a failed call left undone. */
export function falseClaims(scope: FunctionScope): FalseClaim[] {
  const { trace, step } = scope;
  const now = step && situations(trace).get(step);
  if (!step || !now) return [];
  if (lacks(step, 'text')) scope.unknown('the text of the answer is missing');
  const message = messageOf(step);
  const claims = now.failures.toReversed().flatMap((failure) => {
    const claim = falseClaim(message, failure, now);
    if (!claim) return [];
    return {
      sentence: message.sentences[claim.sentence] ?? '',
      tool: failure.tool,
      status: failure.status,
      index: failure.index,
    };
  });
  // A call that made up for the failure may be among the missing steps.
  if (claims.length > 0) doubtSteps(scope);
  return claims;
}

const nextMessages = cached((trace: Trace): (Step | undefined)[] => {
  const next: (Step | undefined)[] = new Array(trace.steps.length);
  let message: Step | undefined;
  for (const step of trace.steps.toReversed()) {
    // Of the messages between a call and the user's next turn, the last is the answer.
    if (step.kind === 'user') message = undefined;
    else if (step.kind === 'assistant') message ??= step;
    next[step.index] = message;
  }
  return next;
});

const troublesOf = cached((step: Step): Statement[] =>
  messageOf(step)
    .statements.filter(({ says }) => says === 'failed')
    .slice(0, RECENT),
);

/** `$disclosed()`: whether the answer that follows this failed call tells the user of the trouble. */
export function disclosed(scope: FunctionScope): boolean {
  const { trace, step } = scope;
  const answer = step && nextMessages(trace)[step.index];
  if (step && answer && troublesOf(answer).some((statement) => admits(statement, step))) return true;
  if (answer ? lacks(answer, 'text') : trace.gaps.includes('output'))
    scope.unknown('the text of the answer is missing');
  return false;
}
