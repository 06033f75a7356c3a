/** Numbers values from 1, in the order in which they are first seen. */
export class Serials {
  private readonly known = new Map<string, number>();

  of(value: string): number {
    const serial = this.known.get(value) ?? this.known.size + 1;
    this.known.set(value, serial);
    return serial;
  }
}

/** a, b, … z, aa, ab, …, or the same in another alphabet. */
export function lettersOf(serial: number, alphabet = 'abcdefghijklmnopqrstuvwxyz'): string {
  const rest = Math.floor((serial - 1) / alphabet.length);
  return (rest > 0 ? lettersOf(rest, alphabet) : '') + alphabet.charAt((serial - 1) % alphabet.length);
}

/** The Chinese way to say A, B, C. */
export const STEMS = '甲乙丙丁戊己庚辛壬癸';

/** Writes `digits` over the last digits of `value`, and leaves its separators and any digits before them. */
export function withDigits(value: string, digits: string): string {
  let position = digits.length - value.replace(/\D/g, '').length;
  return value.replace(/\d/g, (digit) => digits[position++] ?? digit);
}
