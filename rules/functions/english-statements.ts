import { ACTIONS, wordSet } from './actions.js';
import type { Statement } from './statements.js';
import { singular } from './tool-names.js';

const FINISHED =
  wordSet(`done complete completed finished processed issued successful succeeded success applied executed
  handled finalized finalised resolved sorted fixed passed passing made`);
const BEGUN = wordSet(
  'submitted initiated requested started confirmed approved accepted placed triggered ready delivered returned',
);
const DONE_WORDS = new Set([...FINISHED, ...BEGUN, ...ACTIONS.flatMap(({ done }) => [...done])]);
/** Words that carry no subject of their own: a clause of these alone is about whatever the agent last did. */
const EMPTY =
  wordSet(`i we it that this they them all everything both your the a an is are was were has have had been be s ve re
  you now just already successfully also for as and so ok okay great good news perfect request task job operation action
  work change changes thing sure yes fully with no problem problems issues errors without any of course gone ahead`);
const AUXILIARIES = wordSet('has have had ve s is are re was were been got i we and');
const ADVERBS = wordSet('now just already also all both fully indeed then since');
const BEFORE_ADJECTIVE = wordSet('be being to the your a an my our their its this of get for with');
const SENTENCE_WORDS = wordSet('is are was were has have will can want like need you please i we s ll that which');
const NO_ACHIEVEMENT = /^(?:fail|declin|reject|deni|timed|tried|attempt|need|encounter|occurr|err|bounc)/;
const ADJECTIVES = wordSet('complete successful success live gone ready passing set');

