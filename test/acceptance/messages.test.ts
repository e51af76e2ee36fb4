import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { describe, expect, it, onTestFinished } from "vitest";
import { call } from "../fakes/claude.ts";
import type { FakeDiscord } from "../fakes/discord.ts";
import type { SayOptions } from "../fakes/platform.ts";
import type { FakeTelegram } from "../fakes/telegram.ts";
import { startService } from "../fakes/web-service.ts";
import { tempHome } from "../support/home.ts";
import { runBellhop, spawnBellhop } from "../support/process.ts";
import { askOn, makeWorld, PLATFORMS, type WorldOptions } from "../support/world.ts";

const NOTE = {
  kind: "file",
  name: "note.txt",
  mediaType: "text/plain",
  data: Buffer.from("The gate is green"),
} as const;
const SERVER = join(import.meta.dirname, "../fakes/mcp-server.mjs");

async function start<Fake extends FakeTelegram | FakeDiscord>(options: WorldOptions = {}) {
  const world = await makeWorld(options);
  spawnBellhop(world);
  await world.chat.ready();
  /** What the model was given for this message. */
  const seen = async (text: string, said?: SayOptions) => {
    const before = world.claude.count;
    await askOn(world.chat, text, said);
    await expect.poll(() => world.claude.count).toBeGreaterThan(before);
    return world.claude.requests.at(-1)!.last.replaceAll("\\n", "\n");
  };
  const pictures = () =>
    JSON.stringify(world.claude.requests.at(-1)!.body.messages.at(-1)).split('"type":"image"').length - 1;
  return { ...world, chat: world.chat as Fake, seen, pictures };
}

async function photo(background: string) {
  const data = await sharp({ create: { width: 8, height: 8, channels: 3, background } })
    .png()
    .toBuffer();
  return { kind: "image", name: `${background}.png`, data } as const;
}

const expectAll = (text: string, ...parts: string[]) => parts.forEach((part) => expect(text).toContain(part));

