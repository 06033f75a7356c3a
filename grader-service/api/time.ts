const UNIT_MS: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
// A capital M is refused: it could mean months.
const AGE = /^(\d{1,6}(?:\.\d+)?) ?([smhdwSHDW])$/;
const DATE = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d?):(\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Milliseconds, from a number and one of s, m, h, d and w. */
export function parseAge(text: string): number | undefined {
  const [, amount, unit = ''] = AGE.exec(text) ?? [];
  return amount ? Number(amount) * (UNIT_MS[unit.toLowerCase()] as number) : undefined;
}

/** Epoch milliseconds from an age (`7d`), a date that begins with its year (UTC by default), or epoch milliseconds. */
export function parseTime(given: string, now: number): number | undefined {
  const text = given.trim();
  if (/^\d{12,14}$/.test(text)) return Number(text);
  const age = parseAge(text);
  if (age !== undefined) return now - age;
  const [, year, month = '', day = '', hour = '0', minute = '00', second = ':00', zone = 'Z'] = DATE.exec(text) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  const time = Date.parse(`${date}T${hour.padStart(2, '0')}:${minute}${second}${zone.toUpperCase()}`);
  // Date.parse reads 30 February as a day in March.
  return Number.isNaN(time) || !new Date(date).toISOString().startsWith(date) ? undefined : time;
}
