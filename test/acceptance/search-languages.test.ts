import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MEMBER, OWNER, startBuilt } from "../support/built.ts";

const SOUGHT = {
  Lodz: "Babcia mieszka w mieście Łódź",
  Schubladen: "Der Pass liegt in der Schublade",
  Reifen: "Die Winterreifen stehen im Keller",
  מפתח: "המפתח אצל השכנה",
  hotels: "On dort à l'hôtel du Parc",
  подарки: "Подарок лежит на шкафу",
  سيارات: "المفتاح في السيارة",
};

it("recalls messages and facts by another form of a word, each person their own", async () => {
  const bot = await startBuilt();
  for (const text of Object.values(SOUGHT)) {
    bot.claude.script("Ok.");
    await bot.ask(text);
    await bot.ask(`/remember ${text} 2`, { from: MEMBER });
  }
  for (const [query, text] of Object.entries(SOUGHT)) {
    expect((await bot.ask(`/recall ${query}`)).text.split("\n")).toEqual([expect.stringMatching(`: ${text}$`)]);
    expect((await bot.ask(`/recall ${query}`, { from: MEMBER })).text).toContain(`${text} 2`);
  }
});

it("forgets a word in its other forms", async () => {
  const bot = await startBuilt();
  await bot.ask(SOUGHT.Schubladen);
  await bot.tap(await bot.ask("/forget Schubladen"), "Forget");
  expect((await bot.ask("/recall Schublade")).text).toBe("I found nothing about that.");
});

it("adds word forms to the index of the first release", async () => {
  const fixture = join(import.meta.dirname, "../fixtures/first-release");
  // At the time that the home was written, none of its reminders is due.
  const clockShiftMs = JSON.parse(readFileSync(join(fixture, "seen.json"), "utf8")).at - Date.now();
  const bot = await startBuilt({ database: "sqlite", config: { owner: [`telegram:${OWNER}`] }, clockShiftMs });
  await bot.stop();
  execFileSync("rm", ["-rf", "data", "memory", "workspace"], { cwd: bot.home });
  execFileSync("tar", ["xzf", join(fixture, "home.tar.gz")], { cwd: bot.home });
  bot.configure();
  await bot.start();
  // "mooring" is found as the last part of a compound only through the forms.
  const found = async (query: string) => JSON.stringify(await bot.json("memory", "search", query));
  expect(await found("mooring")).toContain("number twelve");
  await expect.poll(() => found("Liegeplatzmooring"), { timeout: 10_000 }).toContain("number twelve");
});