describe.each(PLATFORMS)("on %s", (platform) => {
  it("shows the model both photos of a photo sent in reply to one, and a later edit", async () => {
    const { chat, seen, pictures } = await start({ platform });
    const first = chat.say("at five", { group: true, from: "1002", file: await photo("red") });
    await seen("Which one?", { group: true, mention: true, replyTo: first, file: await photo("blue") });
    expect(pictures()).toBe(2);
    chat.edit(first, "at six");
    expect(await seen("When?", { group: true, mention: true })).toContain("at six");
  });

  it("shows paths, formulas and identifiers as written, and no raw markup", async () => {
    const { chat, claude } = await start({ platform });
    const exact = String.raw`C:\Users\me\.ssh\config $x\,dx$ __init__.py https://en.wikipedia.org/wiki/Porto_(city)`;
    claude.script(`${exact}\n**注意：**明天下雨<br>好\n\n\`\`\`markdown\n\`\`\`sh\nls\n\`\`\`\n\`\`\`\n\n**After**`);
    expect((await askOn(chat, "hi")).text).toBe(`${exact}\n注意：明天下雨\n好\n\n\`\`\`sh\nls\n\`\`\`\n\nAfter`);
  });

  it("gives up only the file when an upload is refused with a 403", async () => {
    const { chat, claude } = await start({ platform });
    await askOn(chat, "Keep this", { file: NOTE });
    claude.script(call("send_file", { path: "note.txt" }), "Here it is.");
    chat.fail("upload", { status: 403, code: 400001, description: "Forbidden" });
    chat.say("Send it back");
    await expect.poll(() => chat.texts().at(-1)).toMatch(/could not be delivered \(note\.txt was refused by \w+: 403/);
  });
});

describe("on Discord", () => {
  it("shows the model the embed, components or forward that a message replies to", async () => {
    const { chat, seen } = await start<FakeDiscord>({ platform: "discord" });
    const about = (raw: object) => seen("What is this?", { replyTo: chat.say("", { bot: true, raw }) });
    const embed = {
      title: "Build",
      url: "https://ci.test/1",
      author: { name: "CI" },
      fields: [{ name: "Step", value: "lint" }],
      footer: { text: "main" },
    };
    expectAll(await about({ embeds: [embed] }), "CI\nBuild (https://ci.test/1)\nStep: lint\nmain");
    const accessory = { type: 2, style: 5, label: "Track", url: "https://post.test/1" };
    const section = { type: 9, components: [{ type: 10, content: "Due <t:1800000000:F> in <#300>" }], accessory };
    const menu = { type: 1, components: [{ type: 3, options: [{ label: "Leave it" }] }] };
    expectAll(
      await about({ components: [{ type: 17, components: [section, menu] }] }),
      "Due 2027-01-15 08:00 UTC in #Group 300\n[Button: Track (https://post.test/1)]\n[Menu: Leave it]",
    );
    expectAll(
      await about({ message_snapshots: [{ message: { content: "Bins on Friday", embeds: [embed] } }] }),
      "Bins on Friday",
      "Step: lint",
    );
    const answers = [{ answer_id: 1, poll_media: { text: "Pizza" } }];
    const poll = { question: { text: "Dinner?" }, answers, results: { answer_counts: [{ id: 1, count: 2 }] } };
    expectAll(await about({ poll }), "Dinner? (Pizza: 2 votes)");
    expectAll(await seen("https://ci.test/1", { raw: { embeds: [embed] } }), "Link preview", "Step: lint");
  });

  it("shows the model a thread's title and the message that it was opened on, once", async () => {
    const { chat, seen, pictures } = await start<FakeDiscord>({ platform: "discord" });
    const { id } = chat.say("The boiler shows error F28", { group: true, from: "1002", file: await photo("red") });
    const inThread = { group: true, thread: id, mention: true };
    expectAll(await seen("What now?", inThread), `Thread ${id}`, "The boiler shows error F28");
    expect(pictures()).toBe(1);
    expect(await seen("And then?", inThread)).not.toContain("F28");
  });

  it("offers and answers commands only in servers that have it and in its own direct messages", async () => {
    const { chat } = await start<FakeDiscord>({ platform: "discord" });
    await askOn(chat, "/remember the safe's code is 4711");
    await expect.poll(() => chat.callsTo("setCommands")).toHaveLength(1);
    for (const command of chat.callsTo("setCommands")[0].body)
      expect(command).toMatchObject({ contexts: [0, 1], integration_types: [0] });
    const onAccount = { authorizing_integration_owners: { 1: "1001" } };
    const withFriend = { raw: { ...onAccount, context: 2, channel: { id: "555", type: 1 } } };
    for (const elsewhere of [withFriend, { group: true, raw: onAccount }]) {
      chat.slash("memory", "", elsewhere);
      expect(await chat.nextSent()).toMatchObject({
        ephemeral: true,
        text: expect.stringContaining("I answer only in"),
      });
    }
    chat.slash("memory", "", { raw: onAccount });
    expect((await chat.nextSent()).text).toContain("4711");
    expect(chat.sent).toHaveLength(4);
  });
});

describe("on Telegram", () => {
  it("shows the model checklists, contacts, quotes and other chats' messages", async () => {
    const { chat, seen } = await start<FakeTelegram>();
    const checklist = {
      title: "Trip",
      tasks: [
        { id: 1, text: "Tent", completion_date: 5 },
        { id: 2, text: "Stove" },
      ],
    };
    expectAll(await seen("", { raw: { checklist } }), "Trip\n☑ Tent\n☐ Stove");
    chat.say("", {
      raw: { checklist_tasks_done: { checklist_message: { message_id: 1, checklist }, marked_as_done_task_ids: [2] } },
    });
    expectAll(await seen("What is left?"), "☑ Tent\n☑ Stove");

    const vcard =
      "BEGIN:VCARD\r\nTEL;CELL:+49 1\r\nTEL;WORK:+49 2\r\nEMAIL:bo@exam\r\n ple.test\r\nORG;ENCODING=QUOTED-PRINTABLE:M=C3=BCller\r\nEND:VCARD";
    expectAll(
      await seen("", { raw: { contact: { first_name: "Bo", phone_number: "+49 1", vcard } } }),
      "+49 2",
      "bo@example.test",
      "Müller",
    );

    const origin = { type: "channel", date: 1_700_000_000, chat: { title: "News" } };
    const invoice = { title: "Boots", description: "Size 40", currency: "EUR", total_amount: 4950 };
    expectAll(
      await seen("Fair?", { raw: { external_reply: { origin, invoice } } }),
      "News",
      "Boots, Size 40, 49.50 EUR",
      "2023",
    );

    const entities = [{ type: "strikethrough", offset: 3, length: 4 }];
    const reply_markup = { inline_keyboard: [[{ text: "Map", url: "https://map.test" }]] };
    const replyTo = chat.say("at five six", { bot: true, raw: { entities, reply_markup } });
    expectAll(
      await seen("Why?", { replyTo, raw: { quote: { text: "six" } } }),
      '"text":"six"',
      "at ~~five~~ six",
      "Map (https://map.test)",
    );

    const item = {
      label: "1.",
      has_checkbox: true,
      blocks: [{ type: "paragraph", text: { type: "url", text: "Pay", url: "https://pay.test" } }],
    };
    const blocks = [
      { type: "list", items: [item] },
      { type: "mathematical_expression", expression: "x^2" },
    ];
    expectAll(await seen("", { raw: { rich_message: { blocks } } }), "1. ☐ Pay (https://pay.test)\nx^2");

    const topic = { message_id: 12, forum_topic_created: { name: "Boiler" } };
    expectAll(await seen("What now?", { thread: "12", raw: { reply_to_message: topic } }), 'thread "Boiler"');
  });

  it("shows the model where a live location is now, and answers none of its moves", async () => {
    const { chat, claude, seen } = await start<FakeTelegram>();
    const at = (latitude: number) => ({ location: { latitude, longitude: 13.4, live_period: 900 } });
    const { raw } = chat.say("", { raw: at(52.1) });
    await chat.nextSent();
    for (const latitude of [52.2, 52.3]) chat.push({ edited_message: { ...raw, ...at(latitude) } });
    expect((await seen("Where am I?")).match(/52\.\d, 13\.4/g)).toEqual(["52.3, 13.4"]);
    expect(claude.requests).toHaveLength(2);
  });

  it("has round videos and audio files transcribed", async () => {
    const service = await startService(() => ({ body: JSON.stringify({ text: "Buy oat milk" }) }));
    onTestFinished(service.close);
    const { chat, seen } = await start<FakeTelegram>({ config: { transcription: { base_url: service.url } } });
    const { file_id } = chat.say("", { bot: true, file: NOTE }).raw.document;
    expectAll(await seen("", { raw: { video_note: { file_id } } }), "[Voice note:] Buy oat milk");
    expectAll(
      await seen("", { raw: { audio: { file_id, performer: "Bo", title: "Memo" } } }),
      "Bo - Memo.mp3",
      "Buy oat milk",
    );
    expect(service.received.map(({ body }) => /filename="\w+(.+?)"/.exec(body.toString())?.[1])).toEqual([
      ".mp4",
      ".mp3",
    ]);
  });

  it.each([true, false])("reads a file from a self-hosted server whose --local is %s", async (local) => {
    const dir = tempHome();
    const { chat, seen } = await start<FakeTelegram>(
      local ? {} : { config: { channels: { telegram: { data_dir: dir } } } },
    );
    chat.selfHosted = { dir, local };
    expectAll(await seen("Read this", { file: NOTE }), "The gate is green");
  });

  it("reads nothing but the bot's media, whatever path the server names", async () => {
    const { chat, claude, home, write } = await start<FakeTelegram>();
    const folder = join(home, "server", chat.token);
    write({ "private/a.txt": "private-marker", [`server/${chat.token}/td.binlog`]: "private-marker" });
    mkdirSync(join(folder, "documents"));
    symlinkSync(join(home, "private/a.txt"), join(folder, "documents/link.txt"));
    symlinkSync(join(home, "private"), join(folder, "photos"));
    const inside = ["td.binlog", "../../private/a.txt", "documents/link.txt", "photos/a.txt"];
    for (const file_path of [join(home, "private/a.txt"), ...inside.map((path) => `${folder}/${path}`)]) {
      chat.fail("getFile", { answer: { status: 200, body: { ok: true, result: { file_path } } } });
      expect((await askOn(chat, "", { file: NOTE })).text).toMatch(/could not download that file/);
    }
    expect(claude.requests).toEqual([]);
  });
});

describe("an MCP server", () => {
  it("starts from an entry with ~, defaults and a # in a variable, and all of its result reaches the model", async () => {
    const args = ["~/mcp-server.mjs", "${SHELF}", "${UNSET:-second}"];
    const { chat, claude, pictures } = await start({
      config: { mcp: { servers: { pantry: { command: process.execPath, args, trusted: true } } } },
      files: { ".env": "\ufeffexport SHELF=front#back # where\r\n" },
      env: { HOME: join(SERVER, "..") },
    });
    const run = async (tool: string, input = {}) => {
      claude.script(call("skill_run", { skill: "pantry", tool, input }), "Done.");
      await askOn(chat, "Go on");
      return claude.requests.at(-1)!.last;
    };
    expect(await run("arguments")).toContain('["front#back","second"]');
    const content = [
      { type: "text", text: "Found 1." },
      { type: "image", mimeType: "image/png", data: (await photo("red")).data.toString("base64") },
      { type: "image", mimeType: "image/png", data: "AAAA" },
      { type: "audio", mimeType: "audio/wav", data: "AAAA" },
      { type: "resource_link", name: "list", uri: "file:///list.md", description: "What to buy" },
      { type: "resource", resource: { uri: "file:///a.txt", text: "Flour" } },
      { type: "resource", resource: { uri: "file:///b.csv", mimeType: "text/csv", blob: btoa("rice,2") } },
    ];
    const result = await run("echo", { result: { content, structuredContent: { jars: 7 } } });
    expectAll(
      result,
      "Found 1.",
      '{"jars":7}',
      "audio/wav",
      "What to buy",
      "file:///a.txt]\nFlour",
      "rice,2",
      "3 bytes. It is not",
    );
    expect(pictures()).toBe(1);
    const twice = { content: [{ type: "text", text: '{ "jars": 8 }' }], structuredContent: { jars: 8 } };
    expect((await run("echo", { result: twice })).match(/jars/g)).toHaveLength(1);
  });

  it("does not start on a .env line that would be misread", async () => {
    const { code, stderr } = await runBellhop(await makeWorld({ files: { ".env": "A=1\nKEY: value\n" } }), ["start"]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/\.env:2: This line is not NAME=value/)]);
  });
});
