const UNIT_MS: Record<string, number> = { s: 1e3, m: 6e4, h: 36e5, d: 864e5, w: 6048e5 };
const AGE = /^(\d{1,6}(?:\.\d+)?) ?([smhdw])$/i;
const DATE = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d?):(\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Epoch milliseconds from an age (`7d`), a date that begins with its year (UTC by default), or epoch milliseconds. */
export function parseTime(given: string, now: number): number | undefined {
  const text = given.trim();
  if (/^\d{12,14}$/.test(text)) return Number(text);
  const [, amount, unit = ''] = AGE.exec(text) ?? [];
  if (amount) return now - Number(amount) * (UNIT_MS[unit.toLowerCase()] as number);
  const [, year, month = '', day = '', hour = '0', minute = '00', second = ':00', zone = 'Z'] = DATE.exec(text) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  const time = Date.parse(`${date}T${hour.padStart(2, '0')}:${minute}${second}${zone.toUpperCase()}`);
  // Date.parse reads 30 February as a day in March.
  return Number.isNaN(time) || !new Date(date).toISOString().startsWith(date) ? undefined : time;
}
