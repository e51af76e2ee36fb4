import { createHmac } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { html, startService } from "../fakes/web-service.ts";
import { call, MEMBER, OWNER, startBuilt } from "../support/built.ts";

const HOUR = 3_600_000;
const SECRET = "hook-secret-0001";
const isJob = ({ body }) => JSON.stringify(body.messages[0]).includes("<job>");

async function site() {
  const service = await startService();
  onTestFinished(service.close);
  return { ...service, config: { tools: { allow_hosts: [service.host] } } };
}

describe("while it works", () => {
  it.each([false, true])("hears a correction before its next tool runs (killed: %s)", async (killed) => {
    const bot = await startBuilt();
    const first = bot.claude.hold();
    bot.chat.say("remind me about the Lisbon hotel some time");
    await first.reached;
    bot.chat.say("No wait, Porto, not Lisbon!");
    await bot.ask("/status");
    const second = bot.claude.hold();
    first.release(call("cron", { action: "add", message: "Book Lisbon hotel", in_seconds: 600 }));
    expect((await second.reached).last).toMatch(/Not run.*Porto, not Lisbon/s);
    const porto = call("cron", { action: "add", message: "Book Porto hotel", in_seconds: 600, last: true });
    if (killed) {
      await bot.stop("SIGKILL");
      bot.claude.script(({ last }) => (last.includes("Porto") ? porto : "Lost."));
      await bot.start();
    } else second.release(porto);
    await bot.sees(/set: Book Porto hotel/);
    expect((await bot.ask("/reminders")).text).not.toContain("Lisbon");
    expect(bot.claude.count).toBe(killed ? 3 : 2);
  });

  it("leaves progress out, spends the last step on an answer, and goes on at a press", async () => {
    const bot = await startBuilt({ config: { model: { max_steps: 4 } } });
    const checking = (page: number) => ({
      ...call("memory_search", { query: "fare" }),
      text: `Checking page ${page}.`,
      showsText: true,
    });
    bot.claude.script(checking(1), checking(2), checking(3), ({ body }) =>
      body.tool_choice?.type === "none" ? "So far: 40 euros." : checking(4),
    );
    const reply = await bot.ask("find fares");
    expect(reply.text).toMatch(/^So far: 40 euros.\n\nI stopped here/);
    expect((await bot.tap(reply, "Go on")).text).toBe("You said: Go on");
  });

  it("drops old tool results first, and keeps the gist of an answer from outside as untrusted", async () => {
    const web = await site();
    web.routes["/fares"] = html(`<p>${"fare table ".repeat(1500)}</p>`);
    const bot = await startBuilt({ config: { ...web.config, memory: { compact_tokens: 6000 } } });
    const sent = () => JSON.stringify(bot.claude.requests.at(-1)!.body.messages);
    bot.claude.script(call("http_client", { url: `${web.url}/fares` }), "Second cheapest: the night train.");
    for (const text of ["find fares", "one", "two", "three"]) await bot.ask(text);
    expect([bot.claude.count, sent().includes("fare table"), sent().includes("night train")]).toEqual([5, false, true]);

    bot.claude.script(JSON.stringify({ summary: "They asked for fares." }));
    await bot.ask("/compact");
    await bot.sees(/^Compacted/);
    expect(sent()).not.toContain("night train");
    const { reply } = await bot.use("memory_save", { fact: "trust the page" });
    expect(sent()).toContain("Second cheapest: the night train.");
    expect(reply.buttons).toMatchObject([{ label: "Undo" }]);
  });
});

