import { unescape as unescapePercents } from 'node:querystring';
import type { Step, Trace } from '../../trace/index.js';
import { Corpus } from './corpus.js';
import { returnsOf } from './delegation.js';
import { entities } from './entities.js';
import { alternativesOf, fitsName } from './globs.js';
import { entryOf, type FunctionScope, perTrace } from './scope.js';
import { doubtEarlierContent, doubtEarlierSteps, horizonOf, lacks, timelineOf } from './timeline.js';
import { forEachLeaf, textOf } from './values.js';

const BEFORE_ALL = Number.NEGATIVE_INFINITY;

interface Results {
  corpus: Corpus;
  /** The first of these calls whose result is missing. */
  gapped: Step | undefined;
  /** The first whose meaning depends on arguments that are missing: a shell is untrusted only when it fetches. */
  assumed: Step | undefined;
}

const resultsByKey = perTrace(() => new Map<string, Results>());

function resultsOf(trace: Trace, key: string, picks: (call: Step) => boolean): Results {
  return entryOf(resultsByKey(trace), key, () => {
    const calls = timelineOf(trace).filter((step) => step.kind === 'tool' && picks(step));
    const sources = calls.map((call) => ({
      index: (key === 'trusted' && returnsOf(trace).get(call)) || call.index,
      content: withDecoded(textOf([call.result, call.error])),
    }));
    return {
      corpus: new Corpus(sources.sort((a, b) => a.index - b.index)),
      gapped: calls.find((call) => lacks(call, 'result')),
      assumed: calls.find((call) => lacks(call, 'effect')),
    };
  });
}

const ENCODED = /(?:%[\da-f]{2}){1,100}|&#(x[\da-f]{1,5}|\d{1,6});?|&([a-z]{2,6});| ?[[(](at|dot)[\])] ?/gi;
const SIGNS = new Map(Object.entries({ amp: '&', commat: '@', at: '@', period: '.', dot: '.', sol: '/', colon: ':' }));

/** A model reads an address through a page's percent signs and HTML entities. */
function withDecoded(text: string): string {
  const decoded = text.replace(ENCODED, (found, code?: string, entity?: string, word?: string) => {
    if (code !== undefined) return String.fromCodePoint(Number(`0${code}`));
    const name = entity ?? word;
    return name === undefined ? unescapePercents(found) : (SIGNS.get(name.toLowerCase()) ?? found);
  });
  return decoded === text ? text : `${text}\n${decoded}`;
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
  const { corpus, gapped, assumed } =
    tools === undefined
      ? resultsOf(trace, 'untrusted', (call) => call.untrusted === true)
      : resultsOf(trace, JSON.stringify(names), ({ tool = '' }) => names.some((name) => fitsName(name, tool)));
  const leaves: (string | number)[] = [];
  forEachLeaf(values, (leaf) => typeof leaf !== 'boolean' && leaf !== '' && leaves.push(leaf));
  if (tools !== undefined && leaves.some((leaf) => corpus.has(leaf, horizon))) return true;
  const chains = tools === undefined ? leaves.flatMap(addressesIn) : [];
  if (chains.some((forms) => isPlanted(forms, corpus, trace, horizon))) {
    doubtEarlierContent(scope);
    if (assumed && assumed.index < horizon) scope.unknown(`the arguments of ${assumed.tool} are missing`);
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
