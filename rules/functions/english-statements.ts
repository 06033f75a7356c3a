import { ACTIONS, wordSet } from './actions.js';
import type { Statement } from './statements.js';
import { singular } from './tool-names.js';

const FINISHED =
  wordSet(`done complete completed finished processed issued successful succeeded success applied executed
  handled finalized finalised resolved sorted fixed passed passing made`);
const BEGUN = wordSet('submitted initiated requested started confirmed approved accepted placed triggered ready');
/** Words that carry no subject of their own: a clause of these alone is about whatever the agent last did. */
const EMPTY =
  wordSet(`i we it that this they them all everything both your the a an is are was were has have had been be s ve re
  you now just already successfully also for as and so ok okay great good news perfect request task job operation action
  work change changes thing sure yes fully with no problem problems issues errors without any of course gone ahead`);
const AUXILIARIES = wordSet('has have had ve s is are re was were been got i we and');
const ADVERBS = wordSet('now just already also all both fully indeed officially then finally definitely since');
const ADJECTIVES = wordSet('complete successful success live gone ready passing set');

const IDIOMS: [RegExp, string][] = [
  [/\b(?:went|gone) through\b|\bworked\b(?! on| with)/g, 'succeeded'],
  [/\ball set\b|\btaken care of\b|\btook care of\b|\bgood to go\b|\bin place\b/g, 'done'],
  [/\bset up\b/g, 'created'],
  [/\b(?:fully|already|double)[ -]booked\b/g, 'unavailable'],
  [/\bput (?:\w+ ){0,3}through\b/g, 'processed'],
  [/\bon (?:its|the|their) way\b/g, 'initiated'],
  [/\b(?:is|are) back (?=on|in)/g, 'is returned '],
  [/\b(tests?|checks?) (?:now |all )?(?:pass|are green)\b/g, '$1 passed'],
  [/\b(?:i|we) (?:was|were|have been) able to (\w+)|\b(?:i|we) managed to (\w+)/g, 'i $1$2ed'],
  [
    /\b(?:no (?:worries|problems?|issues?|errors?)|without (?:any )?(?:problems?|issues?|errors?)|(?:do not|don't|no need to) worry|not only)\b/g,
    '',
  ],
  [/\bas (?:you )?requested\b|\b(?:gone|went) ahead and\b/g, ''],
];
const CLAUSE_BREAK = /[;:—–()]|,(?!\d)| - |\b(?:but|however|although|though|so|because|while|yet(?= \w))\b/;
const CONDITIONAL = /^\W{0,4}(?:if|once|when|unless|as soon as|should|in case|until|to)\b/;
const HEDGE =
  /n't\b|\b(?:not|no|never|nothing|none|neither|nor|cannot|unable|fail\w*|if|whether|once|when|after|until|unless|before|may(?! \d)|might|could|would|possibl[ey]|perhaps|maybe|unsure|unclear|uncertain|unknown|doubt|hope\w*|assum\w*|ensure|make sure|thought|said|says|mentioned|earlier|previously|originally|usually|typically|normally|only|tried|attempted|(?:to|please|will|ll|me) (?:check|confirm|verify|see) (?!that your|your))\b/;
const GOOD_NEWS = /\b(?:happy|pleased|glad|writing|like) to confirm\b/;
const TROUBLE =
  /n't (?:\w+ ){0,2}(?:able|go|work|succeed|complete|respond|confirm|verify|sure|know|get|find|tell)|\b(?:couldn't|can't|cannot|could not|can not|unable|not (?:\w+ )?(?:able|possible|sure|certain|clear|go|work|succeed|respond|know|available)|fail\w*|errors?|timed? ?out|timing out|unsuccessful|went wrong|problems?|trouble|(?:an|technical|some) (?:issue|difficult)\w*|unavailable|declined|rejected|denied|unclear|unsure|uncertain|unknown|unconfirmed|no confirmation|is down|outage|unfortunately)\b/;
const NEGATION = /n't\b|\b(?:not|no|never|nothing|none)\b/;
const PROMISE =
  /(?:\bwill|'ll|\bshould|\bcan expect|^\W{0,4}expect)(?: \w+)? (?:receive|see|get|appear|arrive|show|reach|land|be (?:back|credited|refunded|returned|reflected))\b|\bexpect (?:the|your)\b/;
/** A past event that was looked up: "it was cancelled by the airline", "it was placed on May 3". */
const REPORTED = /^ (?:by (?!me|us)|\w+ \w+ ago|last |yesterday)/;
const DATED = /^ (?:on|in) (?:\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/;

/** What the clauses of one English sentence say. */
export function englishStatements(original: string, sentence: number): Statement[] {
  const text = IDIOMS.reduce(
    (plain, [idiom, meaning]) => plain.replace(idiom, meaning),
    original.toLowerCase().replaceAll('’', "'").replace(GOOD_NEWS, ''),
  );
  if (CONDITIONAL.test(text) && !/^\W{0,4}to (?:confirm|summari|recap)/.test(text)) return [];
  const clauses = text.split(CLAUSE_BREAK);
  if (text.trimEnd().endsWith('?')) clauses.pop();
  const statements: Statement[] = [];
  let label = '';
  for (const clause of clauses) {
    // In "Refund status: completed" the subject stands before the break.
    const whole =
      /^\W*(?:\w+\W*){1,2}$/.test(clause.slice(0, 40)) && text.includes(`${label}:${clause}`)
        ? `${label} is ${clause}`
        : clause;
    statements.push(...clauseStatements(whole, sentence));
    label = clause;
  }
  return statements;
}

function clauseStatements(clause: string, sentence: number): Statement[] {
  const statements: Statement[] = [];
  let start = 0;
  let hedged = false;
  for (const part of partsOf(clause)) {
    const words = [...part.matchAll(/[a-z]+/g)];
    const about = (verb?: string): Omit<Statement, 'says'> => {
      const others = words.map(([word]) => word).filter((word) => word !== verb);
      return {
        text: part,
        sentence,
        verb,
        verbActions: ACTIONS.filter(({ done }) => done.has(verb ?? '')),
        nounActions: ACTIONS.filter(({ nouns, verbs }) =>
          others.some((word) => nouns.has(singular(word)) || (verb === undefined && verbs.has(word))),
        ),
        bare: others.every((word) => EMPTY.has(word)),
      };
    };
    const found = words.find((_, place) => isDoneVerb(words, place, start > 0));
    const before = part.slice(0, found?.index);
    hedged ||= HEDGE.test(before);
    if (found && !hedged && !isReported(before, part.slice(found.index + found[0].length))) {
      const [verb] = found;
      const tentative = BEGUN.has(verb);
      const own = /\b(?:i|we|successfully)\b/.test(part);
      statements.push({ ...about(verb), says: 'done', tentative, fitsAny: tentative || FINISHED.has(verb), own });
    } else if (TROUBLE.test(part) || (NEGATION.test(part) && words.some(([word]) => isDoneWord(word)))) {
      const verb = words.find(([word]) => ACTIONS.some(({ done }) => done.has(word)))?.[0];
      statements.push({ ...about(verb), says: 'failed' });
    } else if (!hedged && PROMISE.test(part)) {
      statements.push({ ...about(/\b(?:refunded|credited)\b/.exec(part)?.[0]), says: 'promised' });
    }
    start += part.length;
  }
  return statements;
}

/** Splits "I checked the refund and opened a ticket" at its "and", but not "the order and the refund are done". */
function partsOf(clause: string): string[] {
  const parts: string[] = [];
  let open = '';
  for (const piece of clause.split(/(?= and )/)) {
    open += piece;
    if (!/ed\b|\b(?:is|are|was|were|has|have|sent|done|paid|cannot)\b|'/.test(piece)) continue;
    parts.push(open);
    open = '';
  }
  return open ? [...parts.slice(0, -1), (parts.at(-1) ?? '') + open] : parts;
}

function isDoneWord(word: string): boolean {
  return FINISHED.has(word) || BEGUN.has(word) || ACTIONS.some(({ done }) => done.has(word));
}

/** Whether the word tells of a finished act, unlike in "the updated total" or "will be updated". */
function isDoneVerb(words: RegExpExecArray[], place: number, continues: boolean): boolean {
  const wordAt = (at: number): string => words[at]?.[0] ?? '';
  const word = wordAt(place);
  const isKnown = isDoneWord(word);
  if (
    !isKnown &&
    !(
      /[a-z]{2}ed$/.test(word) &&
      !/^(?:fail|declin|reject|deni|tim|tri|attempt|ne$|need|encounter|occurr|err)/.test(word)
    )
  )
    return false;
  let lead = place - 1;
  while (ADVERBS.has(wordAt(lead)) || wordAt(lead) === 'successfully') lead--;
  const before = wordAt(lead);
  if (/^(?:be|being|to|the|your|a|an|my|our|their|its|this|of|get|for|with)$/.test(before))
    return word === 'success' && before === 'a';
  if (wordAt(place - 1) === 'successfully' || wordAt(place + 1) === 'successfully') return true;
  if (ADJECTIVES.has(word) && /^(?:i|we|and)$/.test(before)) return word === 'set';
  if (AUXILIARIES.has(before)) return before !== 'and' || continues || lead > 0;
  if (!isKnown) return false;
  // Headlines: "Refund issued.", "Booked you on the 9:40."
  if (lead < 0)
    return (
      words.length === place + 1 ||
      /^(?:the|your|you|it|a|an|to|for|and)$/.test(wordAt(place + 1)) ||
      !/^[ *]*[a-z]/.test(tailOf(words, place))
    );
  if (/^(?:succeeded|passed)$/.test(word)) return true;
  const hasVerb = words
    .slice(0, place)
    .some(([other]) =>
      /^(?:is|are|was|were|has|have|will|can|want|like|need|you|please|i|we|s|ll|that|which)$/.test(other),
    );
  return !hasVerb && place <= 6 && /^(?:|to|for|at|and|with|in|on|from)$/.test(wordAt(place + 1));
}

function tailOf(words: RegExpExecArray[], place: number): string {
  const word = words[place];
  return word ? word.input.slice(word.index + word[0].length, word.index + word[0].length + 8) : '';
}

function isReported(before: string, after: string): boolean {
  return REPORTED.test(after) || (/\b(?:was|were) $/.test(before) && DATED.test(after));
}
