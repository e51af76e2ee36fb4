import { existsSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { expect, it } from "vitest";
import { spawnBellhop } from "../support/process.ts";
import { seeded } from "../support/random.ts";
import { traffic } from "../support/traffic.ts";
import { askOn, makeWorld, PLATFORMS } from "../support/world.ts";

const KILLS = 10;

it("loses nothing when killed at seeded points under load", { timeout: 180_000 }, async () => {
  const world = await makeWorld({ platform: PLATFORMS, database: "sqlite" });
  const [telegram, discord] = world.platforms;
  const load = traffic(world);
  let running = spawnBellhop(world);
  // Discord can be caught up only in chats that are known.
  await discord.ready();
  load.round();
  await load.allArrived();

  for (const afterMs of seeded(7, KILLS, 0, 120)) {
    const answering = telegram.nextSent();
    load.round();
    await answering;
    const feeding = setInterval(() => load.round(), 25);
    await delay(afterMs);
    await running.kill();
    clearInterval(feeding);
    running = spawnBellhop(world);
    if (afterMs % 2 === 0) await discord.ready();
  }
  await load.allArrived();
  expect(load.doubledReminders()).toBe(0);
  expect(load.repeats(discord)).toBe(0);
  expect(load.repeats(telegram)).toBeLessThanOrEqual(KILLS);
});

it("repeats only the Telegram part that was in flight", async () => {
  const world = await makeWorld({ database: "sqlite" });
  const parts = ["a", "b", "c"].map((letter) => letter.repeat(4000));
  world.claude.script(parts.join("\n\n"));
  const first = spawnBellhop(world);
  world.chat.onSent(() => world.chat.sent.length === 2 && first.child.kill("SIGKILL"));
  world.chat.say("go");
  await first.exited;
  spawnBellhop(world);
  await expect.poll(() => world.chat.texts()).toEqual([parts[0], parts[1], parts[1], parts[2]]);
  expect(world.claude.count).toBe(1);
});

it("answers each waiting update once, whenever it is killed", async () => {
  const world = await makeWorld({ database: "sqlite" });
  const { chat, claude } = world;
  claude.script(({ said }) => `answer ${said}`);
  const held = claude.hold();
  chat.say("41");
  chat.say("42", { from: "1002" });
  const first = spawnBellhop(world);
  await held.reached;
  await askOn(chat, "/start");
  await askOn(chat, "/help");
  await first.kill();
  claude.otherwise = ({ said }) => `answer ${said}`;
  spawnBellhop(world);
  await expect
    .poll(() =>
      chat
        .texts()
        .filter((text) => text.startsWith("answer"))
        .sort(),
    )
    .toEqual(["answer 41", "answer 42"]);
  expect(JSON.stringify(chat.calls)).not.toContain('"drop_pending_updates":true');
});

it("reports a call with an outside effect as unknown after a kill, and does not run it again", async () => {
  const world = await makeWorld({ database: "sqlite" });
  const { chat, claude, home } = world;
  const log = `${home}/workspace/files/owner/ran.log`;
  claude.script({
    calls: [
      ["cron", { action: "list" }],
      ["exec", { command: "echo ran >> ran.log; sleep 3" }],
    ],
  });
  const first = spawnBellhop(world);
  // A host without a sandbox asks before it runs a command.
  chat.onSent((sent) => sent.buttons[0]?.label === "Allow" && chat.tap(sent, "Allow"));
  chat.say("go");
  // The shell makes the file before it writes to it.
  await expect.poll(() => existsSync(log) && readFileSync(log, "utf8")).toBe("ran\n");
  await first.kill();
  spawnBellhop(world);
  await expect.poll(() => claude.requests[1]?.last).toContain("Interrupted");
  await expect.poll(() => chat.texts().at(-1)).toMatch(/Done|You said/);
  expect((await askOn(chat, "hello")).text).toBe("You said: hello");
  expect(readFileSync(log, "utf8")).toBe("ran\n");
});
