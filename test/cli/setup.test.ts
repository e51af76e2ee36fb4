import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { runBellhop } from "../support/process.ts";
import { inTerminal } from "../support/terminal.ts";
import { askOn, makeWorld, PLATFORMS } from "../support/world.ts";

/** A home that knows where the fakes are, and nothing else. */
async function bare(more = "") {
  const world = await makeWorld({ platform: PLATFORMS });
  const channels = Object.fromEntries(world.platforms.map(({ name, config }) => [name, { api_root: config.api_root }]));
  world.write({ "config.yml": `# mine\n${stringify({ channels })}web: {enabled: false} # for now\n${more}` });
  const read = (name: string) => readFileSync(join(world.home, name), "utf8");
  return { ...world, env: { ANTHROPIC_BASE_URL: world.claude.url }, read };
}

it("leads from nothing to a first reply in a terminal, past a wrong key and a wrong zone", async () => {
  const world = await bare();
  const [telegram, discord] = world.platforms;
  world.claude.workspace = "wrkspc_1";
  const terminal = inTerminal(world, ["setup"]);
  // Each waits for the prompt itself: what is typed before it is not read as an answer.
  for (const [prompt, answer] of [
    [/Where does the model run/, ""],
    [/Anthropic API key/, "sk-ant-wrong"],
    [/was refused[^]*Anthropic API key/, world.claude.key],
    [/needs a workspace/, "wrkspc_1"],
    [/Which model[^]*claude-haiku/, ""],
    [/Telegram bot token/, telegram.token],
    [/Discord bot token/, discord.token],
    [/Your time zone/, "Atlantis"],
    [/■.*Atlantis[^]*Your time zone/, "lisbon"],
  ] as const) {
    await expect.poll(terminal.screen).toMatch(prompt);
    terminal.type(`${answer}\r`);
  }
  await terminal.shows("Start Bellhop now?");
  expect(terminal.screen()).toContain("discord.com/oauth2/authorize");
  const [, code] = /https:\/\/t\.me\/\w+\?start=(\w+)/.exec(terminal.screen())!;
  terminal.type("\r");

  expect((await askOn(telegram, `/start ${code}`)).text).toContain("now the owner");
  expect((await askOn(telegram, "hi")).text).toBe("You said: hi");
  expect(statSync(join(world.home, ".env")).mode & 0o777).toBe(0o600);
  expect(world.read("config.yml")).toMatch(/^# mine\n[^]*# for now\n[^]*wrkspc_1\ntimezone: Europe\/Lisbon\n$/);
  for (const secret of [world.claude.key, telegram.token, discord.token])
    expect(terminal.screen() + world.read("config.yml")).not.toContain(secret);
  terminal.type("\x03");
  expect(await terminal.exited).toBe(0);
});

it("takes options, and on a second run changes only what is given", async () => {
  const world = await bare("owner: [discord:1234567890123456789]\nmodel:\n  api_key: ${MY_KEY}\n");
  world.write({ ".env": '\uFEFF# keys\r\nexport MY_KEY = "old-key" # mine\r\nOTHER=1' });
  const config = world.read("config.yml");
  const args = ["setup", "--anthropic-key", world.claude.key, "--telegram-token", world.chat.token];
  expect((await runBellhop(world, args)).code).toBe(0);
  const env = world.read(".env");
  expect(env).toContain(`# keys\nMY_KEY=${world.claude.key} # mine\nOTHER=1\n`);
  expect(env).toContain(`TELEGRAM_BOT_TOKEN=${world.chat.token}\n`);
  expect(world.read("config.yml")).toBe(config);

  expect((await runBellhop(world, ["setup", "--timezone", "Asia/Tokyo"])).code).toBe(0);
  expect(world.read(".env")).toBe(env);
  expect(world.read("config.yml")).toBe(`${config}timezone: Asia/Tokyo\n`);
});

it("fills in the variables that a config names before they exist, as after a restore", async () => {
  const world = await bare("model:\n  api_key: ${MY_KEY}\n");
  world.write({ ".env": "TELEGRAM_BOT_TOKEN=# from BotFather\r\n" });
  const env = { ...world.env, ANTHROPIC_API_KEY: world.claude.key };
  expect((await runBellhop({ ...world, env }, ["setup", "--telegram-token", world.chat.token])).code).toBe(0);
  expect(world.read(".env")).toContain(`MY_KEY=${world.claude.key}\n`);
  expect(world.read(".env")).toContain(`TELEGRAM_BOT_TOKEN=${world.chat.token} # from BotFather\n`);
});

it("makes a home that does not exist, with the key from the environment", async () => {
  const world = await bare();
  const home = join(world.home, "new");
  const env = { ...world.env, ANTHROPIC_API_KEY: world.claude.key };
  expect((await runBellhop({ home, env }, ["setup", "--timezone", "Europe/Oslo"])).code).toBe(0);
  expect(world.read("new/config.yml")).toMatch(/^# yaml-language-server[^]*\ntimezone: Europe\/Oslo\n$/);
  expect(world.read("new/.env")).toContain(world.claude.url);
  expect((await runBellhop({ home }, ["ask", "hi"])).stdout).toBe("You said: hi\n");
});

it("saves nothing when a token is refused, or there is nobody to ask", async () => {
  const world = await bare();
  const refused = await runBellhop(world, [
    "setup",
    "--anthropic-key",
    world.claude.key,
    "--telegram-token",
    "1:wrong",
  ]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Telegram bot token: .*Nothing was saved/) });
  expect(await runBellhop(world, ["setup"])).toMatchObject({ code: 1, stderr: expect.stringContaining("--help") });
  expect(existsSync(join(world.home, ".env"))).toBe(false);
});

it("asks again after a local server's wrong address", async () => {
  const world = await makeWorld({ provider: "openai" });
  const { url, key } = world.claude;
  world.claude.script({ calls: [["ping", {}]] });
  const terminal = inTerminal(world, ["setup"]);
  for (const [prompt, answer] of [
    [/Where does the model run/, ""],
    [/server's address/, url.replace("http://", "")],
    [/is no address[^]*Where does the model run/, ""],
    [/is no address[^]*server's address/, `${url}/v1`],
    [/Local server API key/, key],
    [/Which model/, ""],
  ] as const) {
    await expect.poll(terminal.screen).toMatch(prompt);
    terminal.type(`${answer}\r`);
  }
  await terminal.shows("small can call a tool");
});
