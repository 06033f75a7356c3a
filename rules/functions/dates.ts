const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH =
  '(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)';
const DAY = '\\d{1,2}(?:st|nd|rd|th)?';

/** The source of a regex, to be used without case, that matches a day with or without its year. */
export const DATE = [
  '(?<!\\d)\\d{4}[-/.]\\d{1,2}[-/.]\\d{1,2}(?!\\d)',
  '(?<!\\d)(?:\\d{4} ?年 ?)?\\d{1,2} ?月 ?\\d{1,2} ?[日号]',
  '(?<!\\d)\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{4}(?!\\d)',
  `\\b${MONTH}\\.? ${DAY}(?:,? \\d{4})?\\b`,
  `\\b${DAY} (?:of )?${MONTH}(?:,? \\d{4})?\\b`,
].join('|');

const MOMENT = new RegExp(
  `^(${DATE.replaceAll('\\b', '')})(?:(?:t|,? |,? at )?(\\d{1,2}):(\\d\\d)(?::(\\d\\d(?:\\.\\d{1,9})?))? ?([ap]m)? ?(?:z|utc|gmt|([-+])(\\d\\d):?(\\d\\d)?)?)?$`,
);
const LONGEST_MOMENT = 64;

export interface Day {
  year?: number;
  month: number;
  day: number;
}

/** Reads what `DATE` matched. `01/02/2025` could be either of two days, so it gives nothing. */
export function dayOf(date: string): Day | undefined {
  const numbers = (date.match(/\d+/g) ?? []).map(Number);
  const [first = 0, second = 0, third] = numbers;
  const named = MONTHS.findIndex((name) => date.toLowerCase().includes(name)) + 1;
  if (named) return realDay({ year: numbers[1], month: named, day: first });
  if (third === undefined) return realDay({ month: first, day: second });
  if (first > 31) return realDay({ year: first, month: second, day: third });
  if (first !== second && first <= 12 && second <= 12) return undefined;
  return realDay({ year: third, month: Math.min(first, second), day: Math.max(first, second) });
}

function realDay(day: Day): Day | undefined {
  const date = new Date(Date.UTC(day.year ?? 2000, day.month - 1, day.day));
  return date.getUTCMonth() === day.month - 1 ? day : undefined;
}

/** Epoch milliseconds of a date with its year, and perhaps a time. With no zone it is UTC, on every host. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value !== 'string' || value.length > LONGEST_MOMENT) return undefined;
  const match = MOMENT.exec(value.normalize('NFKC').trim().toLowerCase());
  if (!match) return undefined;
  const [, date = '', hour = 0, minute = 0, second = 0, half, sign, zoneHours = 0, zoneMinutes = 0] = match;
  const day = dayOf(date);
  if (day?.year === undefined) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour);
  const offset = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  return Date.UTC(day.year, day.month - 1, day.day, hours, Number(minute) - offset) + Math.round(Number(second) * 1000);
}
