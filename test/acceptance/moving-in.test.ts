import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { MEMBER, OWNER, startBuilt } from "../support/built.ts";
import { tempHome } from "../support/home.ts";
import { runBellhop } from "../support/process.ts";

const SERVER = join(import.meta.dirname, "../fakes/mcp-server.mjs");
const skill = (name: string, more = "") => `---\nname: ${name}\ndescription: About ${name}.\n${more}---\nDo it.\n`;

function contentsOf(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => {
    const stats = statSync(join(folder, name));
    return [name, stats.mtimeMs, stats.isFile() && readFileSync(join(folder, name), "base64")];
  });
}

/** A home that need not exist yet, and the command line on it. */
function commandLine(home = join(tempHome(), "new")) {
  const run = (...args: string[]) => runBellhop({ home, env: { PATH: process.env.PATH, HOME: tempHome() } }, args);
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await run(...args, "--json");
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  const read = (name: string) => readFileSync(join(home, name), "utf8");
  return { home, run, json, read };
}

const whyOf = ({ skipped }: { skipped: { what: string; why: string }[] }, what: string) =>
  skipped.find((each) => each.what.includes(what))?.why;

it("moves in from OpenClaw's files with one command, and the bot then runs on what was brought", async () => {
  const bot = await startBuilt();
  await bot.stop();
  const { token, api_root } = bot.chat.config as Record<string, string>;
  const { api_key, base_url } = bot.claude.config as Record<string, string>;
  const { database, language } = parse(bot.read("config.yml"));
  bot.write({
    "config.yml": `# Mine\nweb:\n  enabled: false\nlanguage: ${language ?? ""}\ndatabase: ${database ?? ""}\n`,
  });
  const jobs = [
    {
      id: "a",
      name: "News",
      schedule: { kind: "cron", expr: "0 7 * * 1-5", tz: "Asia/Tokyo" },
      payload: { kind: "agentTurn", message: "Sum up the news" },
      delivery: { mode: "announce", channel: "telegram", to: MEMBER },
    },
    {
      id: "b",
      name: "Visa",
      schedule: { kind: "at", at: "2090-01-01T09:00" },
      payload: { kind: "systemEvent", text: "Renew the visa" },
    },
    {
      id: "c",
      name: "Off",
      enabled: false,
      schedule: { kind: "every", everyMs: 3_600_000 },
      payload: { kind: "agentTurn", message: "Check" },
    },
    {
      id: "d",
      name: "Over",
      schedule: { kind: "at", atMs: 1_700_000_000_000 },
      payload: { kind: "systemEvent", text: "Old" },
    },
    {
      id: "e",
      name: "Elsewhere",
      schedule: { expr: "0 8 * * *" },
      payload: { message: "Hi" },
      delivery: { channel: "whatsapp", to: "+15550100" },
    },
  ];
  const source = tempHome({
    "openclaw.json": `\uFEFF{ // JSON5
      agents: { defaults: { workspace: "/home/me/.openclaw/workspace", userTimezone: "Europe/Lisbon", model: { primary: "anthropic/claude-sonnet-5-6" } } },
      models: { providers: { anthropic: { baseUrl: "${base_url}" } } },
      commands: { ownerAllowFrom: ["telegram:${OWNER}"] },
      channels: { telegram: { botToken: "\${MY_BOT}", apiRoot: "${api_root}", allowFrom: ["tg:${OWNER}", "@ada", "*"] }, whatsapp: { allowFrom: ["+15550100"] } },
      skills: { entries: { tides: { apiKey: "tide-marker-1", env: { HARBOUR: "Leixões $5" } }, off: { enabled: false }, sag: { apiKey: "sag-marker-1" } } },
      mcp: { $include: "./mcp.json5" }, gateway: { port: 18789 },
    }`,
    "mcp.json5": JSON.stringify({
      servers: { memory: { command: process.execPath, args: [SERVER, "$A_B", "--token", "arg-marker-1"] } },
    }),
    ".env": `MY_BOT=${token}\nOPENCLAW_GATEWAY_TOKEN=gateway-marker-1\n`,
    "agents/main/agent/auth-profiles.json": JSON.stringify({
      profiles: { "anthropic:default": { type: "api_key", provider: "anthropic", key: api_key } },
    }),
    "credentials/telegram-allowFrom.json": JSON.stringify({ version: 1, allowFrom: [MEMBER] }),
    "cron/jobs.json": JSON.stringify({ version: 1, jobs }),
    "skills/tides/SKILL.md": skill("tides"),
    "skills/off/SKILL.md": skill("off"),
    "workspace/skills/tides/SKILL.md": skill(
      "tides",
      'metadata: {"openclaw": {"primaryEnv": "TIDE_KEY", "requires": {"env": ["TIDE_KEY"]}}}\n',
    ),
    "workspace/SOUL.md": "Be dry.\r\n",
    "workspace/IDENTITY.md": "Your name is Pinch.\n",
    "workspace/HEARTBEAT.md": "- Check the tide\n",
    "workspace/MEMORY.md": "- Keeps bees\n",
    "workspace/memory/2026-03-14.md": "# 2026-03-14\n\n## Garden\n- Planted a quince\n- Fixed the gate\n",
    "workspace/plans.txt": "Other",
  });
  symlinkSync(join(source, ".env"), join(source, "workspace/skills/tides/keys"));
  const before = contentsOf(source);

  const asked = await bot.run(["import", "openclaw", source]);
  expect([asked.code, asked.stdout, asked.stderr]).toEqual([
    1,
    expect.stringContaining("SOUL.md"),
    expect.stringContaining("--yes"),
  ]);
  expect(existsSync(join(bot.home, "SOUL.md"))).toBe(false);

  const result = await bot.json("import", "openclaw", source, "--yes");
  expect(
    [
      "Over",
      "Elsewhere",
      "@ada",
      "* on",
      "channel whatsapp",
      "Skill off",
      "sag",
      "Settings gateway",
      "plans.txt",
      "tides/keys",
    ].map((what) => whyOf(result, what)),
  ).toEqual(
    [
      /already passed/,
      /on whatsapp/,
      /numeric id/,
      /only people/,
      /Telegram and Discord/,
      /turned off/,
      /comes with OpenClaw/,
      /no exact counterpart/,
      /copy it/,
      /link out/,
    ].map((why) => expect.stringMatching(why)),
  );
  expect(JSON.stringify(result) + asked.stdout + bot.read("config.yml")).not.toMatch(
    new RegExp(`marker|${token}|${api_key}`),
  );
  expect(statSync(join(bot.home, ".env")).mode & 0o777).toBe(0o600);
  expect(await bot.json("reminders", "list")).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        message: "Sum up the news",
        mode: "task",
        chat: `telegram:${MEMBER}`,
        tz: "Asia/Tokyo",
      }),
      expect.objectContaining({
        mode: "reminder",
        chat: `telegram:${OWNER}`,
        nextRuns: [expect.stringMatching(/^2090-01-01T09:00/)],
      }),
      expect.objectContaining({ message: "Check", status: "paused" }),
    ]),
  );
  expect(await bot.json("memory", "search", "quince")).toContainEqual(
    expect.objectContaining({ text: "Garden: Planted a quince", at: expect.stringMatching(/^2026-03-14/) }),
  );

  const written = ["config.yml", ".env"].map(bot.read);
  bot.write({ "SOUL.md": "Be very dry.\n" });
  expect((await bot.json("import", "openclaw", source, "--yes")).imported).toEqual([]);
  expect(["config.yml", ".env"].map(bot.read)).toEqual(written);
  expect(contentsOf(source)).toEqual(before);

  await bot.start();
  const { text } = await bot.use("exec", { skill: "tides", command: 'echo "${#TIDE_KEY} $HARBOUR"' });
  expect(text).toContain("13 Leixões $5");
  expect(bot.claude.requests.at(-1)!.system).toMatch(/Be very dry.*Your name is Pinch.*Keeps bees/s);
  expect((await bot.use("skill_run", { skill: "memory-mcp", tool: "arguments" })).text).toContain(
    '["$A_B","--token","[secret]"]',
  );
  for (const path of ["SOUL.md", "./memory/2027-01-02.md", "~/.openclaw/workspace/MEMORY.md"])
    expect((await bot.use("write_file", { path, content: "x" })).text).toMatch(/^Nothing was written/);
  expect((await bot.use("write_file", { path: "memory/state.json", content: "{}" })).text).toMatch(
    /^Wrote.*memory and instructions are unchanged/,
  );
});

