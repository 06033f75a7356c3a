import { AddressStandIns, STREET_TYPES } from './address-stand-ins.js';
import { BirthDateStandIns } from './birth-date-stand-ins.js';
import { editText, type Leaf } from './json-text.js';
import { keyWords } from './key-words.js';
import { MASK } from './mask.js';
import { extentOf, replaceMatches } from './matches.js';
import { NameStandIns } from './name-stand-ins.js';
import { NumberStandIns } from './number-stand-ins.js';
import { emailsIn, type PersonalDetail, personalDetailsIn } from './personal-details.js';
import { holdsOtherNumbers, isPersonId, personalKindAt } from './personal-keys.js';
import { inCaseOf, Phrases, type Replacement } from './phrases.js';
import { secretValue } from './secret.js';
import { SecretStandIns } from './secret-stand-ins.js';
import { secretsIn } from './secrets.js';
import { Serials } from './serials.js';

export interface Deidentifier {
  /** Notes the personal details and secrets in some JSON. Show it all the material before the first `apply`. */
  learn(json: unknown): void;
  /** A copy in which each detail has its stand-in, the same one in every call. */
  apply<T>(json: T): T;
}

const WORD = "\\p{Lu}[\\p{L}'’-]{1,30}";
/** Details that people state in their own words, and that may never come under a key. */
const STATED: [PersonalDetail['kind'], RegExp][] = [
  [
    'name',
    new RegExp(
      `(?:\\b[Mm]y (?:full |first |last )?name(?: is|['’]s)|\\b(?:Mr|Mrs|Ms)\\.?) (${WORD}(?: ${WORD})?)`,
      'gu',
    ),
  ],
  ['name', new RegExp(`(?:^|[,.!] )(?:I['’]m|I am|[Tt]his is) (${WORD} ${WORD})(?=[,.]| and )`, 'gu')],
  ['name', /我(?:的名字[是叫]|叫)(\p{sc=Han}{2,3})(?!\p{sc=Han})/gu],
  [
    'birth-date',
    /(?:\b(?:born(?: on)?|(?:birthday|birth ?date|date of birth|dob)(?: is)?) |(?:生日|出生日期)[是为]|出生于)((?:the )?[\w年月/., -]{6,24})/gi,
  ],
  ['address', new RegExp(`(?<![\\w$.,:-])(\\d{1,5} (?:${WORD} ){1,3}(?:${STREET_TYPES}))\\b`, 'gu')],
];
const NAMED_ID = /^([a-z]{2,20})[._]([a-z]{2,20})(?:[._-]?\d{1,8})?$/i;
const NOT_A_NAME =
  /^(?:user|usr|cust|customer|cus|client|guest|test|demo|admin|acct|account|member|id|anon\w*|new|vip|bot|service|system|default)$/i;

export function createDeidentifier(): Deidentifier {
  return new StandIns();
}

class StandIns implements Deidentifier {
  private readonly phrases = new Phrases();
  private readonly wordsOfKeys = new Set<string>();
  private readonly otherNumbers = new Set<string>();
  private readonly emails = new Serials();
  private readonly domainsByPersonId = new Map<string, Serials>();
  private readonly names = new NameStandIns(this.phrases, this.wordsOfKeys);
  private readonly addresses = new AddressStandIns(this.phrases);
  private readonly numbers = new NumberStandIns(this.phrases);
  private readonly birthDates = new BirthDateStandIns();
  private readonly secrets = new SecretStandIns();
  /** Numbers that only look personal wait here, since a key seen later may show one to be an order's. */
  private readonly lookAlikes: [PersonalDetail, string][] = [];

  learn(json: unknown): void {
    editText(JSON.stringify(json) ?? '', (leaf) => {
      this.learnLeaf(leaf);
      return leaf.value;
    });
  }

  apply<T>(json: T): T {
    if (json === undefined) return json;
    this.learn(json);
    for (const [detail, value] of this.lookAlikes.splice(0)) {
      if (!this.otherNumbers.has(value)) this.learnDetail(detail, value);
    }
    return JSON.parse(editText(JSON.stringify(json), (leaf) => this.replace(leaf)));
  }

  private learnLeaf(leaf: Leaf): void {
    const { type, value, place } = leaf;
    if (type === 'key' && /^[a-z_]+$/i.test(value) && !/^[A-Z]/.test(value)) {
      for (const word of keyWords(value).split('_')) this.wordsOfKeys.add(word);
    }
    for (const secret of secretsIn(leaf)) this.secrets.learn(secretValue(value, secret));
    const details = personalDetailsIn(leaf);
    for (const detail of details) {
      const text = value.slice(detail.start, detail.end);
      if (detail.group) this.learnDetail(detail, text);
      else this.lookAlikes.push([detail, text]);
    }
    if (isPersonId(place)) {
      const id = value.toLowerCase();
      if (!this.domainsByPersonId.has(id)) this.domainsByPersonId.set(id, new Serials());
      const words = NAMED_ID.exec(value)?.slice(1) ?? [];
      if (!words.some((word) => NOT_A_NAME.test(word))) this.names.learn(words.join(' '));
    } else if (details.length === 0 && holdsOtherNumbers(place)) this.otherNumbers.add(value);
    for (const [kind, pattern] of STATED) {
      for (const [, stated = ''] of value.matchAll(pattern)) this.learnDetail({ kind }, stated);
    }
  }

  private learnDetail({ kind, group }: Pick<PersonalDetail, 'kind' | 'group'>, value: string): void {
    if (kind === 'name') this.names.learn(value, group);
    else if (kind === 'address') this.addresses.learn(value);
    else if (kind === 'phone') this.numbers.learnPhone(value);
    else if (kind === 'card') this.numbers.learnCard(value);
    else if (kind === 'identity') this.numbers.learnIdentity(value);
    else if (kind === 'birth-date' && !this.birthDates.learn(value) && group) this.numbers.learnIdentity(value);
  }

  private emailFor(email: string): string {
    const [, local = '', at = '', domain = ''] = /^(.*)(@|%40)(.*)$/.exec(email.toLowerCase()) ?? [];
    const domains = this.domainsByPersonId.get(local);
    if (!domains) return inCaseOf(email, `person${this.emails.of(`${local}@${domain}`)}${at}example.com`);
    // An agent may take a user's id from their email, so the two must still agree.
    const id = replaceMatches(local, this.phrases.replacementsIn(local, false), ({ text }) => text);
    const serial = domains.of(domain);
    return inCaseOf(email, `${id}${at}${serial > 1 ? `mail${serial}.` : ''}example.com`);
  }

  private replace(leaf: Leaf): string {
    const { type, value, place } = leaf;
    const isKeyed = personalKindAt(value, place) !== undefined;
    const secrets = this.secrets.replacementsIn(leaf);
    // An amount may happen to equal a postcode.
    if (type === 'number' && !isKeyed && secrets.length === 0 && value.length < 10) return value;
    const isShortId = !isKeyed && /^\d{1,6}$/.test(value) && holdsOtherNumbers(place);
    const replacements: Replacement[] = [
      ...[...value.matchAll(MASK)].map((mask) => ({ ...extentOf(mask), text: mask[0] })),
      ...secrets,
      ...emailsIn(value).map((email) => ({ ...extentOf(email), text: this.emailFor(email[0]) })),
      ...this.birthDates.replacementsIn(value),
      ...(isShortId ? [] : this.phrases.replacementsIn(value, isKeyed)),
    ];
    return replaceMatches(value, replacements, ({ text }) => text);
  }
}
