import { folded, inCaseOf, type Phrases } from './phrases.js';
import { lettersOf, Serials, STEMS, withDigits } from './serials.js';

export const STREET_TYPES =
  'Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Lane|Ln|Boulevard|Blvd|Court|Ct|Place|Pl|Way|Terrace|Circle|Parkway|Highway';

const STREET_TYPE = new RegExp(` (?:${STREET_TYPES})\\.?$`, 'i');
const UNIT = /\b(?:suite|ste|apt|apartment|unit|floor|flat|room|p\.?o\.? box)\.? ?#?\d\w{0,5}/gi;
const POSTCODE = /(?<=^|[\s,])(?:\d{5}-\d{4}|\d{4,6}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)(?=$|,)/g;
/** Too wide to point at anyone, and policies often turn on them. */
const REGION = /^(?:[A-Z]{2,3}|United (?:States|Kingdom)|Canada|China|Australia|India|Germany|France|中国)$/;

/** An address is learned part by part, since people repeat only some of it, in their own order. */
export class AddressStandIns {
  private readonly serials = new Serials();

  constructor(private readonly phrases: Phrases) {}

  learn(address: string): void {
    if (/\p{sc=Han}/u.test(address)) {
      for (const part of address.match(/[^\s,，]{2,7}?(?:省|市|区|县|镇)|[^\s,，]+?[路街道巷]\d+号|[^\s,，]{2,}/gu) ??
        [])
        this.learnHan(part);
      return;
    }
    const rest = address
      .replace(UNIT, (unit) => this.learnNumbered(unit))
      .replace(POSTCODE, (code) => this.learnPostcode(code));
    for (const part of rest.split(/[,\n]/).map((part) => part.trim().replace(/(?<=\p{Ll}) [A-Z]{2}$/u, ''))) {
      if (folded(part).length > 2 && !REGION.test(part)) this.learnPlace(part);
    }
  }

  private digitsFor(part: string): string {
    const length = part.replace(/\D/g, '').length;
    const digits = String(this.serials.of(folded(part))).padStart(length, '0');
    return withDigits(part, digits) === part ? '0'.repeat(length) : digits;
  }

  private learnNumbered(part: string): ',' {
    this.phrases.add(part, ({ value }) => withDigits(value, this.digitsFor(part)));
    return ',';
  }

  private learnPostcode(code: string): ',' {
    for (const part of new Set([code, code.replace(/-\d{4}$/, '')])) {
      this.phrases.add(part, ({ value, before, after }) => {
        const isOtherNumber = /(?:[#$€£¥_]|[A-Za-z\d][.-]?)$/.test(before) || /^(?:[.,]\d|[A-Za-z_])/.test(after);
        return isOtherNumber ? undefined : withDigits(value, this.digitsFor(part)).replace(/[a-z]/gi, 'Z');
      });
    }
    return ',';
  }

  private learnPlace(place: string): void {
    const type = STREET_TYPE.exec(place)?.[0] ?? '';
    const [, number = '', name = ''] = /^(\d\S* +|)(.*)$/s.exec(place.slice(0, place.length - type.length)) ?? [];
    const standIn = (seen: string): string => inCaseOf(seen, `Example${lettersOf(this.serials.of(folded(name)))}`);
    // Without its type, "12 Oak Street" is also found as "12 Oak St".
    if (number)
      this.phrases.add(
        number + name,
        ({ value }) => withDigits(number, this.digitsFor(number + name)) + standIn(value),
      );
    if (!number || type) this.phrases.add(name + type, ({ value }) => standIn(value) + (type && inCaseOf(value, type)));
  }

  private learnHan(part: string): void {
    const ending = /[省市区县镇]$/.exec(part)?.[0] ?? (/\d/.test(part) ? '路1号' : '');
    this.phrases.add(part, () => `示例${lettersOf(this.serials.of(part), STEMS)}${ending}`);
  }
}
