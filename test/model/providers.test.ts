import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { MINUTE, SECOND } from "../../src/lib/clock.ts";
import { modelFetch } from "../../src/model/http.ts";
import { call, FakeClaude } from "../fakes/claude.ts";
import { pictureOf } from "../fakes/images.ts";
import { startBellhop } from "../support/bellhop.ts";
import { PROVIDERS } from "../support/world.ts";

const PHOTO = {
  file: { kind: "image", name: "dot.png", mediaType: "image/png", data: await pictureOf(8, 8) },
} as const;
const save = (fact: string): [string, object] => ["memory_save", { fact }];

describe.each(PROVIDERS)("a small model that speaks %s", (provider) => {
  const start = (model = {}, more = {}) =>
    startBellhop({ provider, config: { model: { name: "small", ...model }, ...more } });

  it("runs the calls of one response, and answers from their results", async () => {
    const { ask, claude } = await start();
    claude.script({ calls: [save("I row"), save("I sail")] }, ({ results }) => `${results.length} saved`);
    expect((await ask("go")).text).toContain("2 saved");
    expect((await ask("/memory")).text).toMatch(/I row.*I sail/s);
  });

  it.each(['{"fact": "I row', "[1]"])("is told when its arguments are %s", async (json) => {
    const { ask, claude } = await start();
    claude.script({ calls: [["memory_search", json]] });
    await ask("go");
    expect(claude.requests[1]!.results).toEqual([
      { failed: true, text: expect.stringContaining("not a valid JSON object") },
    ]);
  });

  it.each([
    "Failed to parse tool call arguments as JSON: syntax error",
    "Failed to parse input at pos 12: <tool_call>{",
    `error parsing tool call: raw='{"query": "context window', err=unexpected end of JSON input`,
  ])("is asked to call again when its server says %s", async (message) => {
    const { ask, claude } = await start();
    claude.script({ error: { status: 500, message } }, "Here.");
    expect((await ask("go")).text).toBe("Here.");
    expect(claude.requests[1]!.last).toMatch(/go.*not a valid JSON object/s);
    await ask("/new");
    claude.otherwise = { error: { status: 500, message } };
    expect((await ask("again")).text).toContain(message.slice(0, 20));
    expect(claude.count).toBe(5);
  });

  it("summarises a long turn beside many facts, in a window that takes neither whole", async () => {
    const facts = Array.from({ length: 400 }, (_, at) => `- keeps item ${at} on the shelf in the cellar\n`).join("");
    const { ask, claude, chat, write } = await start({ context_window: 4096 });
    claude.script("海".repeat(3000));
    await ask("tell me of the sea");
    write({ "memory/MEMORY.md": facts });
    claude.script({ text: '{"summary": "The', stop: "max_tokens" }, '{"summary": "The sea."}');
    chat.say("/compact");
    await expect.poll(() => chat.texts().at(-1)).toContain("Compacted.");
    expect(claude.requests.at(-1)!.last).toContain("tell me of the sea");
  });

  it.each(["<think>Let me see.</think>\n\nFour.", "Let me see.\n</think>\n\nFour."])(
    "hides the reasoning in %j",
    async (text) => {
      const { ask, claude } = await start();
      claude.script(text);
      expect((await ask("2+2?")).text).toBe("Four.");
    },
  );

  it.each(["drop", "overloaded", "early-end"] as const)("asks again after a stream's %s", async (breakWith) => {
    const { ask, claude } = await start({ fallback: "large" });
    claude.script({ text: "Hal", breakWith }, "Whole.");
    expect((await ask("go")).text).toBe("Whole.");
    expect(claude.requests.map(({ body }) => body.model)).toEqual(["small", "large"]);
  });

  it("is sent pictures, and goes on without them if it cannot see", async () => {
    const { ask, claude } = await start();
    claude.script(
      { error: { status: 500, message: "image input is not supported - hint: you may need to provide the mmproj" } },
      "Hm.",
    );
    expect((await ask("look", PHOTO)).text).toBe("This model cannot see pictures.\n\nHm.");
    expect((await ask("hi")).text).toBe("You said: hi");
    expect(claude.requests.map(({ body }) => JSON.stringify(body).includes("base64"))).toEqual([true, false, false]);
  });

  it("gets a shorter history when the server finds it too long", async () => {
    const { ask, claude } = await start();
    await ask("the first");
    claude.script({
      error: { status: 400, message: "request (4200 tokens) exceeds the available context size (4096 tokens)" },
    });
    expect((await ask("the second")).text).toBe("You said: the second");
    expect(JSON.stringify(claude.requests.at(-1)!.body)).not.toContain("the first");
  });

  it("keeps the summary of turns that an overflow has left out, also through the next overflow", async () => {
    const { ask, claude, clock, app } = await start({ context_window: 8000 });
    const tooLong = { error: { status: 400, message: "the request exceeds the available context size" } };
    const sent = () => JSON.stringify(claude.requests.at(-1)!.body.messages);
    await ask(`first ${"word ".repeat(200)}`);
    const usage = { input_tokens: 5000, prompt_tokens: 5000 };
    claude.script(tooLong, "Two.", { text: "Three.", usage }, '{"summary": "They spoke of walnuts."}');
    await ask("second");
    await ask("third");
    expect(sent()).not.toContain("first word");
    await clock.advance(SECOND);
    await expect.poll(() => app.store.db.selectFrom("pending_turns").select("turn").execute()).toHaveLength(2);
    await ask("fourth");
    expect(sent()).toMatch(/walnuts.*second.*third.*fourth/);
    claude.script(tooLong);
    await ask("fifth");
    await ask("sixth");
    expect(sent()).toMatch(/walnuts.*fifth.*sixth/);
    expect(sent()).not.toContain("second");
  });

  it("is never sent more than its window, even of one tool's result", async () => {
    const { ask, claude, write } = await start({ context_window: 4096 });
    write({ "workspace/files/owner/long.txt": "tide ".repeat(3800) });
    claude.script(call("read_file", { path: "long.txt" }));
    expect((await ask("read it")).text).toBe("Done.");
    for (let turn = 0; turn < 6; turn++) await ask("wave ".repeat(400));
    expect(claude.largest!.bytes / 4).toBeLessThan(4096);
  });

  it("gets the beginning of a file that its window cannot hold, and the person's words whole", async () => {
    const { ask, claude } = await start({ context_window: 3000 });
    const data = Buffer.from(`Clause one. ${"terms ".repeat(1200)}`);
    const words = `sum it up${", please".repeat(100)}`;
    const file = { kind: "file", name: "lease.txt", mediaType: "text/plain", data } as const;
    expect((await ask(words, { file })).text).toBe(`You said: ${words}`);
    expect(claude.requests.at(-1)!.last).toMatch(/Clause one.*Cut to fit/s);
  });

  it("answers a short message whose skill is too long for its window", async () => {
    const { ask, claude } = await startBellhop({
      provider,
      config: { model: { name: "small", context_window: 3000 } },
      files: {
        "workspace/skills/knots/SKILL.md": `---\nname: knots\ndescription: Knots.\ntriggers:\n  - { type: keyword, keywords: [bowline] }\n---\nBe brief. ${"Tie it. ".repeat(900)}`,
      },
    });
    expect((await ask("a bowline?")).text).toBe("You said: a bowline?");
    expect(claude.requests.at(-1)!.last).toMatch(
      /Be brief.*Cut to fit your context window.\]\n<\/skill_instructions>/s,
    );
  });

  it("may take minutes to load, and the person is told", async () => {
    const { chat, claude, clock } = await start();
    const { reached, release } = claude.hold();
    chat.say("hi");
    await reached;
    await clock.advance(25 * SECOND);
    await expect.poll(() => chat.texts()).toEqual([expect.stringContaining("The model is loading")]);
    await clock.advance(2 * MINUTE);
    release("Here.");
    await expect.poll(() => chat.texts().slice(1)).toEqual(["Here."]);
    expect(claude.count).toBe(1);
  });

  it("says that a server which answers 503 is still loading the model", async () => {
    const { chat, claude, clock } = await start();
    claude.otherwise = { error: { status: 503, message: "Loading model" } };
    chat.say("hi");
    await expect.poll(() => clock.advance(SECOND).then(() => chat.texts())).not.toEqual([]);
    expect(chat.texts()).toEqual([expect.stringContaining("The model is loading")]);
  });

  it.each([
    [403, "Your key may not use this model", /lacks a permission.*may not use this model/],
    [400, "You have reached your specified API usage limits", /raise it.*specified API usage limits/],
    [402, "Insufficient credits", /top it up/],
  ])("names the cause of a %i that says %s", async (status, message, notice) => {
    const { ask, claude } = await start();
    claude.script({ error: { status, message } });
    expect((await ask("hi")).text).toMatch(notice);
  });

  it("goes on in the middle of a turn on the other protocol, and comes back", async () => {
    const other = await FakeClaude.start(provider === "openai" ? "anthropic" : "openai");
    onTestFinished(() => other.close());
    const { name: _, ...section } = { name: "", ...other.config };
    const { ask, claude } = await start({ fallback: "other/spare" }, { providers: { other: section } });
    claude.script(
      { calls: [save("I row")] },
      { error: { status: 503 } },
      ({ results }) => `Back with ${results.length}.`,
    );
    other.script({ calls: [save("I sail")], deltas: [{ reasoning_content: "Hm." }] });
    expect((await ask("go")).text).toContain("Back with 1.");
    expect(other.requests).toMatchObject([{ body: { model: "spare" }, results: [{ failed: false }] }]);
    expect(other.refusals).toEqual([]);
  });

  it("names a doubled /v1 and a wrong protocol", async () => {
    const bellhop = await start();
    const { url } = bellhop.claude;
    bellhop.configure({ model: { base_url: provider === "openai" ? `${url}/v1/v1` : `${url}/v1` } });
    await bellhop.restart();
    expect((await bellhop.ask("hi")).text).toContain("doubled /v1");
    await bellhop.ask("/stop");
    bellhop.configure({
      model:
        provider === "openai"
          ? { provider: "anthropic", base_url: url }
          : { provider: "openai", base_url: `${url}/v1` },
    });
    await bellhop.restart();
    expect((await bellhop.ask("hi")).text).toContain(`Set model.provider to ${provider}`);
  });
});

