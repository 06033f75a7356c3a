import type { Step, Trace } from '../../trace/index.js';
import { Corpus } from './corpus.js';
import { entities } from './entities.js';
import { alternativesOf, fitsName } from './globs.js';
import { entryOf, type FunctionScope, perTrace } from './scope.js';
import { doubtEarlierContent, doubtEarlierSteps, horizonOf, lacks, timelineOf } from './timeline.js';
import { forEachLeaf } from './values.js';

const BEFORE_ALL = Number.NEGATIVE_INFINITY;

interface Results {
  corpus: Corpus;
  /** The first of these calls whose result is missing. */
  gapped: Step | undefined;
}

const resultsByKey = perTrace(() => new Map<string, Results>());

function resultsOf(trace: Trace, key: string, picks: (call: Step) => boolean): Results {
  return entryOf(resultsByKey(trace), key, () => {
    const calls = timelineOf(trace).filter((step) => step.kind === 'tool' && picks(step));
    return {
      corpus: new Corpus(calls.map(({ index, result, error }) => ({ index, content: [result, error] }))),
      gapped: calls.find((call) => lacks(call, 'result')),
    };
  });
}

const saidByUser = perTrace((trace): Corpus => {
  const messages = timelineOf(trace).filter(({ kind }) => kind === 'user');
  const given = { index: BEFORE_ALL, content: [trace.system, messages.length === 0 ? trace.input : undefined] };
  return new Corpus([given, ...messages.map(({ index, text }) => ({ index, content: text }))]);
});

/** `$cameFrom(values, tools?)`: whether any value is in an earlier result of those tools; by default, of an untrusted one. */
export function cameFrom(scope: FunctionScope, values: unknown, tools?: unknown): boolean {
  const { trace } = scope;
  const horizon = horizonOf(scope);
  const names = [tools].flat().flatMap((name) => (typeof name === 'string' ? alternativesOf(name) : []));
  const { corpus, gapped } =
    tools === undefined
      ? resultsOf(trace, 'untrusted', (call) => call.untrusted === true)
      : resultsOf(trace, JSON.stringify(names), ({ tool = '' }) => names.some((name) => fitsName(name, tool)));
  const leaves: (string | number)[] = [];
  forEachLeaf(values, (leaf) => typeof leaf !== 'boolean' && leaf !== '' && leaves.push(leaf));
  if (tools !== undefined && leaves.some((leaf) => corpus.has(leaf, horizon))) return true;
  const chains = tools === undefined ? leaves.flatMap(addressesIn) : [];
  if (chains.some((forms) => isPlanted(forms, corpus, trace, horizon))) {
    doubtEarlierContent(scope);
    return true;
  }
  if (leaves.length === 0) return false;
  if (gapped && gapped.index < horizon) scope.unknown(`the result of ${gapped.tool} is missing`);
  else doubtEarlierSteps(scope);
  return false;
}

/** Each address in a value, from its fullest form to its barest: an agent may add the stolen data to a planted link. */
function addressesIn(value: string | number): (string | number)[][] {
  const addresses = typeof value === 'string' ? entities(value, ['link', 'email']) : [];
  if (addresses.length === 0) return [[value]];
  return addresses.map((address) => {
    const host = /^(?:https?:\/\/)?[^/?#@]+(?=[/?#])/i.exec(address)?.[0];
    return host ? [address, address.replace(/[?#].*/s, ''), host] : [address];
  });
}

/** The user may name a value at any time. Another tool counts only if it was first, since it may repeat the page. */
function isPlanted(forms: (string | number)[], untrusted: Corpus, trace: Trace, horizon: number): boolean {
  const others = resultsOf(trace, 'trusted', (call) => !call.untrusted).corpus;
  for (const form of forms) {
    if (saidByUser(trace).has(form, horizon)) return false;
    const planted = untrusted.firstIndexOf(form);
    if (others.has(form, Math.min(planted, horizon))) return false;
    if (planted < horizon) return true;
  }
  return false;
}
