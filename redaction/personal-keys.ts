import type { Place } from './json-text.js';
import { byKey, keyWords } from './key-words.js';

export type PersonalKind = 'name' | 'address' | 'birth-date' | 'email' | 'phone' | 'card' | 'identity';

const PEOPLE =
  'user|customer|client|passenger|travell?er|guest|patient|person|people|contact|member|employee|applicant|student|' +
  'buyer|recipient|receiver|sender|payee|payer|beneficiary|(?:card|account|policy)?holder|owner|driver|attendee|' +
  'participant|organi[sz]er|invitee|subscriber|spouse|profile';
const PERSON = new RegExp(`(?:^|_)(?:${PEOPLE})s?(?:_(?:info|details?|data|record))?$|用户|客户|乘客|联系人|收件人`);
const PERSON_ID = new RegExp(`(?:^|_)(?:(?:${PEOPLE})_?id|user_?name|login)$`);
const PERSON_TOOL = new RegExp(`(?:^|_)(?:${PEOPLE}|account)s?(?:_(?:info|details?|data|lookup|search|by_\\w+))?$`);
const NAME = new RegExp(
  `(?:^|_)(?:(?:first|last|middle|given|family|maiden|sur|fore|nick|legal|real|billing|shipping|${PEOPLE})_?name|name_on_card)s?$|^[fl]name$|姓名|名字|(?:收[件货]|联系|持卡|乘[机车]|寄件)人$`,
);
const ANY_NAME = /^(?:(?:full|display)_?)?name$|_full_?name$/;
const THING =
  /(?:^|_)(?:product|item|tool|function|hotel|restaurant|store|shop|company|merchant|vendor|airline|airport|venue|plan|file|service|agent|model|event|room)s?(?:_id)?$|^(?:price|unit_price|sku|quantity|qty|rating|stars|cuisine|parameters|input_schema|arguments|span_id|attributes|mime_type|options)$/;

const STREET = /(?:^|_)(?:(?:address|addr|street)(?:es)?(?:_?line)?_?\d?|line_?[123]|ship_to|bill_to)$|地址|住址/;
const ADDRESS_PART = /(?:^|_)(?:city|town|district|county|locality|apartment|apt|suite|house_number)$|城市/;
const POSTCODE = /(?:^|_)(?:zip(?:_?code)?|post(?:al)?_?code)$|邮编/;
const MACHINE_ADDRESS = /(?:^|_)(?:ip|ipv[46]|mac|server|peer|local|remote|host|web|wallet|contract|memory)_addr/;

const BY_KEY: [PersonalKind, key: RegExp, value: RegExp][] = [
  ['birth-date', /(?:^|_)(?:dob|birth_?(?:date|day)|date_?of_?birth|born(?:_on)?)$|出生(?:日期|年月日?)|生日/, /\d\d/],
  [
    'phone',
    /(?:^|_)(?:(?:tele|cell|mobile)?phone|mobile|tel|cell|fax|msisdn|whatsapp)s?(?:_?(?:number|num|no)s?)?$|(?:电话|手机)(?:号码?)?$/,
    /^\+?(?:[ ().-]{0,3}\d){7,15}(?: ?(?:x|ext\.?) ?\d{1,5})?$/,
  ],
  ['card', /(?:^|_)(?:(?:card|cc)(?:_?(?:number|num|no))?|pan)$|卡号/, /^(?:\d[ -]?){12,18}\d$/],
  [
    'identity',
    /(?:^|_)(?:ssn|nino|iban|aadhaar|passport|social_security|national_(?:id|insurance)|tax_id|id_card|identity(?:_card)?|drivers?_?licen[cs]e)(?:_?(?:number|num|no|id))?$|(?:^|_)(?:id|bank_account|routing|licen[cs]e)_?(?:number|no)$|身份证|护照|证件号/,
    /^(?=(?:\D*\d){5})[A-Za-z\d][A-Za-z\d .-]{4,40}$/,
  ],
];
const OF_A_PERSON = /(?:^|_)(?:e_?mail(?:_address)?|gender|age|nationality)$|邮箱|性别/;

