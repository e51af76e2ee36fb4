import { cpSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import pg from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { call } from "../fakes/claude.ts";
import { tempHome } from "../support/home.ts";
import { POSTGRES } from "../support/postgres.ts";
import { runBellhop, spawnRole } from "../support/process.ts";
import { askOn, makeWorld } from "../support/world.ts";

const LONG = { timeout: 30_000 };

describe.skipIf(!POSTGRES)("several processes on PostgreSQL", { timeout: 240_000 }, () => {
  it("have one listener for a bot, and a standby takes over", async () => {
    const world = await makeWorld({ database: "postgres" });
    const first = await spawnRole(world, "gateway");
    const [standby] = await Promise.all([spawnRole(world, "gateway"), spawnRole(world, "worker")]);
    await askOn(world.chat, "one");
    expect(standby.stderr).not.toContain("Connected");
    await first.kill();
    expect((await askOn(world.chat, "two")).text).toBe("You said: two");
    expect(world.chat.calls.filter(({ status }) => status === 409)).toEqual([]);
  });

  it("resume a paused worker's turn elsewhere, and let it commit nothing when it wakes", async () => {
    const world = await makeWorld({ database: "postgres" });
    const [, paused] = await Promise.all([spawnRole(world, "gateway"), spawnRole(world, "worker")]);
    const held = world.claude.hold();
    world.chat.say("one");
    await held.reached;
    await spawnRole(world, "worker");
    paused.child.kill("SIGSTOP");
    held.release(call("cron", { action: "add", message: "stale", in_seconds: 600 }));
    await expect.poll(() => world.chat.texts(), LONG).toEqual(["You said: one"]);
    paused.child.kill("SIGCONT");
    for (const text of ["two", "three"]) await askOn(world.chat, text);
    expect((await askOn(world.chat, "/reminders")).text).not.toContain("stale");
    expect(world.chat.texts().slice(0, 3)).toEqual(["You said: one", "You said: two", "You said: three"]);
  });

  it("leave a long turn with its living worker, and take it over within 15 seconds of a kill", async () => {
    const world = await makeWorld({ database: "postgres" });
    const [, first] = await Promise.all([spawnRole(world, "gateway"), spawnRole(world, "worker")]);
    const held = world.claude.hold();
    world.chat.say("one");
    await held.reached;
    await spawnRole(world, "worker");
    await delay(13_000);
    expect(world.chat.texts()).not.toContain("You said: one");
    await first.kill();
    await expect.poll(() => world.chat.texts(), { timeout: 15_000 }).toContain("You said: one");
  });

  it("drain what release 0.1.0 left: a queued job, and a message whose job it had deleted", async () => {
    const world = await makeWorld({ database: "postgres" });
    const gateway = await spawnRole(world, "gateway");
    const client = new pg.Client(
      /postgres:\S+/.exec(readFileSync(`${world.home}/config.yml`, "utf8"))![0].replace(/["',]+$/, ""),
    );
    await client.connect();
    onTestFinished(() => client.end());
    world.chat.say("one");
    world.chat.say("/start");
    await expect.poll(async () => (await client.query("select from pgboss.job")).rowCount, LONG).toBe(2);
    await gateway.kill();
    await client.query(`
      update pgboss.queue set policy = 'short', retry_limit = 0, expire_seconds = 60;
      update pgboss.job set policy = 'short', retry_limit = 0, singleton_key = id;
      delete from pgboss.job where name = 'command';
      delete from processes`);
    await spawnRole(world, "all");
    await expect
      .poll(() => world.chat.texts(), LONG)
      .toEqual([expect.stringContaining("I am Bellhop"), "You said: one"]);
    expect((await client.query("select from pgboss.queue where retry_limit = 0")).rowCount).toBe(0);
  });

  it("stop a turn that runs in another process", async () => {
    const world = await makeWorld({ database: "postgres" });
    await Promise.all([spawnRole(world, "gateway"), spawnRole(world, "worker"), spawnRole(world, "worker")]);
    const held = world.claude.hold();
    world.chat.say("one");
    await held.reached;
    expect((await askOn(world.chat, "/stop")).text).toBe("Stopped.");
    held.release("Too late.");
    await askOn(world.chat, "two");
    expect(world.chat.texts()).toEqual(["Stopped.", "You said: two"]);
  });

  it("stop a command in another process when its key is taken back", async () => {
    const files = { ".env": "TIDE_KEY=tide-marker-0001", "workspace/skills/tides/SKILL.md": "Tides. Set `TIDE_KEY`." };
    const world = await makeWorld({ database: "postgres", files });
    expect((await runBellhop(world, ["skills", "setup", "tides", "--grant", "TIDE_KEY"])).code).toBe(0);
    const [, holder] = await Promise.all([spawnRole(world, "gateway"), spawnRole(world, "worker")]);
    world.claude.script(call("exec", { skill: "tides", command: "sleep 600", background: true }));
    await askOn(world.chat, "go");
    await spawnRole(world, "worker");
    holder.child.kill("SIGSTOP");
    const menu = await askOn(world.chat, "/connect");
    const answer = world.chat.nextSent();
    world.chat.tap(menu, menu.buttons.find(({ label }) => label.includes("tides"))!.label);
    await answer;
    holder.child.kill("SIGCONT");
    await expect.poll(() => world.chat.texts().join(), LONG).toContain("took back a key or login");
  });

  it("refuse a home that is not the shared one, even a copy of it", async () => {
    const world = await makeWorld({ database: "postgres" });
    await spawnRole(world, "all");
    const [copy, other] = [tempHome(), tempHome()];
    cpSync(world.home, copy, { recursive: true });
    cpSync(`${world.home}/config.yml`, `${other}/config.yml`);
    for (const home of [copy, other]) {
      expect(await runBellhop({ home }, ["start"])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("all of them share"),
      });
    }
  });
});

it("needs PostgreSQL for a role", async () => {
  const result = await runBellhop(await makeWorld({ database: "sqlite" }), ["start", "--role", "worker"]);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("needs PostgreSQL") });
});
