import type { Config } from "../core/settings.ts";
import { CACHE_PRICES, promptTokens, type Use } from "../model/model.ts";

type Prices = Config["prices"];

/** Dollars per million tokens, by how a model's name begins. A cache read costs a tenth of the input unless stated. */
const LIST_PRICES: Prices = {
  "claude-haiku-5": { input: 0.1, output: 0.5 },
  "claude-haiku": { input: 1, output: 5 },
  "claude-3-5-haiku": { input: 0.8, output: 4 },
  "claude-sonnet-5-6": { input: 2, output: 10 },
  "claude-sonnet-5-5": { input: 2, output: 10, cache_read: 0.1 },
  "claude-sonnet-5": { input: 2, output: 10 },
  "claude-sonnet": { input: 3, output: 15 },
  "claude-opus-5-6": { input: 4, output: 20, cache_read: 0.2 },
  "claude-opus-5-5": { input: 4, output: 20, cache_read: 0.2 },
  "claude-opus-4-1": { input: 15, output: 75 },
  "claude-opus-4-0": { input: 15, output: 75 },
  "claude-opus-4-2025": { input: 15, output: 75 },
  "claude-opus": { input: 5, output: 25 },
  "claude-fable-5-2": { input: 8, output: 40, cache_read: 0.2 },
  "claude-fable-5-1": { input: 10, output: 50, cache_read: 0.25 },
  "claude-fable": { input: 10, output: 50 },
  "claude-mythos-5-2": { input: 8, output: 40, cache_read: 0.2 },
  "claude-mythos-5-1": { input: 10, output: 50, cache_read: 0.25 },
  "claude-mythos": { input: 10, output: 50 },
};

// An unknown model must still run into a budget.
const UNKNOWN: Prices[string] = { input: 3, output: 15 };
const HAIKU_LONG_PROMPT = 100_000;
const SEARCH_COST = 10_000;

/** In millionths of a dollar. The config's price comes first, then the server's own figure, then the list. */
export function costOf({ model, usage, dollars }: Use, configured: Prices): number {
  const bare = model.slice(model.lastIndexOf("/") + 1);
  const find = (prices: Prices, name: string) =>
    Object.entries(prices)
      .filter(([start]) => name.startsWith(start))
      .sort(([a], [b]) => b.length - a.length)[0]?.[1];
  const own = find(configured, model) ?? find(configured, bare);
  if (!own && dollars !== undefined) return Math.round(dollars * 1e6);
  const price = own ?? find(LIST_PRICES, bare) ?? UNKNOWN;
  const surcharge = !own && bare.startsWith("claude-haiku-5") && promptTokens(usage) > HAIKU_LONG_PROMPT ? 5 : 1;
  const { cacheWriteHour = 0 } = usage;
  const tokens =
    usage.input * price.input +
    usage.output * price.output +
    usage.cacheRead * (price.cache_read ?? price.input * CACHE_PRICES.read) +
    (usage.cacheWrite - cacheWriteHour) * (price.cache_write ?? price.input * CACHE_PRICES["5m"]) +
    cacheWriteHour * price.input * CACHE_PRICES["1h"];
  return Math.round(tokens * surcharge) + usage.searches * SEARCH_COST;
}

export function dollars(millionths: number): string {
  return `$${(millionths / 1e6).toFixed(millionths > 0 && millionths < 10_000 ? 4 : 2)}`;
}