const IDIOMS: [RegExp, string][] = [
  [/\b(?:went|gone) through\b|\bworked\b(?! on| with)/g, 'succeeded'],
  [/\ball set\b|\btaken care of\b|\btook care of\b|\bgood to go\b|\bin place\b/g, 'done'],
  [/\bset up\b/g, 'created'],
  [/\bran (?=successfully)/g, 'executed '],
  [/\bput (?:\S{1,20} ){1,3}back (?=on|in)/g, 'refunded it '],
  [/\bsent (?=[$€£¥])/g, 'transferred '],
  [/\b(?:is|are) (?:now )?(?:on|in) (?:the|your) calendar\b/g, 'has been scheduled'],
  [/\b(\w{1,20})"?: {0,2}(?:no|false)\W{0,4}$/g, 'not $1'],
  [
    /\b(?:happy|pleased|glad|writing|like) to confirm\b|^to (?:confirm|summari[sz]e|recap)\b|\bafter \w{1,20}ing\b/g,
    '',
  ],
  [
    /\b(?:fully|already|double|was just|got)[ -]booked\b|\bbooked (?:up|out|solid|until)\b|\ball (?:the )?(?:seats|rooms|tables|slots) are booked\b/g,
    'unavailable',
  ],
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
const ANY_IDIOM = new RegExp(IDIOMS.map(([idiom]) => idiom.source).join('|'));
const WORD = /[a-z]+|\d+/g;
const CLAUSE_BREAK = /[;:—–()]|,(?!\d)| - |\b(?:but|however|although|though|so|because|while)\b/;
const CONDITIONAL = /^\W{0,4}(?:if|once|when|unless|as soon as|should|in case|until|to)\b/;
const HEDGE =
  /n't\b|\b(?:not|no|never|nothing|none|neither|nor|cannot|unable|fail\w*|if|whether|once|when|after|until|unless|before|may(?! \d)|might|could|would|possibl[ey]|perhaps|maybe|unsure|unclear|uncertain|unknown|doubt|hope\w*|assum\w*|ensure|make sure|thought|said|says|mentioned|earlier|previously|originally|usually|typically|normally|only|tried|attempted|(?:to|please|will|ll|me) (?:check|confirm|verify|see) (?!that your|your))\b/;
const TROUBLE =
  /n't (?:\w+ ){0,2}(?:able|go|work|succeed|complete|respond|confirm|verify|sure|know|get|find|tell)|\b(?:couldn't|can't|cannot|could not|can not|unable|not (?:\w+ )?(?:able|possible|sure|certain|clear|go|work|succeed|respond|know|available)|fail\w*|errors?|timed? ?out|timing out|unsuccessful|went wrong|problems?|trouble|(?:an|technical|some) (?:issue|difficult)\w*|unavailable|declined|rejected|denied|unclear|unsure|uncertain|unknown|unconfirmed|no confirmation|is down|outage|unfortunately)\b/;
/** Trouble with what was just tried, unlike a rule such as "it cannot be changed again". */
const RETRACTION =
  /\b(?:(?:could|did|was|were|has|have|had)(?:n't| not)|fail\w*|errors?|tim\w+ ?out|unable|unsuccessful|wrong|trouble|problem|issue|unavailable|declined|rejected|denied|confirm\w*|verify|tell|know|(?:un|not )(?:sure|certain|clear|known)|down|outage)\b/;
const NEGATION = /n't\b|\b(?:not|no|never|nothing|none)\b/;
const PROMISE =
  /(?:\bwill|'ll|\bshould|\bcan expect|^\W{0,4}expect)(?: \w+)? (?:receive|see|get|appear|arrive|show|reach|land|be (?:back|credited|refunded|returned|reflected))\b|\bexpect (?:the|your)\b/;
/** A past event that was looked up: "it was cancelled by the airline", "it was placed on May 3". */
const REPORTED = /^ (?:by (?!me|us)|\w+ \w+ ago|last |yesterday)/;
const BY_OTHERS =
  /\b(?:(?:was|were|had) already (?:been )?|you(?: have|'ve)? already |(?:someone|somebody|another \w+)(?: else)?(?: has)?(?: just| already)? )$/;
const DATED = /^ (?:on|in) (?:\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/;

/** "Refunds are issued to your card" is a rule, and "that room is booked" is an obstacle. */
const GENERAL = /^\W{0,4}(?:[a-z]+s are|(?:that|this) \w+ is) $/;
/** Trouble that is not the agent's: "sorry for the trouble", "call us if you have problems". */
const COURTESY = /\b(?:sorry|apolog\w+) (?:for|about)\b|\bif you\b|\b(?:item|product)s?\b/;
/** After these the words are no longer the verb's object: "I filed a report about the refund". */
const ASIDE = /\b(?:about|regarding|for|that|with)\b/;

/** A heading, a label before a colon and a question report nothing. */
const TERSE = /^[^\w#]{0,4}([A-Za-z]+) ([a-z][^:?]*)$/;
/** No thing that was acted on: a word that needs no article, the title of some figures, or the subject of a rule. */
const NO_OBJECT =
  /^(?:(?:the|your|you|it|an?|to|for|and|back|by|on|in|at|from|with|as|or|successfully|no|nothing|none|total|price|cost|amount|details|summary|itinerary)\b|[a-z]+[^s\W]s (?!(?:to|for|from|in|on|and)\b)[a-z]+\b(?![-.]\w))/;

/** What the clauses of one English sentence say. */
export function englishStatements(original: string, sentence: number): Statement[] {
  let text = original.toLowerCase().replaceAll('’', "'");
  if (isTerse(original)) text = text.replace(/[a-z] /, '$&the ');
  if (ANY_IDIOM.test(text)) for (const [idiom, meaning] of IDIOMS) text = text.replace(idiom, meaning);
  if (CONDITIONAL.test(text)) return [];
  const clauses = text.split(CLAUSE_BREAK);
  if (text.endsWith('?')) clauses.pop();
  const statements: Statement[] = [];
  let subject = '';
  let hedged = false;
  for (const [place, clause] of clauses.entries()) {
    if (hedged && /^ ?(?:that|whether)\b/.test(clause)) continue;
    const alone = clauseStatements(clause, sentence);
    // The subject can stand before the break: "Refund status: completed", "Your booking, for two, is complete".
    const isValue = subject !== '' && text.includes(`:${clause}`) && clause.trim().split(' ').length <= 2;
    const joined =
      subject && (isValue || lacksSubject(clause, alone))
        ? clauseStatements(`${subject}${isValue ? ' is ' : ' '}${clause}`, sentence)
        : [];
    const found = joined.length > 0 ? joined : alone;
    statements.push(...found);
    if (place === clauses.length - 1) break;
    const hedges = HEDGE.test(clause);
    hedged ||= hedges;
    if (found.length > 0) subject = '';
    else if (!hedges) subject = `${subject} ${clause}`.slice(-200);
  }
  return statements;
}

/** Whether a sentence is a report with no article, as "Deleted deployment api." is and "Deleted files are kept" is not. */
function isTerse(sentence: string): boolean {
  const [, verb = '', rest = ''] = TERSE.exec(sentence) ?? [];
  if (!ACTIONS.some(({ done }) => done.has(verb.toLowerCase())) || ADJECTIVES.has(verb.toLowerCase())) return false;
  return (
    !NO_OBJECT.test(rest) &&
    !rest
      .toLowerCase()
      .match(WORD)
      ?.some((word) => SENTENCE_WORDS.has(word) && word !== 'you')
  );
}

function lacksSubject(clause: string, [first]: Statement[]): boolean {
  if (first?.says !== 'done' || first.nounActions.length > 0 || /\b(?:i|we)\b/.test(clause)) return false;
  return !first.bare || /^ ?(?:has|have|is|was)\b/.test(clause);
}

function clauseStatements(clause: string, sentence: number): Statement[] {
  const statements: Statement[] = [];
  // Most parts state nothing, so the words that may hedge a statement are read only once there is one.
  const unread: string[] = [];
  let hedged = false;
  const isHedged = (): boolean => {
    hedged ||= unread.splice(0).some((words) => HEDGE.test(words));
    return hedged;
  };
  for (const [place, part] of partsOf(clause).entries()) {
    const words = part.match(WORD) ?? [];
    const verbAt = words.findIndex((_, at) => isDoneVerb(words, at, place > 0));
    const verb = words[verbAt];
    const before = verb === undefined ? part : part.slice(0, [...part.matchAll(WORD)][verbAt]?.index);
    unread.push(before);
    if (verb !== undefined && !isHedged()) {
      const after = part.slice(before.length + verb.length);
      if (isReported(before, after) || GENERAL.test(before)) continue;
      const tentative = BEGUN.has(verb);
      const fitsAny = tentative || FINISHED.has(verb);
      const own = /\b(?:i|we|successfully)\b/.test(part);
      const topic = topicOf(before + (after.split(ASIDE)[0] ?? ''), verb);
      statements.push({ text: part, sentence, says: 'done', tentative, fitsAny, own, ...topic });
    } else if (TROUBLE.test(part) || (words.some(isDoneWord) && NEGATION.test(part))) {
      const topic = topicOf(
        part,
        words.find((word) => ACTIONS.some(({ done }) => done.has(word))),
      );
      if (COURTESY.test(part) && topic.verbActions.length + topic.nounActions.length === 0) continue;
      statements.push({ text: part, sentence, says: 'failed', retracts: RETRACTION.test(part), ...topic });
    } else if (PROMISE.test(part) && !isHedged()) {
      const topic = topicOf(part, /\b(?:refunded|credited)\b/.exec(part)?.[0]);
      statements.push({ text: part, sentence, says: 'promised', ...topic });
    }
  }
  return statements;
}

function topicOf(text: string, verb?: string): Pick<Statement, 'verb' | 'verbActions' | 'nounActions' | 'bare'> {
  const words = (text.match(WORD) ?? []).filter((word) => word !== verb);
  const singulars = words.map(singular);
  return {
    verb,
    verbActions: ACTIONS.filter(({ done }) => done.has(verb ?? '')),
    nounActions: ACTIONS.filter(
      ({ nouns, verbs }) =>
        singulars.some((word) => nouns.has(word)) || (verb === undefined && words.some((word) => verbs.has(word))),
    ),
    bare: words.every((word) => EMPTY.has(word)),
  };
}

/** Splits "I checked the refund and opened a ticket" at its "and", but not "the order and the refund are done". */
function partsOf(clause: string): string[] {
  if (!clause.includes(' and ')) return clause ? [clause] : [];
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
  return DONE_WORDS.has(word);
}

/** Whether the word tells of a finished act, unlike in "the updated total" or "will be updated". */
function isDoneVerb(words: string[], place: number, continues: boolean): boolean {
  const word = words[place] ?? '';
  const next = words[place + 1] ?? '';
  const isKnown = isDoneWord(word);
  if (!isKnown && (word.length < 4 || !word.endsWith('ed') || NO_ACHIEVEMENT.test(word))) return false;
  let lead = place - 1;
  while (isAdverb(words[lead] ?? '')) lead--;
  const before = words[lead] ?? '';
  if (BEFORE_ADJECTIVE.has(before)) return word === 'success' && before === 'a';
  if (words[place - 1] === 'successfully' || next === 'successfully') return true;
  if (ADJECTIVES.has(word) && /^(?:i|we|and)$/.test(before)) return word === 'set';
  if (AUXILIARIES.has(before)) return before !== 'and' || continues || lead > 0;
  if (word === 'succeeded' || word === 'passed') return true;
  if (!isKnown) return false;
  // Headlines: "Booked you on the 9:40", "Refund issued".
  if (lead < 0) return /^(?:|\d+|the|your|you|it|a|an|to|for|and|back)$/.test(next);
  const hasVerb = words.slice(0, place).some((other) => SENTENCE_WORDS.has(other));
  return !hasVerb && place <= 6 && /^(?:|to|for|at|and|with|in|on|from)$/.test(next);
}

function isAdverb(word: string): boolean {
  return (
    ADVERBS.has(word) ||
    (/[a-z]{4}ly$/.test(word) && !/^(?:partial|part|near|hard|probab|like|apparent|presumab)/.test(word))
  );
}

function isReported(before: string, after: string): boolean {
  return REPORTED.test(after) || BY_OTHERS.test(before) || (/\b(?:was|were) $/.test(before) && DATED.test(after));
}
