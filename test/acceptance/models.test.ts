import { expect, it, onTestFinished } from "vitest";
import type { FakeTelegram } from "../fakes/telegram.ts";
import { startService } from "../fakes/web-service.ts";
import { call, PROVIDERS, startBuilt } from "../support/built.ts";

const SAILING =
  "---\nname: sailing\ndescription: Rules at sea\ntriggers:\n  - type: keyword\n    keywords: [tide]\n---\nKeep to starboard.";

it.each(PROVIDERS)("picks a skill, remembers and reminds through %s, across a kill", async (provider) => {
  const bot = await startBuilt({ provider, files: { "workspace/skills/sailing/SKILL.md": SAILING } });
  await bot.ask("When is high tide?");
  expect(bot.claude.requests[0]!.last).toContain("Keep to starboard.");
  await bot.use("memory_save", { fact: "My boat is called Juniper" });
  expect(bot.read("memory/MEMORY.md")).toContain("Juniper");
  await bot.use("cron", { action: "add", message: "cast off", in_seconds: 600 });
  await bot.restart("SIGKILL");
  expect((await bot.ask("still there?")).text).toBe("You said: still there?");
  bot.shiftClock(600_000);
  await bot.sees(/⏰ cast off/);
});

it("names the missing key of the provider in use", async () => {
  const bot = await startBuilt();
  const home = { provider: "anthropic", base_url: bot.claude.url };
  bot.configure({ model: { name: "home/small" }, providers: { home } });
  await bot.restart();
  for (const text of ["hi", "/compact"]) expect((await bot.ask(text)).text).toContain("set providers.home.api_key");
});

it("sets up another server, if its model can call a tool", async () => {
  const bot = await startBuilt({ provider: "openai" });
  const { claude } = bot;
  bot.configure({
    model: {
      provider: "anthropic",
      name: "claude-opus-5-6",
      fast: "claude-haiku-4-5",
      api_key: "sk-ant-old",
      base_url: claude.url,
    },
  });
  const setUp = (...more: string[]) =>
    bot.run(["setup", "--provider", "local", "--base-url", `${claude.url}/v1`, "--api-key", claude.key, ...more]);
  expect((await setUp()).stderr).toContain("one of: small, large");
  expect((await setUp("--model", "small")).stderr).toContain("small did not call a tool");
  claude.script({ error: { status: 500, message: "tools param requires --jinja flag" } });
  expect((await setUp("--model", "small")).stderr).toMatch(/--jinja flag.*Start it with that option/);
  claude.script(call("ping", {}));
  expect((await setUp("--model", "large")).stdout).toContain("large can call a tool");
  expect(bot.read("config.yml")).not.toMatch(/claude-|sk-ant/);
  await bot.restart();
  await bot.ask("hi");
  expect(claude.requests.at(-1)!.body.model).toBe("large");
});

it("has doctor name a small window, a wrong address and a missing workspace", async () => {
  const bot = await startBuilt({ provider: "openai" });
  const doctor = async () => (await bot.run(["doctor"])).stdout;
  bot.claude.models = [{ id: "small", max_model_len: 4096 }];
  expect(await doctor()).toContain("window of 4096 tokens is too small");
  bot.configure({ model: { base_url: bot.claude.url } });
  expect(await doctor()).toContain(`Set it to ${bot.claude.url}/v1`);
  bot.configure({ model: { base_url: `${bot.claude.url}/api` } });
  expect(await doctor()).toContain(`Set it to ${bot.claude.url}/v1`);
  bot.configure({ model: { base_url: `${bot.claude.url.replace("http", "https")}/v1` } });
  expect(await doctor()).toContain(`does not speak TLS. Set model.base_url to ${bot.claude.url}/v1`);
  const loading = await startService();
  onTestFinished(loading.close);
  loading.routes["/v1/models"] = () => ({ status: 503, body: { error: { message: "Loading model" } } });
  bot.configure({ model: { base_url: `${loading.url}/v1` } });
  expect(await doctor()).toMatch(/WARN.*still loading the model/);
  bot.configure();
  bot.claude.workspace = "wrkspc_1";
  expect(await doctor()).toContain("Set model.workspace_id");
});

it("searches the web through SearXNG or Brave, and offers no search without either", async () => {
  const engine = await startService();
  onTestFinished(engine.close);
  const page = { title: "Tides", url: "https://tides.example/today" };
  engine.routes["/search"] = ({ url }) =>
    url.searchParams.get("format") === "json"
      ? { body: { results: [{ ...page, content: url.searchParams.get("q") }] } }
      : { status: 403 };
  const inHtml = { ...page, title: "Ebb &amp; flow", description: "High at <strong>noon</strong>" };
  engine.routes["/res/v1/web/search"] = ({ headers }) =>
    headers["x-subscription-token"] === "brave-key-0001"
      ? { body: { type: "search", web: { results: [inHtml] } } }
      : { status: 422 };
  const bot = await startBuilt({ provider: "openai" });
  await bot.ask("hi");
  expect(JSON.stringify(bot.claude.requests[0]!.body.tools)).not.toContain("web_search");

  for (const [search, found] of [
    [{ searxng_url: engine.url }, "tides.example/today\nhigh & low"],
    [
      { brave_url: engine.url, brave_api_key: "brave-key-0001" },
      "Ebb & flow\nhttps://tides.example/today\nHigh at noon",
    ],
    [{ brave_url: engine.url, brave_api_key: "wrong-key-0001" }, "check tools.search.brave_api_key"],
  ] as const) {
    bot.configure({ tools: { search } });
    await bot.restart();
    expect((await bot.use("web_search", { query: "high & low" })).text).toContain(found);
  }
});

it("names the right address when base_url has a /v1 too many", async () => {
  const bot = await startBuilt();
  bot.configure({ model: { base_url: `${bot.claude.url}/v1` } });
  await bot.restart();
  // What is wrong in the config is told in English, as its keys are.
  const remedy = `leads to a doubled /v1. Set it to ${bot.claude.url}`;
  bot.given.push(`model.base_url ${remedy}`);
  expect((await bot.ask("hi")).text).toContain(remedy);
});

it("keeps a local model's reasoning out of the preview", async () => {
  const bot = await startBuilt({ provider: "openai" });
  let release!: () => void;
  const pause = new Promise<void>((resolve) => (release = resolve));
  bot.claude.script({ text: "<think>Let me count.</think>\n\nThe answer is four, as far as I can tell.", pause });
  const reply = bot.ask("2+2?");
  const previews = () => (bot.chat as FakeTelegram).drafts.map(({ text }) => text).join();
  await expect.poll(previews).toContain("The answer is");
  release();
  expect(previews() + (await reply).text).not.toMatch(/think|count/);
});