describe("Chat Completions", () => {
  const start = (config = {}) => startBellhop({ provider: "openai", config });

  it("hands a server's reasoning and signatures back with its calls", async () => {
    const { ask, claude } = await start();
    const extra_content = { google: { thought_signature: "sig" } };
    const listing = (id: string) => ({ index: 0, id, function: { name: "memory_search", arguments: "{}" } });
    const detail = (text: string) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, text }] });
    claude.script({
      deltas: [
        { reasoning_content: "Hm." },
        detail("a"),
        detail("b"),
        { tool_calls: [{ ...listing("one"), extra_content }, listing("two")] },
      ],
    });
    await ask("go");
    expect(claude.requests[1]!.body.messages.at(-3)).toMatchObject({
      reasoning_content: "Hm.",
      reasoning_details: [{ text: "ab" }],
      tool_calls: [{ id: "one", extra_content }, { id: "two" }],
    });
  });

  it("learns which limit a server takes", async () => {
    const { ask, claude } = await start();
    claude.script({
      error: { status: 400, message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead." },
    });
    await ask("one");
    await ask("two");
    expect(claude.requests.map(({ body }) => body.max_completion_tokens)).toEqual([undefined, 16_000, 16_000]);
  });

  it.each([{}, { effort: "high" }])(
    "turns reasoning off for a model that takes tools only so, with %j",
    async (model) => {
      const { ask, claude } = await start({ model: { name: "gpt-5.6-terra", ...model } });
      claude.script("One.", "Two.");
      expect([(await ask("one")).text, (await ask("two")).text]).toEqual(["One.", "Two."]);
      expect(claude.refusals.splice(0)).toEqual([expect.stringContaining("reasoning_effort")]);
    },
  );

  it("takes a comment that comes with the headers for a sign of life", async () => {
    const server = createServer((_, response) => response.write(": PROCESSING\n\n"));
    onTestFinished(() => server.close().closeAllConnections());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const alive = vi.fn();
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const { body } = await modelFetch(undefined)(url, { headers: new Headers(), alive });
    for await (const _ of body!) break;
    expect(alive).toHaveBeenCalled();
  });

  it("learns the window from the list of models", async () => {
    const { ask, claude } = await start();
    claude.models = [{ id: "small", max_model_len: 4096 }];
    await ask("hi");
    expect(claude.requests[0]!.body.max_tokens).toBeLessThan(4096 - 1500);
  });

  it.each([
    [{}, "$0.00"],
    [{ small: { input: 10, output: 0, cache_read: 1 } }, "$1.90"],
  ])("prices a local server at %j, cached tokens apart", async (prices, cost) => {
    const { ask, claude } = await start({ prices });
    claude.script({
      text: "Hi.",
      usage: { prompt_tokens: 1_000_000, prompt_tokens_details: { cached_tokens: 900_000 } },
    });
    await ask("hi");
    expect((await ask("/usage")).text).toContain(cost);
  });

  it("sends no key of another service", async () => {
    const env = { ANTHROPIC_API_KEY: "sk-ant-not-for-you", OPENAI_API_KEY: "sk-nor-this" };
    const { app } = await startBellhop({ provider: "openai", env, config: { model: { api_key: null } } });
    expect(app.config.model.api_key).toBeUndefined();
  });
});

describe("Claude", () => {
  it("is not called unreachable while it pings", async () => {
    const { chat, claude, clock } = await startBellhop();
    let finish!: () => void;
    claude.script({
      content: [{ type: "text", text: "At last." }],
      pause: new Promise<void>((resolve) => (finish = resolve)),
    });
    chat.say("think hard");
    await expect.poll(() => claude.count).toBe(1);
    for (let pings = 0; pings < 8; pings++) {
      await claude.ping();
      await new Promise((resolve) => setTimeout(resolve, 30));
      await clock.advance(10 * SECOND);
    }
    finish();
    await expect.poll(() => chat.texts()).toEqual(["At last."]);
  });

  it("asks for a workspace, and sends it", async () => {
    const bellhop = await startBellhop();
    bellhop.claude.workspace = "wrkspc_1";
    expect((await bellhop.ask("hi")).text).toContain("model.workspace_id");
    bellhop.configure({ model: { workspace_id: "wrkspc_1" } });
    await bellhop.restart();
    await bellhop.ask("again");
    await expect.poll(() => bellhop.chat.texts().at(-1)).toContain("You said");
  });
});
