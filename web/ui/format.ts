const NONE = '–';
const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const cents = new Intl.NumberFormat('en', { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const small = new Intl.NumberFormat('en', { minimumSignificantDigits: 2, maximumSignificantDigits: 3 });
const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
const day = { month: 'short', day: 'numeric' } as const;
const TIMES = {
  second: new Intl.DateTimeFormat('en', { ...clock, second: '2-digit' }),
  minute: new Intl.DateTimeFormat('en', clock),
  hour: new Intl.DateTimeFormat('en', { ...day, ...clock }),
  day: new Intl.DateTimeFormat('en', day),
  full: new Intl.DateTimeFormat('en', { ...day, ...clock, second: '2-digit' }),
};

export function number(value: number): string {
  return whole.format(value);
}

export function compact(value: number): string {
  return value < 10_000 ? whole.format(value) : short.format(value);
}

/** One call can cost a fraction of a cent. */
export function dollars(value: number): string {
  return `$${value >= 1 || value === 0 ? cents.format(value) : small.format(value)}`;
}

export function plural(value: number, noun: string, nouns = `${noun}s`): string {
  return `${number(value)} ${value === 1 ? noun : nouns}`;
}

/** Rounding never turns "some" into none or "most" into all. */
export function percent(part: number, total = 1): string {
  if (total === 0) return NONE;
  const value = (100 * part) / total;
  if (value > 0 && value < 0.1) return '<0.1%';
  if (value > 99.9 && value < 100) return '>99.9%';
  return `${Number(value.toFixed(1))}%`;
}

export function duration(ms: number | null | undefined): string {
  if (ms === null || ms === undefined) return NONE;
  if (ms > 0 && ms < 0.9995) return `${Math.ceil(ms * 1000)} µs`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${digits.format(ms / 1000)} s` : `${digits.format(ms / 60_000)} min`;
}

/** In the viewer's time zone. A sender's clock can hold anything. */
export function time(epochMs: number, grain: keyof typeof TIMES = 'full'): string {
  return Number.isNaN(new Date(epochMs).getTime()) ? NONE : TIMES[grain].format(epochMs);
}

/** The first `length` characters of a text, and an ellipsis when it has more. */
export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
