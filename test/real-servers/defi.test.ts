import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startBuilt } from "../support/built.ts";
import { deployUniswap } from "./packages/uniswap.mjs";
import { PACKAGES, startServer } from "./start.ts";

const SKILL = "workspace/skills/arb-trade";
const EXAMPLE = join(import.meta.dirname, "../../examples/defi", SKILL);
const ANVIL = join(PACKAGES, `@foundry-rs/anvil-${process.platform}-${process.arch.replace("x64", "amd64")}/bin/anvil`);

it("quotes and swaps on Uniswap's contracts, and only within what the owner has approved", async () => {
  const url = await startServer(
    ANVIL,
    ["--host", "127.0.0.1", "--port", "0", "--chain-id", "42161"],
    /Listening on 127\.0\.0\.1:(\d+)\n/,
  );
  const chain = await deployUniswap(url);
  const bot = await startBuilt({
    files: { ".env": `ARB_RPC_URL=${url}\nARB_PRIVATE_KEY=${chain.key}\n` },
    config: { skills: { access: { "arb-trade": { hosts: [new URL(url).host], read: [PACKAGES] } } } },
  });
  const manifest = (folder: string) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const { viem } = manifest(EXAMPLE).dependencies;
  expect(manifest(join(PACKAGES, "viem")).version).toBe(viem);
  // The viem that is installed here takes the place of "skills setup", which would fetch the same again.
  bot.write({
    "data/packages/arb-trade/npm/package.json": "{}",
    "data/packages/arb-trade/installed.json": JSON.stringify({ packages: [`npm viem@${viem}`], programs: [] }),
  });
  symlinkSync(PACKAGES, join(bot.home, "data/packages/arb-trade/npm/node_modules"));
  cpSync(EXAMPLE, join(bot.home, SKILL), { recursive: true });

  const run = (input: object) => bot.use("skill_run", { skill: "arb-trade", tool: "arb-trade", input });
  const resultOf = async (input: object) => JSON.parse((await run(input)).text!.split("\n")[0]!);
  const ask = async (input: object) => (await run({ action: "swap", ...input })).reply;
  const allow = async (question: Awaited<ReturnType<typeof ask>>) => {
    const before = bot.claude.requests.length;
    await bot.tap(question, "Allow");
    await expect.poll(() => bot.claude.requests.length).toBeGreaterThan(before);
    await expect.poll(() => bot.chat.sent.at(-1)!.text).toBe("Done.");
    return bot.claude.requests.at(-1)!.last;
  };
  expect((await resultOf({ action: "balances", tokens: ["eth", "USDC"] })).balances).toEqual(["10 ETH", "5000 USDC"]);

  // The deep pool is x·y = k with 1,000 ETH and 2,000,000 USDC, and keeps 0.3% of what comes in.
  const large = await resultOf({ action: "quote", sell: "ETH", buy: "USDC", amount: "20" });
  const bought = (2_000_000 * 19.94) / 1019.94;
  expect(Number.parseFloat(large.buy)).toBeCloseTo(bought, 3);
  expect(Number.parseFloat(large.buy_at_least)).toBeCloseTo(bought * 0.995, 3);
  expect(large).toMatchObject({ fee_tier: 3000, slippage_bps: 50, price_impact_bps: 196, warning: expect.any(String) });
  expect((await resultOf({ action: "quote", sell: "ETH", buy: "USDC", amount: 1e-7 })).sell).toBe("0.0000001 ETH");
  expect((await run({ action: "swap", sell: "ETH", buy: "USDC", amount: "1", fee: 10_000 })).text).toContain(
    "can fill",
  );

  const question = await ask({ sell: "USDC", buy: "ETH", amount: "1000" });
  expect(question.text).toMatch(/buy: 0\.49825\d* ETH\nbuy at least: 0\.49576\d* ETH\n.*impact bps: 5\nvalid until/s);
  expect((await chain.wallet()).transactions).toBe(0);
  expect(await allow(question)).toMatch(/"swapped","sold":"1000 USDC","bought":"0\.49825/);
  expect(await chain.wallet()).toEqual({ ether: expect.closeTo(10.498, 2), usdc: 4000, allowance: 0, transactions: 2 });

  expect(await allow(await ask({ sell: "ETH", buy: "USDC", amount: 500, amount_of: "buy" }))).toContain(
    '"bought":"500 USDC"',
  );
  const after = await chain.wallet();
  expect(after).toMatchObject({ ether: expect.closeTo(10.247, 2), usdc: 4500 });

  const overtaken = await ask({ sell: "ETH", buy: "USDC", amount: "1" });
  await chain.sell("10");
  expect(await allow(overtaken)).toContain("The price has moved past the approved limit");
  const late = await ask({ sell: "ETH", buy: "USDC", amount: "1", fee: 500 });
  expect(late.text).toContain("warning: High price impact");
  await chain.pass(700);
  expect(await allow(late)).toContain("The approved quote has run out");
  expect(await chain.wallet()).toEqual(after);
}, 120_000);