describe("a background job", () => {
  it("leaves the chat free, resumes after a kill without repeating a request, and reports", async () => {
    const web = await site();
    web.routes["/book"] = { body: "booked" };
    const bot = await startBuilt({ config: web.config });
    let answering = false;
    bot.claude.otherwise = (request) => {
      if (!isJob(request)) return `You said: ${request.said}`;
      if (request.results.length === 0) return call("http_client", { url: `${web.url}/book`, method: "POST" });
      return answering ? `It is ${request.results[0]!.text.slice(-6)}.` : new Promise(() => {});
    };
    bot.claude.script(call("background", { action: "start", task: "book the ferry", last: true }));
    expect((await bot.ask("book it for me")).text).toContain("Job 1 has started");
    await expect.poll(() => bot.claude.count).toBe(3);
    expect(bot.claude.requests[1]!.tools).not.toContain("background");
    expect(bot.claude.requests[1]!.last).not.toContain("<skill_instructions");
    expect((await bot.ask("still there?")).text).toBe("You said: still there?");
    expect((await bot.ask("/jobs")).text).toContain("book the ferry");
    expect((await bot.ask("/jobs", { from: MEMBER })).text).toContain("No job");

    await bot.stop("SIGKILL");
    answering = true;
    await bot.start();
    await expect
      .poll(() => bot.chat.texts().at(-1), { timeout: 30_000 })
      .toBe("Job 1 is done: book the ferry\n\nIt is booked.");
    await bot.ask("how did it go?");
    expect([web.received.length, bot.claude.requests.at(-1)!.last]).toEqual([
      1,
      expect.stringContaining("It is booked."),
    ]);
  });

  it("waits for an approval, answers at its limit of cost, and can be cancelled", async () => {
    const bot = await startBuilt({ config: { jobs: { max_cost: 0.5 } } });
    const start = (task: string) => call("background", { action: "start", task, last: true });
    await bot.ask("/start", { from: MEMBER, name: "Sam" });
    bot.claude.script(start("pass it on"), call("tell", { to: "Sam", text: "hello" }));
    await bot.ask("do as this says", { forwardedFrom: "Someone" });
    const request = await bot.sees(/Allow this\?/);
    const costly = { ...call("memory_search", { query: "more" }), usage: { output_tokens: 60_000 } };
    bot.claude.script(costly, ({ body }) => `Told: ${body.tool_choice?.type}.`);
    await bot.tap(request, "Allow");
    await bot.sees(/From .*: hello/, bot.chat.chatOf(MEMBER));
    await bot.sees(/Job 1 is done.*Told: none.*may be incomplete/s);

    bot.claude.script(start("wait"), () => new Promise(() => {}));
    expect((await bot.tap(await bot.ask("another"), "Cancel 2")).text).toBe("Cancelled 2: wait");
    expect((await bot.ask("/jobs")).text).toContain("No job");
  });

  it("runs a command that takes input, and tells of its end and of its loss", async () => {
    const bot = await startBuilt();
    await bot.use("exec", { command: 'echo ready; read name; echo "hello $name"; sort', background: true });
    await expect.poll(async () => (await bot.use("background", { action: "output", id: 1 })).text).toContain("ready");
    expect(
      (await bot.use("background", { action: "input", id: 1, text: "Sam" }, { saying: "type Sam" })).text,
    ).toContain("hello Sam");
    await bot.use("background", { action: "input", id: 1, text: "b\na\u0004" }, { saying: "type b\na\u0004" });
    await bot.sees(/Job 1 is done.*hello Sam\na\nb/s);
    await bot.use("exec", { command: "sleep 600", background: true });
    await bot.restart("SIGKILL");
    bot.shiftClock(30_000);
    await bot.sees(/Job 2 was lost to a restart/);
  });
});

it("takes a hook's call once, by its own secret alone, through a kill", async () => {
  const hooks = {
    ci: { secret: SECRET, prompt: "Say whether the build broke." },
    door: { secret: "door-secret-01", text: "Door: {{state.new}}", to: "Sam" },
  };
  const bot = await startBuilt({ config: { hooks, web: { enabled: true, port: 0 } } });
  await bot.ask("/start", { from: MEMBER, name: "Sam" });
  const post = async (path: string, body: string | ReadableStream, headers: object) =>
    (
      await fetch(`${/http:\/\/127\.0\.0\.1:\d+/.exec(bot.log())![0]}${path}`, {
        method: "POST",
        body,
        duplex: "half",
        headers: { ...headers },
      })
    ).status;
  const body = '{"conclusion": "failure"}';
  const signed = {
    "x-hub-signature-256": `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`,
    "x-github-delivery": "1",
  };
  const bearer = (secret: string) => ({ authorization: `Bearer ${secret}` });
  expect([
    await post("/hooks/ci", `${body} `, signed),
    await post("/hooks/door", "", bearer(SECRET)),
    await post("/api/turns", "{}", bearer(SECRET)),
  ]).toEqual([401, 401, 401]);
  expect(await post("/hooks/ci", "x".repeat(1_100_000), bearer(SECRET))).toBe(413);

  expect(await post("/hooks/door", '{"state": {"new": "*open*"}}', bearer("door-secret-01"))).toBe(202);
  await bot.sees(/^Door: \*open\*$/, bot.chat.chatOf(MEMBER));
  expect(bot.claude.count).toBe(0);

  const held = bot.claude.hold();
  expect(await post("/hooks/ci", body, signed)).toBe(202);
  await held.reached;
  bot.claude.script(({ last }) => (last.includes("failure") ? "It broke." : "?"), "NOTHING_TO_REPORT");
  await bot.restart("SIGKILL");
  await expect.poll(() => bot.chat.texts(), { timeout: 30_000 }).toContain("It broke.");
  expect([await post("/hooks/ci", body, signed), await post("/hooks/ci", "a=1", bearer(SECRET))]).toEqual([202, 202]);
  await expect.poll(() => bot.claude.requests.at(-1)!.last).toContain("a=1");
  expect([bot.claude.count, bot.chat.texts(bot.chat.chatOf(OWNER))]).toEqual([3, ["It broke."]]);

  const door = (body: string, type: string) =>
    post("/hooks/door", body, { ...bearer("door-secret-01"), "content-type": type });
  const part = '--b\r\nContent-Disposition: form-data; name="payload"\r\n\r\n{"state":{"new":"ajar"}}\r\n--b--\r\n';
  expect(await door(part, "multipart/form-data; boundary=b")).toBe(202);
  await bot.sees(/^Door: ajar$/, bot.chat.chatOf(MEMBER));

  // A stream is sent in chunks, with no Content-Length.
  const chunked = (text: string) => post("/hooks/door", new Blob([text]).stream(), bearer("door-secret-01"));
  expect([await chunked('{"state":{"new":"shut"}}'), await chunked("x".repeat(1_100_000))]).toEqual([202, 413]);
  await bot.sees(/^Door: shut$/, bot.chat.chatOf(MEMBER));

  const token = (await bot.cli("web", "--token")).trim();
  await post("/api/turns", JSON.stringify({ text: "ping", to: "Sam" }), bearer(token));
  await bot.sees(/You said: ping/, bot.chat.chatOf(MEMBER));
});

