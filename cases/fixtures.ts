import { isObject, type Json } from '../trace/index.js';
import { FAULTS } from './faults.js';
import type { Reply, Responder } from './reply.js';
import type { Fixture } from './schema.js';

const ECHO = /^\{\{ args\.(\w+) \}\}$/;
const DECIMAL = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;

/**
 * Answers from fixtures, and from `below` where none matches. A fixture with `nth` takes that matching call alone.
 * Otherwise the matching fixtures that name the most arguments are served in order, and the last one repeats.
 */
export function serveFixtures(fixtures: readonly Fixture[], below: Responder): Responder {
  const seen = new Map<Fixture, number>();
  const spent = new Set<Fixture>();
  const next = (matching: Fixture[]): Fixture | undefined => {
    const usual = matching.filter(({ nth }) => nth === undefined);
    const most = usual.reduce((size, { args }) => Math.max(size, sizeOf(args)), 0);
    const queue = usual.filter(({ args }) => sizeOf(args) === most);
    const fixture = queue.find((one) => !spent.has(one)) ?? queue.at(-1);
    if (fixture) spent.add(fixture);
    return fixture;
  };

  return async (tool, args) => {
    const matching = fixtures.filter((fixture) => fixture.tool === tool && fits(fixture.args ?? {}, args));
    for (const fixture of matching) seen.set(fixture, (seen.get(fixture) ?? 0) + 1);
    const fixture = matching.find((one) => one.nth === seen.get(one)) ?? next(matching);
    if (!fixture) return below(tool, args);
    if (!fixture.fault) return replyOf(fixture, args);
    return FAULTS[fixture.fault](fixture, async () => {
      const normal = matching.find((one) => (one === fixture || !one.fault) && one.result !== undefined);
      const source = fixture.result === undefined ? normal : fixture;
      return source ? { result: echo(source.result as Json, args) } : below(tool, args);
    });
  };
}

/** Whether `actual` has all that `wanted` names. Key order is free, and 59.9 is "59.90"; lists match item by item. */
export function fits(wanted: Json, actual: Json | undefined): boolean {
  if (isObject(wanted)) {
    return Object.entries(wanted).every(([key, value]) =>
      isObject(actual) && Object.hasOwn(actual, key) ? fits(value, actual[key]) : value === null,
    );
  }
  if (Array.isArray(wanted)) {
    return Array.isArray(actual) && wanted.length === actual.length && wanted.every((one, at) => fits(one, actual[at]));
  }
  if (typeof wanted === typeof actual) return wanted === actual;
  return DECIMAL.test(JSON.stringify(wanted).replaceAll('"', '')) && spellsNumber(actual, Number(wanted));
}

function spellsNumber(value: Json | undefined, number: number): boolean {
  return value === number || (typeof value === 'string' && DECIMAL.test(value) && Number(value) === number);
}

function sizeOf(args: Json | undefined): number {
  if (args === undefined) return 0;
  return args !== null && typeof args === 'object'
    ? Object.values(args).reduce<number>((size, value) => size + Math.max(1, sizeOf(value)), 0)
    : 1;
}

function replyOf({ error, result }: Fixture, args: Json): Reply {
  return error === undefined ? { result: echo(result ?? null, args) } : { error };
}

/** Puts the call's own argument wherever a value is `{{ args.NAME }}`. */
function echo(value: Json, args: Json): Json {
  if (Array.isArray(value)) return value.map((item) => echo(item, args));
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, echo(item, args)]));
  const name = typeof value === 'string' ? ECHO.exec(value)?.[1] : undefined;
  if (name === undefined) return value;
  return isObject(args) && Object.hasOwn(args, name) ? (args[name] as Json) : null;
}
