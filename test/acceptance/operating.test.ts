import { chmodSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { MEMBER, OWNER, PLATFORMS, startBuilt } from "../support/built.ts";
import { defectsIn } from "../support/defects.ts";
import { tempHome } from "../support/home.ts";
import { ENTRY, INHERITED, OWN_COMMAND, runBellhop, spawnBellhop } from "../support/process.ts";
import { inTerminal } from "../support/terminal.ts";
import { askOn, makeWorld } from "../support/world.ts";

it("is set up by answering questions, and then replies", async () => {
  const world = await makeWorld({ platform: PLATFORMS });
  const [telegram, discord] = world.platforms;
  const withoutToken = { token: undefined };
  world.configure({
    owner: undefined,
    model: { api_key: undefined },
    channels: { telegram: withoutToken, discord: withoutToken },
  });
  const terminal = inTerminal(world, ["setup"]);
  const answers = {
    "Where does the model run?": "",
    "API key": world.claude.key,
    "Which model?": "",
    "Telegram bot token": telegram.token,
    "Discord bot token": discord.token,
    "Your time zone": "Lisbon",
    "Start Bellhop now?": "",
  };
  for (const [question, answer] of Object.entries(answers)) {
    await terminal.shows(question);
    terminal.type(`${answer}\r`);
  }
  const [, code] = /\?start=(\w+)/.exec(terminal.screen())!;
  expect((await askOn(telegram, `/start ${code}`)).text).toContain("now the owner");
  expect((await askOn(telegram, "hi")).text).toBe("You said: hi");
  terminal.type("\x03");
  expect(await terminal.exited).toBe(0);
});

it.each(["start", "chat"])("chats in a terminal through `%s`, with no bot token", async (command) => {
  const world = await makeWorld({ config: { channels: undefined } });
  const terminal = inTerminal(world, [command]);
  await terminal.shows("/exit ends");
  terminal.type("remind me in 1 min to stretch\r");
  await terminal.shows("Reminder 1 set");
  terminal.type("hello\r");
  await terminal.shows("You said: hello");
  terminal.type("/exit\r");
  expect(await terminal.exited).toBe(0);
});

it("says how it is doing, and what became of a message", async () => {
  const bot = await startBuilt({ platform: PLATFORMS });
  await bot.ask("hi");
  await expect
    .poll(() => bot.json("status"))
    .toMatchObject({ running: true, channels: { discord: { state: "connected" } } });
  expect((await bot.json("why")).events).toMatchObject([{ state: "done", delivery: "delivered" }]);
  expect((await bot.json("doctor")).filter(({ level }) => level === "fail")).toEqual([]);
  expect(JSON.parse(await bot.cli("schema")).properties).toHaveProperty("timezone");
});

it("suggests only commands that work as they are printed, on the same home", async () => {
  const home = tempHome();
  const tides = tempHome({ "SKILL.md": "---\ndescription: Tides\nrequires: { env: [TIDE_KEY] }\n---\nAsk." });
  const file = join(tempHome(), "backup.tgz");
  const commands = [
    ["start"],
    ["status"],
    ["why"],
    ["web"],
    ["chat"],
    ["reminders", "list"],
    ["reminders", "remove", "9"],
    ["skills", "new", "charts"],
    ["skills", "install", tides, "--name", "tides", "--yes"],
    ["skills", "setup", "tides", "--yes"],
    ["restore", file, "--force"],
  ];
  for (const command of commands) {
    if (command[0] === "restore") await runBellhop({ home }, ["backup", file]);
    const { stdout, stderr } = await runBellhop({ home }, command);
    const suggested = `${stdout}${stderr}`.match(/(npx )?bellhop [a-z].*?( --home [^\s"]+|$)/gm);
    expect(suggested, command.join(" ")).not.toBeNull();
    for (const each of suggested!) expect(each).toMatch(new RegExp(`^${OWN_COMMAND} .* --home ${home}$`));
  }
});

it("names a mistake in the config with its line and remedy", async () => {
  const result = await runBellhop({ home: tempHome({ "config.yml": "\ntimezon: Europe/Berlin" }) }, ["start"]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringMatching(/config\.yml:2.*Did you mean "timezone"/) });
});

it("logs a programming error with its stack, and without the secret in it", async () => {
  const broken = "console.log=()=>{throw(TypeError(process.env.ANTHROPIC_API_KEY))}";
  const env = { ANTHROPIC_API_KEY: "sk-marker-0001", NODE_OPTIONS: `--import data:text/javascript,${broken}` };
  const running = spawnBellhop({ home: tempHome(), env }, ["status"]);
  expect(await running.exited).toBe(1);
  expect(JSON.parse(running.stderr)).toMatchObject({
    level: 50,
    err: { message: "[secret]", stack: expect.stringMatching(/^TypeError: \[secret\]\n +at /) },
  });
  expect(defectsIn(running.stderr)).toHaveLength(1);
  running.stderr = "";
});

it("asks and sends from a script, with or without a gateway", async () => {
  const bot = await startBuilt();
  expect((await bot.run(["ask", "Sum this up"], "three commits")).stdout).toBe("You said: Sum this up\n");
  expect(bot.claude.requests[0].last).toContain("three commits");
  await bot.cli("send", "--markdown", "**Dinner** is ready");
  await bot.stop();
  await bot.cli("send", "--to", `telegram:${MEMBER}`, "2*3*4");
  expect([bot.chat.texts(OWNER), bot.chat.texts(MEMBER)]).toEqual([["Dinner is ready"], ["2*3*4"]]);
});

it("serves another agent over MCP", async () => {
  const bot = await startBuilt({ files: { "memory/MEMORY.md": "- My boat is Juniper\n" } });
  const client = new Client({ name: "test", version: "1" });
  const args = [ENTRY, "mcp", "--home", bot.home];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: INHERITED }));
  onTestFinished(() => client.close());
  const use = async (name: string, input = {}) => JSON.stringify(await client.callTool({ name, arguments: input }));
  expect(await use("memory_search", { query: "boat" })).toContain("Juniper");
  await use("reminders_add", { message: "tea", in_seconds: 600 });
  expect(await use("reminders_list")).toContain("tea");
  expect(await use("skills_list")).toContain("weather");
  await use("send_message", { text: "Built." });
  expect(bot.chat.texts()).toEqual(["Built."]);
  await use("reminders_remove", { id: (await bot.json("reminders", "list"))[0].id });
  expect(await bot.json("reminders", "list")).toEqual([]);
  bot.write({ "workspace/files/owner/sailing/SKILL.md": "---\ndescription: At sea\n---\nStarboard." });
  await use("skills_install", { source: "sailing" });
  expect(await use("skills_list")).not.toContain("sailing");
  await bot.tap(await bot.sees(/sailing/), "Install");
  expect(await bot.cli("skills", "list")).toContain("sailing");
});