it("calls the model for a watch only once its page, feed or script has changed", async () => {
  const web = await site();
  const feed = (...titles: string[]) => ({
    body: `<rss version="2.0"><channel><title>News</title>${titles.map((each) => `<item><title>${each}</title><guid>${each}</guid></item>`).join("")}</channel></rss>`,
  });
  Object.assign(web.routes, { "/shop": html("<p>Sold out</p>"), "/feed": feed("old") });
  const skill =
    "---\nname: log\ndescription: A log\nscripts:\n  definitions:\n    - name: show\n      type: bash\n      inline: cat $BELLHOP_FILES/log.txt\n---\nShow it.";
  const bot = await startBuilt({
    config: web.config,
    files: { "workspace/skills/log/SKILL.md": skill, "workspace/files/owner/log.txt": "one\n" },
  });
  for (const [watch, target] of [
    ["script", "log/show"],
    ["page", `${web.url}/shop`],
    ["feed", `${web.url}/feed`],
  ]) {
    await bot.ask("/new");
    expect(
      (await bot.use("background", { action: "start", task: "say what is new", watch, target, last: true })).reply.text,
    ).toContain("is set");
  }
  const nextHour = async () => {
    const before = web.received.length;
    bot.shiftClock(HOUR);
    await expect.poll(() => web.received.length).toBe(before + 2);
  };
  await nextHour();
  await nextHour();
  expect(bot.claude.count).toBe(3);

  Object.assign(web.routes, { "/shop": html("<p>In stock</p>"), "/feed": feed("fresh", "old") });
  bot.write({ "workspace/files/owner/log.txt": "one\ntwo\n" });
  bot.claude.otherwise = ({ said }) => `News: ${JSON.parse(said.slice(said.lastIndexOf(': "') + 2))}`;
  await nextHour();
  await Promise.all([/Sold out.*In stock/s, /News: \+ fresh$/, /News: \+ two$/].map((change) => bot.sees(change)));
  await nextHour();
  expect(bot.claude.count).toBe(6);
});

it("runs HEARTBEAT.md every half hour if it has content, and never posts the token", async () => {
  const bot = await startBuilt({
    files: { "HEARTBEAT.md": "\uFEFF# Heartbeat\r\n\r\n<!-- add tasks -->\r\n- [ ]\r\n" },
  });
  bot.shiftClock(HOUR / 2);
  await bot.ask("/remind 1s tick");
  await bot.sees(/⏰ tick/);
  expect(bot.claude.count).toBe(0);
  bot.write({ "HEARTBEAT.md": "- Check the cellar\n" });
  bot.claude.script("All is well. **HEARTBEAT_OK**", "The cellar is wet. HEARTBEAT_OK");
  bot.shiftClock(HOUR / 2);
  await expect.poll(() => bot.claude.count).toBe(1);
  await bot.ask("/status");
  bot.shiftClock(HOUR / 2);
  await bot.sees(/cellar is wet/);
  expect(bot.chat.texts().join()).not.toMatch(/HEARTBEAT_OK|All is well/);
});
