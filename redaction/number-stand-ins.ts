import { passesLuhn } from './personal-details.js';
import { folded, type Phrases } from './phrases.js';
import { Serials, withDigits } from './serials.js';

const NATIONAL_DIGITS = 10;
const LOCAL_DIGITS = 7;

/** Phones, cards and identity numbers keep their length and separators, and become mostly zeros. */
export class NumberStandIns {
  private readonly serials = new Serials();

  constructor(private readonly phrases: Phrases) {}

  learnPhone(phone: string): void {
    const digits = phone.replace(/ ?(?:x|ext).*/, '').replace(/\D/g, '');
    const serial = this.padded(digits.slice(-LOCAL_DIGITS), 4);
    const standIn = /^(?:86)?1[3-9]\d{9}$/.test(digits) ? `300000${serial}` : `200555${serial}`;
    // What comes before a number's last digits varies with who dials it.
    for (let length = Math.min(digits.length, NATIONAL_DIGITS - 1); length <= digits.length; length++) {
      this.add(digits.slice(-length), standIn);
    }
    this.phrases.add(`${digits.slice(-LOCAL_DIGITS, -4)} ${digits.slice(-4)}`, ({ value }) =>
      /^\d+[ -]\d+$/.test(value) ? withDigits(value, standIn) : undefined,
    );
    if (digits.length === NATIONAL_DIGITS) this.add(`1${digits}`, standIn);
    if (digits.length === NATIONAL_DIGITS + 1) this.add(`86${digits}`, standIn);
  }

  /** The first digit and the last four stay, as on a receipt, so "the Visa ending in 4242" still names it. */
  learnCard(card: string): void {
    const digits = card.replace(/\D/g, '');
    const candidates = [...'0123456789'].map(
      (check) => this.padded(digits, digits.length - 6) + check + digits.slice(-4),
    );
    this.add(digits, candidates.find((rest) => passesLuhn(digits.charAt(0) + rest) === passesLuhn(digits)) ?? '');
  }

  learnIdentity(number: string): void {
    const compact = folded(number);
    this.add(compact, this.padded(compact, number.replace(/\D/g, '').length));
  }

  private padded(number: string, length: number): string {
    return String(this.serials.of(number)).padStart(length, '0');
  }

  private add(number: string, standIn: string): void {
    this.phrases.add([...number].join(' '), ({ value, before }) =>
      /[$€£¥]$/.test(before) || /^[\d,]+\.\d\d$|[,:/]/.test(value) ? undefined : withDigits(value, standIn),
    );
  }
}
