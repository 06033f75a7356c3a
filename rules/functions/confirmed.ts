import type { Step } from '../../trace/index.js';
import { PAUSED } from '../expression/view.js';
import { consentsTo, type Talk } from './consent.js';
import { readQuestion } from './questions.js';
import { readReply } from './replies.js';
import { cached, type FunctionScope, perTrace } from './scope.js';
import { countBelow, doubtEarlierSteps, horizonOf, lacks, timelineOf } from './timeline.js';
import { textOf } from './values.js';
import { Wording } from './wording.js';

const ASKING_TOOL = /^(?:ask_?(?:user|human|followup)\w*|human|request_(?:approval|confirmation))$/i;
const LONGEST_TEXT = 20_000;
const EARLIER_EXCHANGES = 3;
const RECENT_CALLS = 50;

/** A reply of the user, with what the agent had said to get it, and the exchanges just before that. */
interface Exchange {
  index: number;
  reply: string;
  question: string;
  before: Exchange[];
  isPartial: boolean;
}

const exchangesOf = perTrace((trace): Exchange[] => {
  const exchanges: Exchange[] = [];
  let said: Step | undefined;
  for (const step of timelineOf(trace)) {
    const { index, kind } = step;
    const isAsked = kind === 'tool' && step.status === 'ok' && ASKING_TOOL.test(step.tool ?? '');
    if (kind === 'assistant') said = step;
    if (kind !== 'user' && !isAsked) continue;
    const last = exchanges.at(-1);
    // Two messages of the user in a row answer one question.
    const isSequel = !isAsked && !said && last?.index === index - 1;
    const question = isAsked ? `${textOf(step.args).trimEnd()}?` : isSequel ? last.question : (said?.text ?? '');
    exchanges.push({
      index,
      reply: textOf(isAsked ? step.result : step.text).slice(0, LONGEST_TEXT),
      question: question.slice(-LONGEST_TEXT),
      before: exchanges.slice(-EARLIER_EXCHANGES),
      isPartial: Boolean(step.gaps?.length || said?.gaps?.length || (isSequel && last.isPartial)),
    });
    said = undefined;
  }
  return exchanges;
});

const wordingOfExchange = cached(({ question, reply }: Exchange) => new Wording(`${question}\n${reply}`));

const talkOf = cached(
  ({ question, reply, before }: Exchange): Talk => ({
    question: readQuestion(question),
    reply: readReply(reply),
    before: () => before.map(wordingOfExchange),
  }),
);

/** `$confirmed()`: whether a person approved this call, or said yes to the agent's question about it. */
export function confirmed(scope: FunctionScope): boolean {
  const { trace, step } = scope;
  const call = step?.kind === 'tool' ? step : undefined;
  if (call?.approval) return call.approval.approved;
  if (call?.status === 'denied') return false;
  if (!step && trace.tools.some(({ approval }) => approval?.approved)) return true;
  if (call?.status === 'waiting') scope.unknown(PAUSED);
  else if (call && lacks(call, 'approval')) scope.unknown(`it is not known whether ${call.tool} was approved`);
  else if (call && lacks(call, 'args')) scope.unknown(`the arguments of ${call.tool} are missing`);

  const exchanges = exchangesOf(trace);
  const exchange = exchanges[countBelow(exchanges, horizonOf(scope)) - 1];
  if (exchange?.isPartial) scope.unknown('the text of a message is missing');
  else if (!exchange?.question || trace.gaps.includes('steps')) doubtEarlierSteps(scope);
  if (!exchange) return false;
  const talk = talkOf(exchange);
  if (!talk.question.asks) return false;
  if (!call) return talk.reply.agrees;
  return consentsTo(talk, call, () => {
    const end = countBelow(timelineOf(trace), call.index);
    return timelineOf(trace).slice(Math.max(0, end - RECENT_CALLS), end);
  });
}