it("reads the database of a running OpenClaw, and a dry run makes nothing", async () => {
  const source = tempHome({
    "openclaw.json":
      `{ agents: { defaults: { model: { primary: "openrouter/anthropic/claude-x", fallbacks: ["anthropic/claude-y"] } } },
      channels: { discord: { token: { source: "file", provider: "vault", id: "/discord" }, allowFrom: [123456789012345679],
        guilds: { 1: {}, 2: { channels: { 21: {}, 22: { enabled: false } } } } } },
      secrets: { providers: { vault: { source: "file", path: "~/.openclaw/secrets.json" } } } }`.replace(
        /(\d+): /g,
        '"$1": ',
      ),
    "secrets.json": '{"discord": "discord-marker-1"}',
  });
  mkdirSync(join(source, "state"));
  const database = new Sqlite(join(source, "state/openclaw.sqlite"));
  database.exec(`pragma journal_mode = wal;
    create table cron_jobs (job_id, declaration_key, name, enabled, job_json);
    create table cron_job_scratch (job_id, content);
    create table config_machine_state (state_key, value_json);
    create table channel_pairing_allow_entries (channel_key, account_id, entry);
    insert into cron_jobs values ('h', 'heartbeat:main', 'Heartbeat', 1, '{"payload": {"kind": "heartbeat"}}'),
      ('j', null, 'Standup', 1, '{"schedule": {"kind": "cron", "expr": "0 9 * * *"}, "payload": {"kind": "agentTurn", "message": "Ask"}, "delivery": {"channel": "discord", "to": "channel:21"}}');
    insert into cron_job_scratch values ('h', '- Water the fern');
    insert into channel_pairing_allow_entries values ('discord', 'default', '77'), ('discord', 'other', '88');`);
  const profiles = {
    a: { type: "api_key", provider: "openrouter", key: "router-marker-1" },
    b: { type: "api_key", provider: "anthropic", key: "claude-marker-1" },
    "openai:me": { type: "oauth", provider: "openai", access: "oauth-marker-1" },
  };
  database
    .prepare("insert into config_machine_state values ('authProfiles.store', ?)")
    .run(JSON.stringify({ profiles }));
  const { home, json, read } = commandLine();
  const plan = await json("import", "openclaw", source, "--dry-run");
  expect([existsSync(home), whyOf(plan, "The owner"), whyOf(plan, "openai:me")]).toEqual([
    false,
    expect.stringContaining("--owner"),
    expect.stringContaining("subscription"),
  ]);

  const result = await json("import", "openclaw", source, "--yes", "--owner", "discord:123456789012345679");
  database.close();
  expect(result.imported).toContainEqual(expect.stringMatching(/^Job "Standup": task for discord:21/));
  expect(parse(read("config.yml"), { schema: "failsafe" })).toEqual({
    owner: ["discord:123456789012345679"],
    channels: { discord: { allow_from: ["77"], allow_groups: ["1", "21"] } },
    model: {
      provider: "openai",
      base_url: "https://openrouter.ai/api/v1",
      api_key: "${OPENROUTER_API_KEY}",
      name: "anthropic/claude-x",
      fallback: "anthropic-direct/claude-y",
    },
    providers: { "anthropic-direct": { provider: "anthropic", api_key: "${ANTHROPIC_API_KEY}" } },
  });
  expect([read("HEARTBEAT.md"), read(".env")]).toEqual([
    "- Water the fern\n",
    expect.stringContaining("DISCORD_BOT_TOKEN=discord-marker-1"),
  ]);
});

