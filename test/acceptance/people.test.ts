import { expect, it, onTestFinished } from "vitest";
import { IMAGE_KEY, startImages } from "../fakes/images.ts";
import { startService } from "../fakes/web-service.ts";
import { MEMBER, OWNER, PLATFORMS, STRANGER, startBuilt } from "../support/built.ts";
import { askOn } from "../support/world.ts";

const CODE = /\b[A-Z2-9]{10}\b/;

it.each(PLATFORMS)("is claimed with the code that it prints, on %s", async (platform) => {
  const bot = await startBuilt({ platform, config: { owner: undefined } });
  await expect.poll(bot.output).toMatch(CODE);
  expect((await bot.ask(CODE.exec(bot.output())![0])).text).toContain("now the owner");
  expect((await bot.ask("/status")).text).toContain("(owner");
});

it("no longer lists an account as asking to join once it has claimed the bot or been linked", async () => {
  const bot = await startBuilt({ platform: PLATFORMS, config: { owner: undefined } });
  const [first, second] = bot.platforms;
  await expect.poll(bot.output).toMatch(CODE);
  for (const platform of [first, second]) await askOn(platform, "hello");
  await askOn(first, CODE.exec(bot.output())![0]);
  await askOn(second, `/link ${CODE.exec((await askOn(first, "/link")).text)![0]}`);
  expect(await bot.cli("people", "list")).toMatch(/telegram:1001, discord:1001/);
  expect(await bot.cli("people", "list")).not.toContain("pairing");
});

it("lets a stranger in only by the owner's approval or an invitation, and out again", async () => {
  const bot = await startBuilt();
  expect((await bot.ask("hello", { from: STRANGER, name: "Kim" })).text).toContain("This assistant is private");
  expect(bot.claude.count).toBe(0);
  bot.chat.tap(await bot.sees(/Kim.*asks to join/, OWNER), "Approve");
  await bot.sees(/You are in/, STRANGER);
  expect((await bot.ask("hi", { from: STRANGER })).text).toBe("You said: hi");

  const [invitation] = CODE.exec((await bot.ask("/invite Lee")).text)!;
  expect((await bot.ask(invitation, { from: "7777" })).text).toContain("You are in");
  await bot.sees(/has joined/, OWNER);
  await bot.ask(`/people rename telegram-${STRANGER} Kimberly`);
  await bot.ask("/people remove Lee");
  expect((await bot.ask("/people")).text).toMatch(/Kimberly: member.*Lee: removed/s);
});

it("manages people on the command line", async () => {
  const bot = await startBuilt();
  const [code] = CODE.exec((await bot.ask("hello", { from: STRANGER, name: "Kim" })).text)!;
  expect(await bot.cli("people", "approve", code)).toContain("is now a member");
  await bot.sees(/You are in/, STRANGER);
  await bot.cli("people", "rename", "Kim", "Kimberly");
  await bot.cli("people", "remove", "Kimberly");
  expect(await bot.json("people", "list")).toContainEqual(
    expect.objectContaining({ name: "Kimberly", role: "removed" }),
  );
  expect(await bot.cli("people", "invite")).toMatch(CODE);
});

it("links one person's two accounts, and exports what it holds of them", async () => {
  const bot = await startBuilt({ platform: PLATFORMS });
  const [, discord] = bot.platforms;
  await askOn(discord, "/remember I keep bees", { from: MEMBER });
  await askOn(discord, "hi", { from: MEMBER });
  await bot.ask("hi", { from: MEMBER });
  const [code] = CODE.exec((await bot.ask("/link", { from: MEMBER })).text)!;
  discord.tap(await askOn(discord, `/link ${code}`, { from: MEMBER }), "Both are mine", { from: MEMBER });
  await bot.sees(/is now linked to yours/);
  expect((await bot.ask("/memory", { from: MEMBER })).text).toContain("I keep bees");
  expect((await bot.ask("/usage", { from: MEMBER })).text).toContain("for 2 calls");
  bot.chat.say("/export", { from: MEMBER });
  await expect.poll(() => bot.chat.sent.find(({ file }) => file)?.file!.data.toString()).toContain("I keep bees");
});

it("answers in a group once the owner allows it, and shares memory there once it is trusted", async () => {
  const bot = await startBuilt({ files: { "memory/shared/MEMORY.md": "- The gate is green\n" } });
  const group = { group: "-100777" };
  await bot.ask("/group allow", group);
  await bot.ask("/group always", group);
  await bot.ask("one", { ...group, from: MEMBER });
  await bot.ask("/group trust", group);
  await bot.ask("two", { ...group, from: MEMBER });
  expect(bot.claude.requests.map(({ system }) => system.includes("gate is green"))).toEqual([false, true]);
});

it("counts pictures and transcription, and makes neither on a spent budget", async () => {
  const [images, speech] = [
    await startImages(),
    await startService(() => ({ body: { text: "hello", usage: { seconds: 600 } } })),
  ];
  onTestFinished(() => [images, speech].forEach(({ close }) => close()));
  const tools = { image_generation: { api_key: IMAGE_KEY, base_url: `${images.url}/v1`, price: 1 } };
  const bot = await startBuilt({
    config: { tools, transcription: { base_url: speech.url, price: 0.1 }, budgets: { person: 2 } },
  });
  const voice = { file: { kind: "voice", data: Buffer.from("sound") } } as const;
  await bot.ask("", voice);
  bot.claude.script({ calls: [["generate_image", { prompt: "A cat" }]] });
  await bot.ask("draw");
  expect((await bot.json("usage"))[0].cost).toBeCloseTo(2, 1);
  bot.chat.say("", voice);
  await bot.sees(/could not read.*daily budget/);
  expect([images.received.length, speech.received.length]).toEqual([1, 1]);
});

it("counts the cost, and stops the model but not reminders at a spent budget", async () => {
  const bot = await startBuilt({ config: { budgets: { person: 0.001 } } });
  await bot.ask("hi");
  expect((await bot.ask("again")).text).toContain("daily budget");
  expect((await bot.ask("/remind 10m tea")).text).toContain("Reminder 1 set");
  expect((await bot.ask("/usage")).text).toContain("for 1 call");
  expect(await bot.json("usage")).toMatchObject([{ person: "owner", calls: 1 }]);
});
