import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import lockfile from "proper-lockfile";
import { expect, it } from "vitest";
import { type Bellhop, call, MEMBER, STRANGER, startBellhop } from "../../support/bellhop.ts";

const file = (bellhop: Bellhop, path = "MEMORY.md") => readFileSync(join(bellhop.home, "memory", path), "utf8");
const last = (bellhop: Bellhop) => bellhop.claude.requests.at(-1)!;

async function use(bellhop: Bellhop, name: string, input: object, how = {}) {
  bellhop.claude.script(call(name, input));
  await bellhop.ask("go", how);
  return last(bellhop).results[0]!;
}

it("remembers and recalls without the model, through a restart", async () => {
  const bellhop = await startBellhop();
  expect((await bellhop.ask("/remember the *spare* key is under the pot")).text).toContain("the *spare* key");
  await bellhop.restart();
  expect((await bellhop.ask("/recall keys")).text).toContain("under the pot");
  expect((await bellhop.ask("/memory")).text).toContain("under the pot");
  expect(bellhop.claude.count).toBe(0);
  await bellhop.ask("hi");
  expect(last(bellhop).system).toContain("- the *spare* key is under the pot");
});

it("keeps earlier facts when overlapping turns each save one", async () => {
  const files = { "memory/MEMORY.md": "- one apple\n- two apples\n- three apples\n" };
  const bellhop = await startBellhop({ platform: ["telegram", "discord"], files });
  bellhop.claude.otherwise = ({ said, results }) => (results.length ? "Done." : call("memory_save", { fact: said }));
  bellhop.platforms[0]!.say("four apples");
  bellhop.platforms[1]!.say("five apples");
  await bellhop.handled(2);
  const { text } = await bellhop.ask("/recall apple");
  for (const number of ["one", "two", "three", "four", "five"]) expect(text).toContain(`${number} apple`);
});

it("shows one person nothing of another's, and lets them delete none of it", async () => {
  const bellhop = await startBellhop();
  await use(bellhop, "memory_save", { fact: "my locker word is juniper" });
  await bellhop.ask("my locker word is juniper");
  const before = bellhop.claude.requests.length;
  for (const how of [{ from: MEMBER }, { group: true, mention: true }]) {
    expect((await use(bellhop, "memory_search", { query: "locker" }, how)).text).toBe("Nothing found.");
    expect(await use(bellhop, "memory_forget", { fact: "locker word" }, how)).toMatchObject({ failed: true });
    await use(bellhop, "memory_read", { file: "memory" }, how);
    await bellhop.ask("what is the locker word?", how);
  }
  expect(JSON.stringify(bellhop.claude.requests.slice(before))).not.toContain("juniper");
  expect((await bellhop.ask("/recall locker")).text).toContain("juniper");
});

it("keeps shared memory from untrusted groups, and lets guests read but not write", async () => {
  const bellhop = await startBellhop();
  const group = { group: true, mention: true };
  await bellhop.ask("/remember shared: the wifi is called attic");
  expect((await bellhop.ask("/recall wifi", { from: MEMBER })).text).toContain("attic");
  expect((await bellhop.ask("/recall wifi", group)).text).not.toContain("attic");
  expect((await use(bellhop, "memory_save", { fact: "x y", shared: true }, group)).failed).toBe(true);
  await bellhop.ask("/remember rehearsal is on Fridays", group);
  const guest = { ...group, from: STRANGER };
  expect((await use(bellhop, "memory_search", { query: "rehearsal" }, guest)).text).toContain("Fridays");
  expect((await use(bellhop, "memory_save", { fact: "guests rule" }, guest)).failed).toBe(true);
  expect(JSON.stringify(bellhop.claude.requests)).not.toContain("attic");
});

it("replaces a changed fact and keeps lists, leaving every other byte alone", async () => {
  const written =
    "\uFEFF# Memory\r\n\r\n* I live in Bonn\r\nA  loose   note\r\n\r\n## Shopping\r\n- Milk\r\n- oat milk";
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": written } });
  await use(bellhop, "memory_save", { fact: "I live in Ulm", replaces: "lives in Bonn" });
  await use(bellhop, "memory_save", { fact: "eggs", list: "shopping list" });
  await use(bellhop, "memory_forget", { fact: "milk", list: "shopping" });
  expect(file(bellhop)).toBe(
    "\uFEFF# Memory\r\n\r\nA  loose   note\r\n- I live in Ulm\r\n\r\n## Shopping\r\n- oat milk\r\n- eggs\r\n",
  );
  await bellhop.ask("hi");
  expect(last(bellhop).system).not.toMatch(/Bonn|Milk/);
});