it("moves in from nanobot, and keeps all that the home has", async () => {
  const job = {
    id: "j",
    name: "Tea",
    schedule: { kind: "cron", expr: "30 16 * * * 0" },
    payload: { kind: "agent_turn", message: "Tea?", originChannel: "telegram", originChatId: "1001" },
  };
  const source = tempHome({
    "config.json": JSON.stringify({
      agents: {
        defaults: { workspace: "~/.nanobot/workspace", model: "deepseek/deepseek-chat", timezone: "Asia/Shanghai" },
      },
      channels: {
        telegram: { enabled: true, token: "1:theirs-marker", allow_from: ["1001|ada"] },
        discord: { enabled: false, token: "off-marker" },
      },
      providers: { openai: { apiKey: "" }, deepseek: { api_key: "deep-marker-1" } },
      tools: {
        mcp_servers: {
          my_docs: {
            url: "https://docs.example.org/sse",
            type: "sse",
            headers: { X_Team: "team-marker-1" },
            enabledTools: ["mcp_my_docs_find"],
          },
        },
      },
    }),
    "workspace/USER.md": "Theirs\n",
    "workspace/memory/MEMORY.md": "# Long-term Memory\n\n## Preferences\n- Likes oolong\n",
    "workspace/memory/history.jsonl":
      '{"cursor": 1, "timestamp": "2026-05-02 20:15", "content": "Booked the ferry."}\n{"cur',
    "workspace/cron/jobs.json": JSON.stringify({
      jobs: [job, { id: "dream", name: "dream", payload: { kind: "system_event" } }],
    }),
  });
  const { json, read, run } = commandLine(
    tempHome({
      "config.yml": "timezone: Europe/Oslo # home\n",
      ".env": "TELEGRAM_BOT_TOKEN=1:mine\n",
      "USER.md": "Mine\n",
      "memory/MEMORY.md": "- Has a cat\n",
    }),
  );
  const result = await json("import", "nanobot", source, "--yes");
  expect(
    ["Time zone", "telegram token", "USER.md", "channel discord", "dream", "An entry"].map((what) =>
      whyOf(result, what),
    ),
  ).toEqual([/kept/, /kept/, /kept/, /turned off/, /upkeep/, /damaged/].map((why) => expect.stringMatching(why)));
  expect(read("config.yml")).toMatch(/^timezone: Europe\/Oslo # home\n/);
  expect(parse(read("config.yml"))).toMatchObject({
    owner: ["telegram:1001"],
    model: { provider: "openai", base_url: "https://api.deepseek.com", name: "deepseek-chat" },
    mcp: { servers: { my_docs: { type: "sse", headers: { X_Team: "${MCP_MY_DOCS_X_TEAM}" }, tools: ["find"] } } },
  });
  expect(read(".env")).toBe(
    "TELEGRAM_BOT_TOKEN=1:mine\nDEEPSEEK_API_KEY=deep-marker-1\nMCP_MY_DOCS_X_TEAM=team-marker-1\n",
  );
  expect([read("USER.md"), read("memory/MEMORY.md")]).toEqual([
    "Mine\n",
    "- Has a cat\n\n## Preferences\n- Likes oolong\n",
  ]);
  expect((await json("memory", "search", "ferry"))[0].at).toMatch(/^2026-05-02T12:15/);
  const [{ id, nextRuns }] = await json("reminders", "list");
  expect(nextRuns[0]).toMatch(/T08:30:00/);

  await json("reminders", "remove", String(id));
  expect((await json("import", "nanobot", source, "--yes")).imported).toEqual([]);
  expect((await run("import", "openclaw", source)).stderr).toContain("bellhop import nanobot --home");
  expect((await run("import", "nanobot", tempHome({ "config.json": "{oops" }))).stderr).toMatch(
    /config.json is not valid JSON/,
  );
});

it("does not claim to bring a key that the source lacks", async () => {
  const source = tempHome({ "openclaw.json": "{}", "workspace/SOUL.md": "Be dry.\n" });
  const result = await commandLine().json("import", "openclaw", source, "--dry-run");
  expect([result.imported, whyOf(result, "The key of anthropic")]).toEqual([
    ["SOUL.md"],
    expect.stringContaining("None was found"),
  ]);
});

it("makes nobody the owner when others were allowed by name, and says when --owner comes too late", async () => {
  const source = tempHome({
    "openclaw.json": '{ channels: { telegram: { botToken: "1:marker", allowFrom: ["@ada", "tg:1002"] } } }',
    "workspace/skills/tides/SKILL.md": skill("tides", "requires:\n  env: [TIDE_KEY]\n"),
  });
  const { json, read } = commandLine();
  const result = await json("import", "openclaw", source, "--yes");
  expect([whyOf(result, "The owner"), whyOf(result, "TIDE_KEY")]).toEqual([
    expect.stringContaining("--owner"),
    expect.stringContaining("bellhop skills setup tides"),
  ]);
  expect(parse(read("config.yml")).owner).toBeUndefined();
  await json("import", "openclaw", source, "--yes", "--owner", "telegram:1001");
  const late = await json("import", "openclaw", source, "--yes", "--owner", "telegram:1003");
  expect(whyOf(late, "The owner telegram:1003")).toContain("config.yml");
  expect(parse(read("config.yml")).owner).toEqual(["telegram:1001"]);
});

it.each([
  [["*"], []],
  [["1001"], ["Told of a ferret."]],
])("gives the owner the history of an unknown chat only if they were alone: %j", async (allowFrom, found) => {
  const entry = { timestamp: "2026-05-02 20:15", content: "Told of a ferret.", session_key: "discord:5555" };
  const source = tempHome({
    "config.json": JSON.stringify({ channels: { discord: { enabled: true, token: "marker-1", allowFrom } } }),
    "workspace/memory/history.jsonl": JSON.stringify(entry),
  });
  const { json } = commandLine();
  await json("import", "nanobot", source, "--yes", "--owner", "discord:1001");
  expect((await json("memory", "search", "ferret")).map(({ text }: { text: string }) => text)).toEqual(found);
});

it("does not guess the address of a provider that OpenClaw reaches by region", async () => {
  const config = '{ agents: { defaults: { model: "stepfun/step-3" } }, env: { STEPFUN_API_KEY: "marker-1" } }';
  const result = await commandLine().json("import", "openclaw", tempHome({ "openclaw.json": config }), "--dry-run");
  expect(whyOf(result, "Model step-3, from stepfun")).toContain("bellhop setup");
});

it("does not take the only accounts of two platforms for one owner", async () => {
  const channels = {
    telegram: { botToken: "1:marker", allowFrom: ["1001"] },
    discord: { token: "marker", allowFrom: ["7"] },
  };
  const source = tempHome({ "openclaw.json": JSON.stringify({ channels }) });
  const result = await commandLine().json("import", "openclaw", source, "--dry-run");
  expect(whyOf(result, "The owner")).toContain("--owner");
  expect(result.imported).toEqual(expect.arrayContaining(["Member telegram:1001", "Member discord:7"]));
});