it("backs a running home up, and restores it elsewhere", async () => {
  const bot = await startBuilt({ database: "sqlite" });
  await bot.ask("/remember I keep bees");
  await bot.ask("/remind 2h tea");
  const { file } = await bot.json("backup", tempHome(), "--secrets");
  await bot.stop();
  const elsewhere = { home: tempHome() };
  expect((await runBellhop(elsewhere, ["restore", file])).code).toBe(0);
  spawnBellhop(elsewhere);
  expect((await bot.ask("/memory")).text).toContain("I keep bees");
  expect((await bot.ask("/reminders")).text).toContain("tea");
});

it("asks in a terminal before a restore replaces a home's data", async () => {
  const bot = await startBuilt({ database: "sqlite" });
  await bot.ask("/remind 2h tea");
  const { file } = await bot.json("backup", tempHome(), "--secrets");
  await bot.ask("/remind 3h scones");
  await bot.stop();
  for (const [key, code, reminders] of [
    ["n", 1, 2],
    ["y", 0, 1],
  ] as const) {
    const terminal = inTerminal(bot, ["restore", file]);
    await terminal.shows("Go on?");
    terminal.type(key);
    expect(await terminal.exited).toBe(code);
    expect(await bot.json("reminders", "list")).toHaveLength(reminders);
  }
});

it("installs and removes a service", async () => {
  const stub = '#!/bin/sh\necho "$*" >> "$HOME/calls"';
  const user = tempHome({ "bin/systemctl": stub, "bin/launchctl": stub, "home/.env": "TELEGRAM_BOT_TOKEN=1:abc" });
  for (const name of ["systemctl", "launchctl"]) chmodSync(join(user, "bin", name), 0o755);
  const where = { home: join(user, "home"), env: { HOME: user, PATH: join(user, "bin") } };
  expect((await runBellhop(where, ["service", "install"])).stdout).toContain("Installed and started");
  expect((await runBellhop(where, ["service", "uninstall"])).stdout).toContain("Removed");
});
