import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { tempHome } from "../support/home.ts";
import { ENTRY, runBellhop } from "../support/process.ts";

/** A copy of the built command that has run once. */
async function usedCopy() {
  const dist = join(tempHome(), "dist");
  const isNeeded = (path: string) => path === dirname(ENTRY) || /\.js(on)?$/.test(path);
  cpSync(dirname(ENTRY), dist, { recursive: true, filter: isNeeded });
  const help = () => runBellhop({ home: tempHome(), entry: join(dist, "cli.js") }, ["--help"]);
  const first = await help();
  expect(first.stdout).toContain("run the gateway");
  const folder = join(dist, ".cache");
  const caches = readdirSync(folder).map((name) => join(folder, name));
  expect(caches.length).toBeGreaterThan(1);
  return { dist, folder, caches, first, help };
}

it("compiles once, and leaves a good cache as it is", async () => {
  const { caches, first, help } = await usedCopy();
  const inodes = () => caches.map((file) => statSync(file).ino);
  const before = inodes();
  expect(await help()).toEqual(first);
  expect(inodes()).toEqual(before);
});

it.each([
  ["empty", (data: Buffer) => data.subarray(0, 0)],
  ["cut short", (data: Buffer) => data.subarray(0, data.length / 2)],
  ["half zeros", (data: Buffer) => data.fill(0, Math.floor(data.length / 2))],
])("replaces a cache that a power cut has left %s", async (_, damage) => {
  const { caches, first, help } = await usedCopy();
  const damaged = caches.map((file) => damage(readFileSync(file)));
  for (const [at, file] of caches.entries()) writeFileSync(file, damaged[at]!);
  expect(await help()).toEqual(first);
  for (const [at, file] of caches.entries()) expect(readFileSync(file).equals(damaged[at]!)).toBe(false);
});

it("runs the new code after a change that keeps the file's length", async () => {
  const { dist, help } = await usedCopy();
  const main = join(dist, "main.js");
  writeFileSync(main, readFileSync(main, "utf8").replace("run the gateway", "RUN THE GATEWAY"));
  expect((await help()).stdout).toContain("RUN THE GATEWAY");
});

it("runs without a word where no cache can be written", async () => {
  const { folder, first, help } = await usedCopy();
  rmSync(folder, { recursive: true });
  writeFileSync(folder, "");
  expect(await help()).toEqual(first);
});
