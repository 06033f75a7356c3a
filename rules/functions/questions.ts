import { wordSet } from './actions.js';
import { entryOf } from './scope.js';
import { isVerb } from './tool-names.js';
import { baseForms, sentencesOf, tokensOf, Wording } from './wording.js';

/** What the agent's message asks leave for. It is read once, whatever calls follow. */
export interface Question {
  asks: boolean;
  /** What the sentences that ask put forward. */
  asked: Wording;
  /** What the whole message puts forward. */
  offered: Wording;
  /** What it says will not or cannot be done, or only offers to tell about. */
  withheld: Wording;
  /** It asks to go on, or about a detail, and leaves it to the talk before to say with what. */
  goesOn: boolean;
  /** It offers to leave things as they are too, so a yes does not say which. */
  isChoice: boolean;
  /** The agent says what it is going to do. */
  hasPlan: boolean;
  /** Only a call that names what it acts on needs this. */
  naming: () => Naming;
}

interface Naming {
  /** By verb, the words that say which thing: "staging" in "delete the staging database". */
  objects: Map<string, Set<string>>;
  /** The tokens of the sentences that ask, or that hold one of those words. */
  context: Set<string>;
}

interface Sentence {
  asks: boolean;
  /** Without what it withholds. */
  kept: string;
}

const ASKS =
  /[?？]|\b(?:confirm|let me know|approve|go-ahead|reply|say (?:yes|the word)|ok to|proceed)|[吗呢]|是否|确认/i;
/** "Did you cancel it?" asks for a fact. */
const ASKS_A_FACT =
  /^\W{0,4}(?:did|have|has|had|was|were|why|when|who|are you (?:aware|the)|do you (?:know|have))\b|了吗/i;
const GOES_ON = new RegExp(
  [
    String.raw`\b(?:proceed|go[ -]ahead|continue|move forward|confirm(?! (?:your|the|that your)\b)|confirm the (?:details|above))`,
    String.raw`\b(?:(?:shall|should|may|can) I|me to)(?: do (?:it|that|so|this))?\W{0,4}$`,
    String.raw`\b(?:is|does) (?:that|this|everything)(?: all)?(?: looks?| sound)? (?:ok|okay|alright|fine|good|correct|right|work)\b`,
    String.raw`^(?:ok|okay|sounds? good|are you sure)\W{0,4}$|\b(?:reply|say|type)(?: with)? \W{0,3}yes\b`,
    String.raw`\b(?:like|want)(?: me)? to (?:use|try|attempt)\b|继续|确认|可以吗|好吗`,
  ].join('|'),
  'i',
);
/** From these words to the end of the clause, nothing is put forward: it is denied, past, or only to be told about. */
const WITHHELD = new RegExp(
  `(?:${[
    String.raw`\b(?:not|cannot|never|unable|rather than|instead of|without)\b|n't\b`,
    String.raw`\b(?:I|we|was|were)(?: have|'ve)?(?: already| just)? \w{2,20}(?<!e)ed\b`,
    String.raw`\b(?:to|I|me(?! know)) (?:hear|see|show|explain|tell|learn|read|check|look|review|know (?:more|about|how|what|why))\b`,
    '不会|不能|无法|而不是|了解|查看|查询',
  ].join('|')})(?:(?! (?:and|but|or|so) )[^,;:?，；？])*`,
  'gi',
);
/** Here the action is only the name of something to read. */
const TOPIC = /\b\w{1,20} (?:polic(?:y|ies)|terms|history|status|instructions)\b/gi;
const PLAN = /\b(?:I(?:'ll| will| can| could)|going to|about to)(?: now| first)? \w+/gi;
const NO_ACTION = wordSet(
  'is has can confirm make reply process apply issue place order request message credit change',
);
const DETERMINERS = wordSet('the this that these those your my our its their all both');
const ENDS_OBJECT =
  wordSet(`a an it them you everything to from for in on of at with and or as so if is are was will now
  then too first again please right anyway instead permanently here`);
const LONGEST_OBJECT = 5;

export function readQuestion(text: string): Question {
  const withheld: string[] = [];
  const withhold = (words: string): string => {
    // "It cannot be used to update" does not rule out the update.
    withheld.push(words.split(' ', 4).join(' '));
    return ' ';
  };
  const sentences = sentencesOf(text).map((whole) => ({
    asks: ASKS.test(whole) && !ASKS_A_FACT.test(whole),
    kept: ASKS_A_FACT.test(whole) ? '' : whole.replace(WITHHELD, withhold).replace(TOPIC, withhold),
  }));
  const asking = sentences.filter(({ asks }) => asks).map(({ kept }) => kept);
  const offered = sentences.map(({ kept }) => kept).join('\n');
  const plans = sentences.filter(({ kept }) => plansAction(kept)).map(({ kept }) => kept);
  let naming: Naming | undefined;
  return {
    asks: asking.length > 0,
    asked: new Wording(asking.join('\n')),
    offered: new Wording(offered),
    withheld: new Wording(withheld.join('\n')),
    goesOn: asking.some(asksToGoOn),
    isChoice: asking.some((sentence) => /\bor\b/i.test(sentence) && /\b(?:keep|leave)\b/i.test(sentence)),
    hasPlan: plans.length > 0,
    naming: () => (naming ??= namingOf(sentences, objectsIn([...asking, ...plans]))),
  };
}

function namingOf(sentences: Sentence[], objects: Naming['objects']): Naming {
  const named = new Set([...objects.values()].flatMap((words) => [...words]));
  const context = sentences.flatMap(({ asks, kept }) => {
    const tokens = tokensOf(kept);
    return asks || tokens.some((token) => named.has(token)) ? tokens : [];
  });
  return { objects, context: new Set(context) };
}

function isAction(word: string): boolean {
  return !NO_ACTION.has(word) && isVerb(word);
}

function plansAction(sentence: string): boolean {
  return sentence.match(PLAN)?.some((plan) => isAction(plan.slice(plan.lastIndexOf(' ') + 1).toLowerCase())) === true;
}

/** "Shall I proceed to fetch the logs?" says itself with what. */
function asksToGoOn(sentence: string): boolean {
  if (!GOES_ON.test(sentence)) return false;
  const verbs = [...sentence.toLowerCase().matchAll(/\b(?:to|and|i|with(?= \w+ing\b)) (?=(\w+))/g)];
  return !verbs.some(([, verb = '']) => baseForms(verb).some(isAction));
}

function objectsIn(sentences: string[]): Naming['objects'] {
  const objects: Naming['objects'] = new Map();
  for (const tokens of sentences.flatMap((sentence) => sentence.split(/[,;:(]/)).map(tokensOf)) {
    for (const [at, token] of tokens.entries()) {
      const verb = baseForms(token).find(isVerb);
      if (verb === undefined) continue;
      const words = entryOf(objects, verb, () => new Set());
      for (const word of namingWords(tokens.slice(at + 1, at + 1 + LONGEST_OBJECT))) words.add(word);
    }
  }
  return objects;
}

/** Of the words after a verb, those that pick out a thing. "The pod" picks out none; "the api pod" and "old.log" do. */
function namingWords(after: string[]): string[] {
  const words = after[0] === 'to' ? after.slice(1) : after;
  const end = words.findIndex((word) => ENDS_OBJECT.has(word));
  const phrase = end < 0 ? words : words.slice(0, end);
  const named = phrase.filter((word) => !DETERMINERS.has(word));
  return named.length === 1 && phrase.length > 1 && /^[a-z]+$/.test(named[0] ?? '') ? [] : named;
}