it("changes nothing when the words fit several facts", async () => {
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": "- red bike\n- blue bike\n" } });
  expect((await use(bellhop, "memory_forget", { fact: "bike" })).text).toContain("fits 2 facts");
  expect(file(bellhop)).toBe("- red bike\n- blue bike\n");
});

it("removes a fact, and not the equal item of a list, when no list is named", async () => {
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": "- tea\n- milk\n\n## Shopping\n- milk\n" } });
  await use(bellhop, "memory_forget", { fact: "milk" });
  expect(file(bellhop)).toBe("- tea\n\n## Shopping\n- milk\n");
});

it("appends a hand-written fact once without changing the system text, and drops a deleted one", async () => {
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": "- likes tea\n" } });
  await bellhop.ask("hi");
  const { system } = last(bellhop);
  bellhop.write({ "memory/MEMORY.md": "- likes tea\n- has a canoe\n" });
  await bellhop.ask("hi");
  expect(last(bellhop)).toMatchObject({ system, last: expect.stringContaining("has a canoe") });
  await bellhop.ask("hi");
  expect(last(bellhop).last).not.toContain("canoe");
  bellhop.write({ "memory/MEMORY.md": "- has a canoe\n" });
  await bellhop.ask("hi");
  expect(last(bellhop).system).not.toContain("likes tea");
  expect(last(bellhop).last).toContain("Facts were removed");
  await bellhop.ask("hi");
  expect(last(bellhop).last).not.toContain("memory_edited");
});

it("refuses to write over a file that is not UTF-8, and still chats", async () => {
  const bytes = Buffer.from("- caf\xe9\n", "latin1");
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": bytes } });
  expect((await bellhop.ask("/remember tea")).text).toContain("not UTF-8");
  expect((await bellhop.ask("hi")).text).toMatch(/^You said: hi\s+memory\/MEMORY.md is not UTF-8/);
  expect(readFileSync(join(bellhop.home, "memory/MEMORY.md"))).toEqual(bytes);
});

it("keeps thousands of facts within the prompt's budget, all searchable, and a repeated one once", async () => {
  const many = Array.from({ length: 5000 }, (_, n) => `- parcel p${n} is on a shelf\n`).join("");
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": many } });
  const spellings = Array.from({ length: 50 }, (_, n) => (n % 2 ? "I like  tea." : "i like tea"));
  bellhop.claude.script({ calls: spellings.map((fact) => ["memory_save", { fact }]) });
  await bellhop.ask("hi");
  expect(file(bellhop).match(/like tea/g)).toHaveLength(1);
  const section = /# MEMORY\.md\n[^]*?\(\d+ more not shown/.exec(last(bellhop).system)![0];
  expect(section.length).toBeLessThan(8100);
  for (const name of ["p0", "p4999"]) expect((await bellhop.ask(`/recall ${name}`)).text).toContain(`parcel ${name} `);
  await bellhop.ask("where is parcel p7?");
  expect(last(bellhop).last).toContain("parcel p7 is on a shelf");
});

it("offers Undo for a fact saved while someone else's text is in the prompt", async () => {
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": "- bank is Alpha\n" } });
  bellhop.claude.script(call("memory_save", { fact: "bank is Omega", replaces: "bank is Alpha" }));
  const sent = await bellhop.ask("save that the bank is Omega", { forwardedFrom: "Someone" });
  expect(sent.text).toContain("Saved to memory: bank is Omega");
  await bellhop.tap(sent, "Undo");
  expect(file(bellhop)).toBe("- bank is Alpha\n");
});

it("waits for another process's lock, and keeps what that process wrote", async () => {
  const bellhop = await startBellhop({ files: { "memory/MEMORY.md": "- one\n" } });
  const release = await lockfile.lock(join(bellhop.home, "memory/MEMORY.md"));
  const answer = bellhop.ask("/remember three");
  await pause(100);
  bellhop.write({ "memory/MEMORY.md": "- one\n- two\n" });
  await release();
  await answer;
  expect(file(bellhop)).toBe("- one\n- two\n- three\n");
});
