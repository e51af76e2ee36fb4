import { expect, it } from "vitest";
import { readOpenClaw } from "../../../src/cli/import/openclaw/read.ts";
import { tempHome } from "../../support/home.ts";

const read = (config: object, files: Record<string, object | string> = {}) => {
  const all = Object.entries({ "openclaw.json": config, ...files });
  const written = all.map(([name, each]) => [name, typeof each === "string" ? each : JSON.stringify(each)]);
  return readOpenClaw(tempHome(Object.fromEntries(written)));
};
const left = ({ skipped }: { skipped: { what: string }[] }) => skipped.map(({ what }) => what);
const telegram = (more: object) => ({ channels: { telegram: { botToken: "1:marker", ...more } } });
const bind = (agentId: string, match: object) => ({ agentId, match: { channel: "telegram", ...match } });

it("brings the bot that is bound to the agent whose memory it brings", async () => {
  const accounts = { a: { botToken: "1:a", allowFrom: [2002] }, b: { botToken: "1:b", allowFrom: [1001] } };
  const source = await read({
    agents: { entries: { guest: {}, home: { default: true } } },
    bindings: [bind("guest", { accountId: "a" }), bind("home", { accountId: "*" })],
    channels: { telegram: { accounts } },
  });
  expect(source.accounts).toMatchObject([{ token: "1:b", people: ["1001"] }]);
  expect(source.skipped).toContainEqual({ what: "The telegram account a", why: "It is the agent guest's." });
});

it.each([{ defaults: { systemAgent: { agentId: "home" } } }, {}])(
  "brings the agent that answers, with %j",
  async (more) => {
    const entries = { work: { workspace: "work" }, home: { workspace: "home" } };
    const files = { "work/MEMORY.md": "Work", "home/MEMORY.md": "Home" };
    expect((await read({ agents: { entries, ...more }, bindings: [bind("home", {})] }, files)).memory).toBe("Home");
  },
);

it.each([
  ["whatsapp:+15550100", [], true],
  ["1001", ["telegram:1001"], false],
  ["discord:<@111111111111111111>", ["discord:111111111111111111"], false],
  ["111111111111111111", ["discord:111111111111111111"], false],
])("reads the owner %s, and does not take the only member for them", async (owner, owners, isShared) => {
  const source = await read({ commands: { ownerAllowFrom: [owner] }, ...telegram({ allowFrom: [2002] }) });
  expect(source).toMatchObject({ owners, isShared });
});

it.each([
  [{}, ["1001", "6666"]],
  [{ dmPolicy: "allowlist" }, ["1001"]],
  [{ dm: { policy: "disabled" } }, []],
  [{ dm: { enabled: false } }, []],
])("lets in only those whom the policy %j does, and lists the others", async (policy, people) => {
  const files = { "credentials/telegram-allowFrom.json": { allowFrom: ["6666"] } };
  const source = await read(telegram({ allowFrom: [1001], ...policy }), files);
  expect(source.accounts[0]?.people).toEqual(people);
  expect(left(source).filter((what) => what.endsWith("on telegram"))).toHaveLength(2 - people.length);
});

it("keeps closed groups closed, and says where more people can ask than before", async () => {
  const groups = {
    "-1": {},
    "-2": { groupPolicy: "open" },
    "-3": { groupPolicy: "allowlist", topics: { 5: { enabled: false } } },
  };
  const source = await read({ channels: { defaults: { groupPolicy: "disabled" }, ...telegram({ groups }).channels } });
  expect(source.accounts[0]?.groups).toEqual(["-2", "-3"]);
  expect(left(source)).toEqual([
    "The group -1 on telegram",
    "Who may ask in group -3 on telegram",
    "The closed topics of group -3 on telegram",
  ]);
});

it.each([
  ["openai/a", { env: { OPENAI_BASE_URL: "http://127.0.0.1:9/v1" } }, "http://127.0.0.1:9/v1"],
  ["anthropic/a", { env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" } }, "http://127.0.0.1:9"],
  ["ollama/a", { models: { providers: { ollama: { baseURL: "http://127.0.0.1:9" } } } }, "http://127.0.0.1:9/v1"],
])("keeps %s at the server of %j", async (model, more, baseUrl) => {
  expect((await read({ agents: { defaults: { model } }, ...more })).providers).toMatchObject([{ baseUrl }]);
});

it.each([
  ["openai/gpt@openai:work", {}],
  ["openai/gpt", { openai: ["openai:work"] }],
])("takes the login that %s or the order %j names", async (model, order) => {
  const profiles = Object.fromEntries(
    ["old", "work"].map((key) => [`openai:${key}`, { type: "api_key", provider: "openai", key }]),
  );
  const files = { "agents/main/agent/auth-profiles.json": { profiles } };
  const source = await read({ agents: { defaults: { model } }, auth: { order } }, files);
  expect([source.model?.name, source.providers[0]?.key]).toEqual(["gpt", "work"]);
});

it("fills in a token that is written as $NAME", async () => {
  const source = await read(telegram({ botToken: "$MY_BOT" }), { ".env": "MY_BOT=1:real" });
  expect(source.accounts[0]?.token).toBe("1:real");
});

it.each([
  [{ sessionTarget: "session:agent:main:telegram:direct:1002" }, { platform: "telegram", id: "1002" }],
  [{ sessionKey: "agent:main:direct:1002" }, { platform: "telegram", id: "1002" }],
  [{ sessionKey: "agent:main:discord:work:direct:7" }, { platform: "discord", id: "7" }],
  [{ delivery: { channel: "whatsapp" } }, { platform: "whatsapp" }],
])("finds the chat of a job with %j", async (more, chat) => {
  const jobs = [{ id: "a", schedule: { expr: "0 9 * * *" }, payload: { message: "Hi" }, ...more }];
  expect((await read({}, { "cron/jobs.json": { jobs } })).jobs).toMatchObject([{ chat }]);
});

it("keeps a heartbeat's check a task, though it speaks of reminding", async () => {
  const payload = { kind: "systemEvent", text: "Remind me only if something is due" };
  const jobs = [{ id: "a", declarationKey: "heartbeat-task:main:a", schedule: { everyMs: 1_800_000 }, payload }];
  expect((await read({}, { "cron/jobs.json": { jobs } })).jobs[0]?.request.mode).toBe("task");
});

it("lists an agent's own settings", async () => {
  const source = await read({ agents: { list: [{ id: "main", default: true, tools: { deny: ["exec"] } }] } });
  expect(left(source)).toEqual(["Settings agents.entries.main.tools"]);
});
