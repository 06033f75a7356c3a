import { inCaseOf, type Replacement } from './phrases.js';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const MONTH = `(?<month>${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join('|')}|Sept)`;
const DAY = '(?<day>\\d\\d?(?:st|nd|rd|th)?)';
const YEAR = '(?<year>(?:19|20)\\d\\d)';
const ANY_YEAR = '(?<year>(?:19|20)?\\d\\d)';

const SPELLINGS = [
  `${YEAR} ?[-/.年] ?(?<month>\\d\\d?) ?[-/.月] ?(?<day>\\d\\d?)`,
  `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)`,
  `(?<month>\\d\\d?)[-/.](?<day>\\d\\d?)[-/.]${ANY_YEAR}`,
  `(?<day>\\d\\d?)[-/.](?<month>\\d\\d?)[-/.]${ANY_YEAR}`,
  `${MONTH}\\.? (?:the )?${DAY},? ${YEAR}`,
  `${DAY}(?: of |\\.? |-)?${MONTH}[.,]{0,2}[ -]?${ANY_YEAR}`,
].map((spelling) => new RegExp(`(?<![A-Za-z\\d])${spelling}(?!\\d)`, 'dgi'));

interface SpelledDate {
  /** Month, day and year. */
  id: string;
  found: RegExpExecArray;
}

/**
 * A birth date keeps its year, on which a rule about age may turn. It moves to 1 January, the next of that year to 2
 * February and so on, which read the same with the day or the month first.
 */
export class BirthDateStandIns {
  private readonly days = new Map<string, { month: number; day: number }>();
  private readonly countByYear = new Map<string, number>();

  /** Returns false when the text holds no date that can be read. */
  learn(text: string): boolean {
    const readings = datesIn(text).filter(({ found }, _, [first]) => found.index === first?.found.index);
    const [first] = readings;
    if (!first) return false;
    const standIn = readings.map(({ id }) => this.days.get(id)).find(Boolean) ?? this.nextDay(first.id);
    for (const { id } of readings) if (!this.days.has(id)) this.days.set(id, standIn);
    return true;
  }

  replacementsIn(text: string): Replacement[] {
    if (this.days.size === 0) return [];
    return datesIn(text).flatMap(({ id, found }) => {
      const standIn = this.days.get(id);
      if (!standIn) return [];
      return (['month', 'day'] as const).map((part) => {
        const [start = 0, end = 0] = found.indices?.groups?.[part] ?? [];
        return { start, end, text: spelledLike(text.slice(start, end), standIn[part], found[0]) };
      });
    });
  }

  private nextDay(id: string): { month: number; day: number } {
    const year = id.slice(-4);
    const count = this.countByYear.get(year) ?? 0;
    this.countByYear.set(year, count + 1);
    const month = (count % 12) + 1;
    const day = ((month - 1 + Math.floor(count / 12)) % 28) + 1;
    return id === `${month}/${day}/${year}` ? this.nextDay(id) : { month, day };
  }
}

function datesIn(text: string): SpelledDate[] {
  if (!/\d\d/.test(text)) return [];
  return SPELLINGS.flatMap((spelling) => [...text.matchAll(spelling)]).flatMap((found) => {
    const { year = '', month: spelled = '', day: ordinal = '' } = found.groups ?? {};
    const month =
      Number(spelled) || MONTHS.findIndex((name) => name.toLowerCase().startsWith(spelled.toLowerCase())) + 1;
    const day = Number.parseInt(ordinal, 10);
    const century = year.length === 4 ? '' : Number(year) < 30 ? '20' : '19';
    return month >= 1 && month <= 12 && day >= 1 && day <= 31
      ? [{ id: `${month}/${day}/${century}${year}`, found }]
      : [];
  });
}

function spelledLike(original: string, number: number, date: string): string {
  if (/^\D/.test(original)) {
    const isShort = original.length <= 4 && !/^(?:may|june|july)$/i.test(original);
    return inCaseOf(original, (MONTHS[number - 1] ?? '').slice(0, isShort ? 3 : undefined));
  }
  if (/\D$/.test(original)) return number + ((number % 20 < 4 && ['', 'st', 'nd', 'rd'][number % 20]) || 'th');
  const isPadded = original.length === 2 && (original.startsWith('0') || /^[\d/.-]+$/.test(date));
  return String(number).padStart(isPadded ? 2 : 1, '0');
}
