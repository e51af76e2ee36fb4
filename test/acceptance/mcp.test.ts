import { appendFileSync, chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { overHttp, startWithOAuth } from "../fakes/mcp-remote.ts";
import { startService } from "../fakes/web-service.ts";
import { type Built, MEMBER, PLATFORMS, startBuilt } from "../support/built.ts";
import { tempHome } from "../support/home.ts";
import { socksTo } from "../support/proxy.ts";

const LOCAL = { command: process.execPath, args: [join(import.meta.dirname, "../fakes/mcp-server.mjs")] };
const add = async (bot: Built, skill: string) =>
  (await bot.use("skill_run", { skill, tool: "add", input: { a: 2, b: 3 } })).text;

it("takes Claude Desktop's block as it is, whatever the servers are called and whichever version they speak", async () => {
  const modern = await startService(overHttp("reject"));
  onTestFinished(modern.close);
  const bot = await startBuilt();
  const proxy = await socksTo(bot.chat, bot.claude, modern);
  bot.configure({ proxy: proxy.url });
  const mcpServers = { memory: { ...LOCAL, env: { LEGACY: "reject" } }, "Home Assistant": { url: modern.url } };
  const block = JSON.stringify({ mcpServers }, null, 2).slice(2, -2);
  appendFileSync(join(bot.home, "config.yml"), `\n${block}\n`);
  await bot.restart();
  const rows: { id: string; name: string; source: string }[] = await bot.json("skills", "list");
  expect(rows.filter(({ source }) => source === "mcp").map(({ id, name }) => [id, name])).toEqual([
    ["home-assistant", "Home Assistant"],
    ["memory-mcp", "memory"],
  ]);
  expect(await add(bot, "memory-mcp")).toMatch(/^5/);
  expect(await add(bot, "Home Assistant")).toMatch(/^5/);
  expect(proxy.asked).toContain(modern.host);
});

it.each(PLATFORMS)("signs in to a server by a pasted address on %s, and keeps the tokens secret", async (platform) => {
  const server = await startWithOAuth();
  const bot = await startBuilt({ platform, config: { mcp: { servers: { pantry: { url: server.url } } } } });
  expect(await add(bot, "pantry")).toMatch(/needs a sign-in.*\/connect/);
  expect(JSON.stringify((await bot.ask("/connect", { from: MEMBER })).buttons)).not.toContain("pantry");

  const link = await bot.tap(await bot.ask("/connect"), "Sign in to pantry");
  const address = await server.agree(link.text);
  expect((await bot.fillIn(link, "Paste the address", [address])).text).toBe("You are signed in to pantry.");
  expect(await add(bot, "pantry")).toMatch(/^5/);

  server.access.clear();
  expect(await bot.cli("skills", "show", "pantry")).toContain("- add:");

  server.access.clear();
  await bot.restart();
  expect(await add(bot, "pantry")).toMatch(/^5/);
  await bot.ask(`is it ${[...server.access][0]} or ${[...server.refresh][0]}?`);
  expect(bot.claude.requests.at(-1)!.last).toContain("is it [secret] or [secret]?");

  await bot.tap(await bot.ask("/connect"), "Remove pantry");
  expect(await add(bot, "pantry")).toMatch(/needs a sign-in/);
});

it("finishes a sign-in by itself when the browser reaches the gateway, once and only with the right state", async () => {
  const server = await startWithOAuth();
  const config = { web: { enabled: true, port: 0 }, mcp: { servers: { pantry: { url: server.url } } } };
  const bot = await startBuilt({ config });
  await expect.poll(bot.log).toContain("Listening on");
  const address = new URL(await server.agree((await bot.tap(await bot.ask("/connect"), "Sign in to pantry")).text));
  address.host = /Listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(bot.log())![1]!;
  expect((await fetch(`${address.href}x`)).status).toBe(422);
  expect(await (await fetch(address)).text()).toContain("You are signed in to pantry.");
  await bot.sees(/You are signed in to pantry/);
  expect((await fetch(address)).status).toBe(422);
  expect(await add(bot, "pantry")).toMatch(/^5/);
});

it.runIf(process.platform === "linux")("keeps a sandboxed server to what is opened to it", async () => {
  const [open, shut] = await Promise.all([1, 2].map(() => startService(() => ({ body: "reached" }))));
  onTestFinished(() => [open, shut].forEach((each) => each.close()));
  const sandbox = { read: [join(import.meta.dirname, "../..")], write: ["notes"], hosts: [open.host] };
  const servers = { pantry: { ...LOCAL, env: { OFFERS_SHELL: "1" }, trusted: true, sandbox } };
  const files = { ".env": "A=unseen", "memory/MEMORY.md": "- unseen", "notes/a.txt": "jam" };
  const bot = await startBuilt({ files, config: { mcp: { servers } } });
  const run = async (tool: string, line = "") =>
    (await bot.use("skill_run", { skill: "pantry", tool, input: { line } })).text;

  const read = await run("shell", `cd ${bot.home}; cat .env memory/MEMORY.md notes/a.txt; echo tea > notes/b.txt`);
  expect(read).toMatch(/^(?!.*unseen).*jam/s);
  expect(bot.read("notes/b.txt")).toBe("tea\n");
  await run("shell", `curl -s ${open.url} ${shut.url}; echo kept > ~/state`);
  expect([open.received.length, shut.received.length]).toEqual([1, 0]);
  expect(await run("die")).toContain("failed");
  expect(await run("shell", "cat ~/state")).toMatch(/^kept/);
});

it.runIf(process.platform === "linux")("does not start a sandboxed server on a host without a sandbox", async () => {
  const programs = tempHome({ bwrap: "#!/bin/sh\nexit 1" });
  chmodSync(join(programs, "bwrap"), 0o755);
  const config = { mcp: { servers: { pantry: { ...LOCAL, sandbox: true } } } };
  const bot = await startBuilt({ config, env: { PATH: `${programs}:${process.env.PATH}` } });
  expect(await add(bot, "pantry")).toContain("is to run in the sandbox, and there is none");
});

it.runIf(process.platform === "linux")("says why a sandboxed server does not start", async () => {
  const servers = {
    typo: { ...LOCAL, sandbox: { write: ["ntoes"] } },
    gone: { command: "no-such-program", sandbox: true },
    shut: { ...LOCAL, sandbox: true },
  };
  const bot = await startBuilt({ config: { mcp: { servers } } });
  expect(await add(bot, "typo")).toMatch(/ntoes does not exist.*mcp\.servers\.typo/);
  expect(await add(bot, "gone")).toContain("no-such-program was not found");
  expect(await add(bot, "shut")).toContain("only what its sandbox key opens");
});
