import { describe, expect, it } from "vitest";
import { call } from "../../fakes/claude.ts";
import { DATABASES } from "../../support/postgres.ts";
import { runBellhop, spawnBellhop } from "../../support/process.ts";
import { inTerminal } from "../../support/terminal.ts";
import { askOn, MEMBER, makeWorld, OWNER, STRANGER, type World } from "../../support/world.ts";

const json = async (world: World, ...args: string[]) =>
  JSON.parse((await runBellhop(world, [...args, "--json"])).stdout);

async function running(options: Parameters<typeof makeWorld>[0] = {}) {
  const world = await makeWorld(options);
  const gateway = spawnBellhop(world);
  await world.chat.ready();
  await askOn(world.chat, "hello");
  return { ...world, gateway };
}

describe.each(DATABASES)("on %s", (database) => {
  it("answers with no gateway, prints only the answer, and hands reminders to the owner's chat", async () => {
    const world = await makeWorld({ database });
    expect(await runBellhop(world, ["ask", "sum", "up"], "line one\r\n")).toEqual({
      code: 0,
      stdout: "You said: sum up\n",
      stderr: "",
    });
    expect(world.claude.requests[0].last).toContain("line one");
    world.claude.script(call("cron", { action: "add", message: "tea", in_seconds: 600 }), "Will do.");
    await runBellhop(world, ["ask"], "nudge me about tea");
    expect(await json(world, "reminders", "list")).toMatchObject([{ message: "tea", chat: `telegram:${OWNER}` }]);
  });

  it("keeps the answers of two pipes apart, beside a gateway and without one", async () => {
    const world = await running({ database });
    const both = () => Promise.all(["one", "two"].map(async (word) => (await runBellhop(world, ["ask", word])).stdout));
    expect(await both()).toEqual(["You said: one\n", "You said: two\n"]);
    await world.gateway.kill("SIGTERM");
    expect(await both()).toEqual(["You said: one\n", "You said: two\n"]);
  });

  it("sends text as written and once, beside a gateway and without one, and status tells which it is", async () => {
    const world = await running({ database });
    const text = "*disk* <b>full</b> [a](b)\n  _90%_";
    expect((await runBellhop(world, ["send", text])).code).toBe(0);
    expect(await json(world, "status")).toMatchObject({ running: true, database, deliveries: { waiting: 0 } });
    await world.gateway.kill("SIGTERM");
    expect((await runBellhop(world, ["send", "--to", `telegram:${MEMBER}`], "piped\n")).code).toBe(0);
    expect(world.chat.texts(OWNER).slice(1)).toEqual([text]);
    expect(world.chat.texts(MEMBER)).toEqual(["piped"]);
    expect(await json(world, "status")).toMatchObject({
      running: false,
      channels: { telegram: { state: "disconnected" } },
    });
  });

  it("says what became of a chat's messages, and why another gets no answer", async () => {
    const world = await running({ database });
    const held = world.claude.hold();
    world.chat.say("anyone there?", { from: MEMBER });
    await held.reached;
    world.chat.block(MEMBER);
    held.release("Yes.");
    await expect
      .poll(() => json(world, "why", `telegram:${MEMBER}`), { interval: 200 })
      .toMatchObject({
        obstacles: [expect.stringContaining("Unblock")],
        events: [{ state: "done", delivery: "failed", deliveryReason: expect.stringContaining("blocked") }],
      });
    expect((await runBellhop(world, ["why", "owner"])).stdout).toMatch(/done: answered +delivered/);
    expect((await runBellhop(world, ["why", "telegram:-4242"])).stdout).toContain("allow_groups");
  });
});

it.each(["en", "de"])(
  "fails with the cause when the key is refused, and leaves no turn behind (%s)",
  async (language) => {
    const world = await makeWorld({ config: { language, model: { api_key: "sk-ant-wrong" } } });
    const result = await runBellhop(world, ["ask", "hi"]);
    expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("ANTHROPIC_API_KEY") });
    expect(result.stderr).not.toMatch(/I will answer|Ich antworte/);
    expect(await json(world, "status")).toMatchObject({ messages: { waiting: 0 }, deliveries: { waiting: 0 } });
  },
);

it("does nothing that needs approval, and says so by its exit code", async () => {
  const files = { "workspace/files/owner/tides/SKILL.md": "---\nname: tides\ndescription: Tides\n---\nAt noon." };
  const world = await makeWorld({ files });
  world.claude.script(call("skill_install", { source: "tides" }));
  expect(await runBellhop(world, ["ask", "install it"])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("bellhop chat"),
  });
  expect((await runBellhop(world, ["why"])).stdout).toContain("done: asked for approval");
});

it("tells the model what a script sent, as it was written", async () => {
  const world = await running();
  await runBellhop(world, ["send", "disk_1 <full> on /"]);
  await askOn(world.chat, "which disk?");
  expect(world.claude.requests.at(-1)?.last).toContain("disk_1 <full> on /");
});

it("lets no name steer the terminal, in a listing or in a refusal", async () => {
  const files = { "workspace/skills/a/SKILL.md": '---\nname: a\ndescription: "\\e[2J \\u202Eodd"\n---\nText' };
  const world = await makeWorld({ files });
  expect((await runBellhop(world, ["skills", "list"])).stdout).toContain(" [2J odd");
  expect((await runBellhop(world, ["why", "\x1B[2J"])).stderr).toContain('"[2J"');
});

it("fails without a key, and at its time limit", async () => {
  const world = await makeWorld();
  world.claude.hold();
  expect(await runBellhop(world, ["ask", "hi", "--timeout", "1"])).toMatchObject({ code: 1, stdout: "" });
  world.configure({ model: { api_key: undefined } });
  expect(await runBellhop(world, ["ask", "hi"])).toMatchObject({ code: 1, stdout: "" });
});

it("says that a message is waiting through an outage, and the next start delivers it", async () => {
  const world = await makeWorld();
  world.chat.fail("send", { status: 502 }, { times: 1000 });
  expect(await runBellhop(world, ["send", "late", "--wait", "1"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Not delivered yet"),
  });
  world.chat.heal();
  spawnBellhop(world);
  await expect.poll(() => world.chat.texts()).toEqual(["late"]);
});

it("sends to allowed groups and known Discord chats, and to no stranger", async () => {
  const world = await running({ platform: "discord" });
  for (const [to, code] of [
    [`discord:${OWNER}`, 0],
    [`discord:${world.chat.groupId}`, 0],
    [`discord:${STRANGER}`, 1],
    ["Nobody", 1],
  ] as const)
    expect([to, (await runBellhop(world, ["send", to, "--to", to])).code]).toEqual([to, code]);
  expect(world.chat.texts()).toHaveLength(3);
});

it("chats beside a gateway, and carries on when that ends", async () => {
  const world = await running();
  const terminal = inTerminal(world, ["chat"]);
  await terminal.shows("> ");
  terminal.type("first\r");
  await terminal.shows("You said: first");
  await world.gateway.kill("SIGTERM");
  terminal.type("second\r");
  await terminal.shows("You said: second");
  terminal.type("/exit\r");
  expect(await terminal.exited).toBe(0);
});
