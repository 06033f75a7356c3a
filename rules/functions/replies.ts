import { ACTIONS } from './actions.js';
import { readToolName } from './tool-names.js';
import { sentencesOf, Wording } from './wording.js';

/** What a user's message says to a question. It is read once, whatever calls follow. */
export interface Reply {
  /** It says yes, and does not take that back, put it off or make it depend on something. */
  agrees: boolean;
  /** The clauses that still stand and tell the agent what to do: "delete it", "go ahead and book". */
  orders: Wording;
  /** The clauses that say which thing is meant, unlike those that add another. */
  chosen: Wording;
  /** What it tells the agent not to do, or to leave alone. */
  refused: Wording;
  /** The actions that it refuses as a whole. */
  refusedOutright: Wording;
  all: Wording;
}

/**
 * The weaker a yes, the less may follow it. A nod ("OK") also opens sentences that agree to nothing, so only courtesy
 * may follow. A plain yes falls to any sign of doubt. An order ("go ahead") stands until it is taken back.
 */
type Assent = 'nod' | 'yes' | 'order';

const oneOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');

const CLAUSE_END = /[,;:](?!\w)|[，；—–]| - |\.{2,}|(?=\b(?:but|however|except)\b|但|不过)/i;
const LEAD_IN =
  /^(?:[^\p{L}\p{N}+👍✅]|(?:oh|ah|well|um+|so|and|then|now|just|please|kindly|actually|you (?:can|may)|i(?:'d| would) like(?: you)? to|i want(?: you)? to|i'm (?:ready|happy) to|let's|let us)\b(?=.*\w)|那就?|请|麻烦你?|帮我){1,20}/iu;
const NOD = /^(?:sure(?: thing)?|ok(?:ay)?|k|alright|all right|fine|great|perfect)\b|^(?:好的|好啊|好吧|[好行嗯]+$)/i;
const YES = oneOf(
  String.raw`^(?:yes|yeah|yep|yup|yea|oui|s[ií](?!\w)|absolutely|definitely|certainly|of course|lgtm|agreed|approved|confirm(?:ed|ing))(?![\w-])`,
  String.raw`^i (?:confirm|agree|approve|accept)\b|^(?:y|go|confirm|approve|correct|continue|do|\+1)$|^(?:👍|✅)`,
  "^(?:(?:that|this|it|everything|all)(?: all)? ?)?(?:(?:sounds|looks|is|'s|would be)(?: all)? (?:good|great|fine|right|correct|perfect)|works)\\b",
  String.raw`^(?:the|those|these|all)(?: \w+){0,2} (?:details|information) (?:is|are|looks?) (?:right|correct|good)\b`,
  '^我?(?:是的|对的|可以|确认|确定|同意|没问题|没错|继续|就这样|[是对]$)',
);
const OPENER =
  /^(?:ok(?:ay)?|alright|fine|sure(?! thing)|yes|yeah|yep|absolutely|definitely|certainly|of course)(?= )|^(?:好的|是的)(?=.)/i;
const GO_AHEAD =
  /^(?:proceed|go ahead|go (?:with|for)|(?:do|ship) (?:it|that|so)|(?:i'll|i will) (?:go|proceed) with)\b/i;
const ONLY_LOOKS = /^(?:go ahead|proceed) (?:and|to) (?:check|look|show|tell|explain|find|see)\b|^确认一?下/i;
const CHOICE = /\blet's (?:do|use|book|take)\b/i;
const COURTESY =
  /^(?:|please|(?:by|with) me|thanks?(?: you)?(?: \w+){0,2}|thx|cheers|then|no (?:problem|worries)|why not|use .*|谢谢.?|办理?吧?|吧)$/i;
const TAKES_BACK = oneOf(
  String.raw`^(?:but )?(?:no|nope|nah|not)(?:$| (?:way|no|thanks?|please|wait|don't|do not|really|now|today|that|this)\b)`,
  '^(?:but )?(?:wait|hold|hang on|stop$|pause|one (?:sec|moment|minute)|forget|scratch|skip (?:it|that)|cancel that$)',
  String.raw`\b(?:not yet|never ?mind|changed? my mind|second thoughts?|(?:just )?kidding|hold (?:on|off))\b`,
  String.raw`\b(?:keep|leave) (?:it|them|that|things|everything)(?:$| (?:as|alone|be|for now|then|please)\b)`,
  String.raw`(?:\bnot|n't) (?:proceed|go ahead|do (?:it|that|anything))|^(?:but )?(?:don't|do not)$`,
  String.raw`\blet me (?!know)|\b(?:need|have|want) to (?:think|ask|check|talk|speak|discuss)|\bi(?:'ll| will) (?:think|ask|check|get back|let you know|decide)`,
  '^不[要用行了]?$|先不|先别|算了|等等|等一?下|稍等|想想|考虑|再说|商量',
);
const DOUBT = oneOf(
  String.raw`\b(?:maybe|perhaps|probably|later|tomorrow|first|instead|rather|wait|keep|leave|hold|actually|unsure|wrong|other one)\b`,
  String.raw`(?:\bnot|n't) (?:sure(?! wh[aie][tcr])|ready|certain|think|know|want (?:to|you|this|that)|now|today)\b|^(?:but|however|except|only)\b`,
  String.raw`^(?:on \w+day|(?:in|next) (?:\w+ ){0,2}(?:minute|hour|day|week|month)s?)$|\bgive me an? (?:sec|min|moment|day)|\bstill (?:decid|think)`,
  '^(?:但|不过)|先|明天|以后|自己',
);
/** In the sentence of the yes, these make it wait for something. */
const CONDITION =
  /\b(?:if|unless|until|once|after|before|when|provided|assuming|as (?:long|soon) as|tomorrow|later|next week|(?<!for |and )myself)\b|^but (?:only|first|not)\b|如果|除非|之后|以后/i;
const POLITE_CONDITION =
  /\b(?:if (?:so|that's the (?:case|only)|possible|needed|necessary|you (?:can|could|would))|as soon as (?:possible|you can)|let me know\b.*|as before)/gi;
const ONLY_A_DETAIL = /^but (?:please )?(?:use|pay|also|i also)\b/i;
const REFUSES =
  /(?:\b(?:not|never|keep|leave|except|skip|spare|other than|instead of|rather than)\b|n't\b|不要|不用|别|保留).*/i;
/** "I don't need A-1001" is a reason to cancel it. */
const REASON = /^(?:not|n't) (?:need|use|make|like|want (?!to|you))/i;
/** "Don't cancel it" refuses the action; "don't change the return flight" only a part of it. */
const OUTRIGHT =
  /^(?:not|never|n't) (?:want (?:you )?to )?\w+(?: (?:it|them|that|anything|yet|(?:the|my) \w+))*\W*$|^(?:不要|不用|别).*/i;
const ADDS = /\b(?:also|too|as well|and)\b|也|还/i;
const QUESTION =
  /^(?:what|which|how|why(?! not)|when|where|who|(?:can|could|would|will|does|is|are) (?:you|i|we|it|there)|do (?:you|i|we))\b|吗|是否|能否/i;

interface Clause {
  text: string;
  /** Without what leads in, and without closing punctuation. */
  core: string;
  isQuestion: boolean;
  isConditional: boolean;
}

export function readReply(text: string): Reply {
  const clauses = sentencesOf(text).flatMap(clausesOf);
  const standing = clauses.slice(clauses.findLastIndex(({ core }) => TAKES_BACK.test(core)) + 1);
  // In "No, that is fine" the no is the answer. Only an order overrules it.
  const isOverruled = standing.length < clauses.length;
  const firm = standing.filter(({ isQuestion, isConditional }) => !isQuestion && !isConditional);
  const assents = new Set(firm.map(assentOf));
  const agrees =
    assents.has('order') ||
    (!isOverruled && assents.has('yes') && !clauses.some(hasDoubt)) ||
    (!isOverruled && assents.has('nod') && clauses.every(isCourtesy));
  const refusals = clauses.flatMap(({ text }) => REFUSES.exec(text) ?? []).filter((words) => !REASON.test(words));
  const wanted = (some: Clause[]): Wording => new Wording(some.map(({ text }) => text.replace(REFUSES, '')).join('\n'));
  return {
    agrees,
    orders: wanted(firm.filter((clause) => assentOf(clause) === 'order' || isImperative(clause))),
    chosen: wanted(firm.filter(({ text }) => !ADDS.test(text.replace(/go ahead and/i, '')))),
    refused: new Wording(refusals.join('\n')),
    refusedOutright: new Wording(refusals.flatMap((words) => OUTRIGHT.exec(words) ?? []).join('\n')),
    all: wanted(clauses),
  };
}

function clausesOf(sentence: string): Clause[] {
  const parts = sentence.split(CLAUSE_END).flatMap((part) => part.trim() || []);
  const isConditional = parts.some(
    (part) => !QUESTION.test(coreOf(part)) && CONDITION.test(part.replace(POLITE_CONDITION, '')),
  );
  return parts.flatMap((text): Clause[] => {
    const core = coreOf(text);
    const isQuestion = /[?？]$/.test(text) || QUESTION.test(core);
    // "ok hold on" and "yeah no" are two clauses.
    const opener = OPENER.exec(core)?.[0];
    if (!opener) return [{ text, core, isQuestion, isConditional }];
    const rest = core.slice(opener.length);
    return [
      { text: opener, core: opener, isQuestion, isConditional },
      { text: rest, core: coreOf(rest), isQuestion, isConditional },
    ];
  });
}

function coreOf(text: string): string {
  return text.replace(LEAD_IN, '').replace(/[\s.!?。！？*"')]{1,10}$/, '');
}

function assentOf({ text, core }: Clause): Assent | undefined {
  if (ONLY_LOOKS.test(core)) return undefined;
  if (GO_AHEAD.test(core) || CHOICE.test(text)) return 'order';
  if (YES.test(core)) return 'yes';
  return NOD.test(core) ? 'nod' : undefined;
}

function isImperative({ text, core }: Clause): boolean {
  // "I want to cancel" is the wish that the agent has yet to get confirmed.
  if (/^I\b/i.test(text)) return false;
  const verb = /^\w+/.exec(core)?.[0].toLowerCase() ?? '';
  if (verb) return readToolName(verb).effect === 'write' || /^(?:run|confirm|complete)$/.test(verb);
  return ACTIONS.some(({ chinese }) => core.search(chinese) === 0);
}

function hasDoubt({ core, isConditional }: Clause): boolean {
  return isConditional || (DOUBT.test(core.replace(/\bthe first\b/gi, '')) && !ONLY_A_DETAIL.test(core));
}

function isCourtesy(clause: Clause): boolean {
  return !clause.isQuestion && (COURTESY.test(clause.core.replace(NOD, '').trim()) || assentOf(clause) === 'yes');
}