const NAME_SHAPE = /^\p{L}[\p{L}\p{M} .,'’·-]{0,79}$/u;
const FULL_NAME_SHAPE = /^(?:\p{Lu}[\p{L}.'’-]{0,30}(?: \p{Lu}[\p{L}.'’-]{0,30}){1,2}|\p{sc=Han}{2,3})$/u;
const NOBODY = /^(?:string|str|unknown|none|null|n\.?a|user|customer|guest|anonymous|required|redacted|masked-.*)$/i;

const NAME_PART = /^(?:first|last|middle|given|family)$/;

const mayBePersonal = byKey((key) =>
  [NAME, ANY_NAME, NAME_PART, PERSON, STREET, ADDRESS_PART, POSTCODE, ...BY_KEY.map(([, keys]) => keys)].some((keys) =>
    keys.test(keyWords(key)),
  ),
);

/** What a value is, going by its key and by the object around it. */
export function personalKindAt(value: string, place: Place): PersonalKind | undefined {
  if (!mayBePersonal(place.key) || value.length > 300 || NOBODY.test(value)) return undefined;
  const key = keyWords(place.key);
  const [kind] = BY_KEY.find(([, keys, values]) => keys.test(key) && values.test(value)) ?? [];
  if (kind) return kind;
  if (isAddress(key, value, place)) return 'address';
  return NAME_SHAPE.test(value) && isName(key, value, place) ? 'name' : undefined;
}

export function isPersonId(place: Place): boolean {
  return PERSON_ID.test(keyWords(place.key));
}

/** Digits under such a key are an id, an amount or a time, however much they look like a phone or a card. */
export function holdsOtherNumbers(place: Place): boolean {
  return /(?:^|_)(?:ids?|sku|amount|price|total|balance|us|ms|time|timestamp|at|(?:order|tracking|invoice|ticket|reference|serial)_?(?:number|num|no)?)$|[单编]号/.test(
    keyWords(place.key),
  );
}

function isAddress(key: string, value: string, place: Place): boolean {
  if (POSTCODE.test(key)) return /^(?=.*\d)[A-Za-z\d -]{3,10}$/.test(value);
  if (STREET.test(key)) {
    const isSourceLine = key.includes('line') && !isInAddress(place);
    return !MACHINE_ADDRESS.test(key) && !isSourceLine && !value.includes('@') && /\s|\p{sc=Han}/u.test(value);
  }
  return ADDRESS_PART.test(key) && /\p{L}/u.test(value) && isInAddress(place);
}

function isInAddress(place: Place): boolean {
  const { hasAddress, hasPerson } = companyOf(place);
  return hasAddress || hasPerson || /addr|billing|shipping|home/i.test(`${place.parent?.key} ${place.key}`);
}

function isName(key: string, value: string, place: Place): boolean {
  if (NAME.test(key)) return true;
  if (PERSON.test(key)) return FULL_NAME_SHAPE.test(value);
  const owner = keyWords(place.parent?.key ?? '');
  if (NAME_PART.test(key)) return owner.endsWith('name');
  if (!ANY_NAME.test(key)) return false;
  if (PERSON.test(owner)) return true;
  const { hasThing, hasPerson, hasAddress, hasPersonId } = companyOf(place);
  if (hasThing || THING.test(owner)) return false;
  if (hasPerson || key.includes('full') || /addr|billing|shipping/.test(owner)) return true;
  const tool = keyWords(place.parent?.tool ?? place.parent?.parent?.tool ?? '');
  return (hasAddress || hasPersonId || PERSON_TOOL.test(tool)) && FULL_NAME_SHAPE.test(value);
}

type Company = Record<'hasThing' | 'hasPerson' | 'hasAddress' | 'hasPersonId', boolean>;

// Each object is read once, however many of its values ask.
const companies = new WeakMap<readonly string[], Company>();

function companyOf({ siblings }: Place): Company {
  let company = companies.get(siblings);
  if (!company) {
    const keys = siblings.map(keyWords);
    const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key));
    company = {
      hasThing: has(THING),
      hasPerson: has(OF_A_PERSON) || has(NAME) || BY_KEY.some(([, pattern]) => has(pattern)),
      hasAddress: has(/addr|street|地址/) || has(POSTCODE),
      hasPersonId: has(PERSON_ID),
    };
    companies.set(siblings, company);
  }
  return company;
}
