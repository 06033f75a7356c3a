import { createRequire } from 'node:module';
import type { ModelPrice } from '@pydantic/genai-prices';
import { groupBy, type ModelUse, type Trace, type Usage } from '../../trace/index.js';
import type { Price } from '../files/schema.js';

const HOUR_MS = 3_600_000;
const MOST_LOOKUPS = 5000;

// The table takes longer to load than a small file takes to grade, and a look-up longer than a trace.
let table: typeof import('@pydantic/genai-prices') | undefined;
const lookups = new Map<string, ModelPrice | undefined>();

/** Bedrock's ids are `[region.]maker.model`. */
const BEDROCK_ID = /(?:^|[./])(?:anthropic|amazon|meta|mistral|cohere|ai21|deepseek|openai|qwen)\.[a-z]/;

/** Behind a gateway the provider is the protocol's, or is not given. The model's name may then tell whose it is. */
function otherName(model: string): [name: string, provider: string | undefined] {
  const [, maker, bare = model] = /^([^/:]+)[/:](.+)$/.exec(model) ?? [];
  if (BEDROCK_ID.test(model)) return [model.slice(model.lastIndexOf('/') + 1), 'aws'];
  // Google's APIs name a model by a path.
  const resource = /(?:^|\/)models\/([^/]+)$/.exec(model)?.[1];
  return resource === undefined ? [bare, maker] : [resource, undefined];
}

/** The built-in price at the time of a trace; today's, when the trace has no clock. */
function listedPrice({ model, provider }: Usage, start: number): ModelPrice | undefined {
  // Some prices depend on the time of day, and change on the half hour.
  const time = Math.floor((start || Date.now()) / (HOUR_MS / 2)) * (HOUR_MS / 2);
  const key = `${time} ${provider} ${model}`;
  if (!lookups.has(key)) {
    if (lookups.size >= MOST_LOOKUPS) lookups.clear();
    table ??= createRequire(import.meta.url)('@pydantic/genai-prices') as NonNullable<typeof table>;
    const timestamp = new Date(time);
    const [name, maker] = otherName(model);
    const found =
      table.calcPrice({}, model, { providerId: provider, timestamp }) ??
      table.calcPrice({}, name, { providerId: maker, timestamp });
    lookups.set(key, found?.model_price);
  }
  return lookups.get(key);
}

function costAt(price: ModelPrice, usage: Usage): number | undefined {
  const { calls, input = 0, cached = 0, cacheWritten = 0, output = 0 } = usage;
  if (cached + cacheWritten > input) return undefined;
  const rate = (given: ModelPrice[string]): number | undefined =>
    typeof given === 'object'
      ? (given.tiers.findLast(({ start }) => input / calls > start)?.price ?? given.base)
      : given;
  const inputRate = rate(price.input_mtok) ?? 0;
  const tokenCost =
    (input - cached - cacheWritten) * inputRate +
    cached * (rate(price.cache_read_mtok) ?? inputRate) +
    cacheWritten * (rate(price.cache_write_mtok) ?? inputRate) +
    output * (rate(price.output_mtok) ?? 0);
  return tokenCost / 1e6 + (calls * (rate(price.requests_kcount) ?? 0)) / 1e3;
}

/** A price that the user gave comes first, then a cost that was recorded, then the built-in table. */
function costOf(usage: Usage, own: Price | undefined, start: number): number | undefined {
  if (usage.input === undefined || usage.output === undefined) return usage.cost;
  if (own) {
    const { input, output, cached, cache_write } = own;
    const price = { input_mtok: input, output_mtok: output, cache_read_mtok: cached, cache_write_mtok: cache_write };
    return costAt(price, usage);
  }
  // A call that the provider refused used nothing, whatever its model.
  if (usage.cost !== undefined || usage.input + usage.output === 0) return usage.cost ?? 0;
  const listed = listedPrice(usage, start);
  return listed && costAt(listed, usage);
}

/** A trace's `models` and `cost`, from its `usage`. */
export function priceUsage(
  { usage = [], start }: Trace,
  priceOf: (model: string) => Price | undefined,
): Pick<Trace, 'models' | 'cost'> {
  const models: ModelUse[] = [];
  for (const calls of groupBy(usage, ({ model, provider }) => `${provider} ${model}`).values()) {
    const { model, provider } = calls[0] as Usage;
    const use: ModelUse = {
      model,
      ...(provider !== undefined && { provider }),
      calls: sum(calls, (c) => c.calls) ?? 0,
    };
    const totals = {
      input: sum(calls, (call) => call.input),
      cached: calls.some((call) => call.cached !== undefined) ? sum(calls, (call) => call.cached ?? 0) : undefined,
      output: sum(calls, (call) => call.output),
      cost: sum(calls, (call) => costOf(call, priceOf(model), start)),
    };
    for (const key of ['input', 'cached', 'output', 'cost'] as const)
      if (totals[key] !== undefined) use[key] = totals[key];
    models.push(use);
  }
  return { models, cost: models.length > 0 ? sum(models, ({ cost }) => cost) : undefined };
}

/** Unknown when any term is. It is rounded so that 0.1 and 0.2 do not exceed a budget of 0.3. */
function sum<T>(items: readonly T[], termOf: (item: T) => number | undefined): number | undefined {
  let total = 0;
  for (const item of items) {
    const term = termOf(item);
    if (term === undefined) return undefined;
    total += term;
  }
  return Number.isInteger(total) ? total : Math.round(total * 1e10) / 1e10;
}
