import { expect, it } from "vitest";
import { costOf } from "../../src/access/prices.ts";
import { NO_USAGE } from "../../src/model/model.ts";

it.each([
  ["claude-opus-5", 5, 25, 0.5],
  ["claude-opus-5-5", 4, 20, 0.2],
  ["claude-opus-4-8", 5, 25, 0.5],
  ["claude-opus-4-1-20250805", 15, 75, 1.5],
  ["claude-fable-5", 10, 50, 1],
  ["claude-fable-5-1", 10, 50, 0.25],
  ["claude-mythos-5-1", 10, 50, 0.25],
  ["claude-fable-5-2", 8, 40, 0.2],
  ["claude-mythos-5-2", 8, 40, 0.2],
  ["claude-mythos-5", 10, 50, 1],
  ["claude-opus-4-20250514", 15, 75, 1.5],
  ["claude-opus-4-5-20251101", 5, 25, 0.5],
  ["claude-sonnet-5-5", 2, 10, 0.1],
  ["claude-sonnet-5", 2, 10, 0.2],
  ["claude-haiku-5-5", 0.1, 0.5, 0.01],
  ["claude-3-5-haiku-20241022", 0.8, 4, 0.08],
  ["claude-sonnet-4-6", 3, 15, 0.3],
  ["work/claude-haiku-4-5", 1, 5, 0.1],
])("prices %s at $%d in, $%d out and $%d from the cache", (model, ...prices) => {
  const costs = ["input", "output", "cacheRead"].map(
    (kind) => costOf({ model, usage: { ...NO_USAGE, [kind]: 1000 } }, {}) / 1000,
  );
  expect(costs).toEqual(prices);
});

it("takes the cost that a server states", () => {
  expect(costOf({ model: "router/any", usage: NO_USAGE, dollars: 0.002 }, {})).toBe(2000);
});
