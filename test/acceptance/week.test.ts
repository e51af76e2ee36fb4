import { expect, it } from "vitest";
import { MEMBER, OTHER_MEMBER, OWNER, PLATFORMS, startBuilt } from "../support/built.ts";
import { askOn, reading } from "../support/world.ts";

const MONDAY = Date.parse("2027-03-01T07:00:00+01:00");
const FATHER = { from: OWNER, name: "Father" };
const OMA = { from: MEMBER, name: "Oma" };
const MOTHER = { from: OTHER_MEMBER, name: "Mamá" };
const SON = { from: MEMBER, name: "Son" };
const group = { group: true, mention: true };

it("lives through a week of four people, in three languages, on both platforms and in a group", async () => {
  const bot = await startBuilt({ platform: PLATFORMS, clockShiftMs: MONDAY - Date.now() });
  const [telegram, discord] = bot.platforms;
  const son = (text: string) => askOn(discord, text, { ...SON, at: bot.now() });
  const comes = (day: number, time: string) =>
    bot.shiftClock(Date.parse(`2027-03-0${day}T${time}:00+01:00`) - bot.now() + 500);
  const [father, oma] = [OWNER, MEMBER].map((id) => telegram.chatOf(id));
  const tablets = () => telegram.texts(oma).filter((text) => /^⏰.*Tabletten/s.test(text)).length;

  // Monday: everyone settles in.
  await bot.ask("/language de", OMA);
  await bot.ask("/language es", MOTHER);
  await son("/timezone London");
  expect((await bot.ask("/group trust", { ...FATHER, ...group })).text).toContain("I keep what is said");
  const care = { action: "add", message: "Tabletten", cron_expr: "0 8 * * *", for: "Oma", tell_me_after_seconds: 3600 };
  await bot.use("cron", { ...care, last: true }, FATHER);
  comes(1, "08:00");
  await expect.poll(tablets).toBe(1);
  await reading();
  await bot.ask("erledigt", OMA);
  expect(bot.claude.count).toBe(1);

  // Tuesday: the tablets are forgotten, and one shopping list fills up.
  comes(2, "08:00");
  await expect.poll(tablets).toBe(2);
  expect(telegram.texts(father).at(-1)).not.toMatch(/has not/);
  comes(2, "09:01");
  await bot.sees(/Oma has not.*Tabletten/s, father);
  await son("add milk and eggs to the shopping list");
  await bot.use(
    "list",
    { action: "add", name: "compra", items: ["arroz"], last: true },
    { ...MOTHER, saying: "falta arroz" },
  );
  await bot.use("list", { action: "add", name: "gift ideas", items: ["kite"], last: true }, FATHER);
  expect(bot.claude.count).toBe(3);
  expect((await bot.ask("/list Einkaufsliste", OMA)).buttons.map(({ label }) => label).join()).toMatch(
    /milk.*eggs.*arroz/,
  );
  expect(JSON.stringify(await son("/list"))).not.toMatch(/gift|kite/);

  // Wednesday: the group makes plans, and the son is woken on his own clock.
  comes(3, "07:00");
  telegram.say("the dentist is on Harbour Street", { ...MOTHER, group: true, at: bot.now() });
  const bins = { action: "add", message: "Bins out", at: "2027-03-04T19:00", for: "us", last: true };
  await bot.use("cron", bins, { ...FATHER, ...group });
  const call = { action: "add", message: "Call home", at: "2027-03-04T07:00", for: "Son", last: true };
  expect((await bot.use("cron", call, FATHER)).reply.text).toMatch(/0?7:00.*0?8:00|0?8:00.*0?7:00/s);
  expect((await bot.ask("/recall dentist", FATHER)).text).toContain("Harbour Street");
  expect((await son("/recall dentist")).text).not.toContain("Harbour");

  // Thursday: a crash in the night loses nothing, and another member ticks the group's reminder.
  await bot.restart("SIGKILL");
  comes(4, "07:30");
  expect((await son("/today")).text).toContain("Call home");
  comes(4, "08:00");
  await expect.poll(() => discord.texts().at(-1)).toMatch(/^⏰.*Call home/s);
  comes(4, "19:00");
  const due = await bot.sees(/^⏰.*Bins out/s, telegram.groupId);
  await bot.ask("hecho", { ...MOTHER, group: true, replyTo: due });
  await bot.sees(/Mamá/, telegram.groupId);

  // Friday: a message goes across platforms, and its answer comes back.
  comes(5, "07:00");
  await bot.use(
    "tell",
    { to: "Son", text: "cena a las ocho", last: true },
    { ...MOTHER, saying: "dile: cena a las ocho" },
  );
  await expect.poll(() => discord.texts().at(-1)).toContain("cena a las ocho");
  await askOn(discord, "on my way", { ...SON, replyTo: discord.sent.at(-1), at: bot.now() });
  await bot.sees(/De Son: on my way/, telegram.chatOf(OTHER_MEMBER));

  // Sunday: the week in review.
  const before = tablets();
  comes(7, "07:00");
  // The days that were skipped bring one late reminder, which must not be taken for an answer.
  await expect.poll(tablets).toBe(before + 1);
  expect((await bot.use("cron", { action: "runs", job_id: "1" }, FATHER)).text).toMatch(/done/i);
  expect((await bot.ask("/week", OMA)).text).toMatch(/Montag.*Tabletten/s);
  expect(bot.claude.count).toBe(8);
});
