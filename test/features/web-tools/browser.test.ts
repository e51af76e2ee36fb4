import { execFileSync } from "node:child_process";
import dns from "node:dns/promises";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { MINUTE } from "../../../src/lib/clock.ts";
import { findProgram } from "../../../src/lib/processes/programs.ts";
import { stubResolver } from "../../fakes/resolver.ts";
import { html } from "../../fakes/web-service.ts";
import { MEMBER } from "../../support/bellhop.ts";
import { startWithServices } from "./support.ts";

beforeEach(stubResolver);

const hasBrowser = ["google-chrome", "chromium", "chromium-browser"].some((name) => findProgram(name, process.env));
if (!hasBrowser) console.warn("The browser's tests are skipped: neither Chrome nor Chromium is on PATH.");

const FORM =
  html(`<title>Shop</title><a href="/help">Help</a><form action="/found"><input name="q" aria-label="Search"></form>
  <button onclick="setTimeout(() => (this.textContent = 'Bought'), 50)">Buy</button>`);

async function start() {
  const bellhop = await startWithServices();
  for (const { routes } of [bellhop.site, bellhop.stranger]) {
    routes["/"] = FORM;
    routes["/found"] = ({ url }) => html(`<h1>Found ${url.searchParams.get("q")}</h1>`);
  }
  const browse = (action: string, input: object = {}, how = {}) => bellhop.use("browser", { action, ...input }, how);
  return { ...bellhop, browse };
}

it("refuses files and local hosts, and says when there is no browser", async () => {
  const { use, site, closed } = await startWithServices({ env: { PATH: "/nowhere" } });
  const navigate = async (url: string) => (await use("browser", { action: "navigate", url })).text;
  expect(await navigate("file:///notes.txt")).toMatch(/no web address/);
  expect(await navigate(closed.url)).toMatch(/private or local/);
  expect(await navigate(site.url)).toMatch(/^No browser was found/);
  expect((await use("browser", { action: "snapshot" })).text).toMatch(/^No page is open/);
});

describe.runIf(hasBrowser)("in Chromium", () => {
  it("does all nine actions, and takes parallel calls in order", async () => {
    const { browse, site, claude, ask, latest, use } = await start();
    const { text } = await browse("navigate", { url: site.url });
    expect(text).toContain(`/url: ${site.url}/help`);
    await browse("click", { selector: /button "Buy" \[ref=(\w+)/.exec(text)![1] });
    expect((await browse("wait", { text: "Bought" })).text).toContain('button "Bought"');
    expect((await browse("inspect", { selector: "input" })).text).toMatch(/^<input name="q"/);
    await browse("screenshot");
    expect(JSON.stringify(latest().body.messages.at(-1))).toContain('"media_type":"image/png"');
    expect((await use("read_file", {})).text).toContain("screenshot.png");
    const steps = [
      { action: "navigate", url: site.url },
      { action: "type", selector: "input", text: "tea" },
      { action: "press", key: "Enter" },
      { action: "wait", selector: "h1" },
      { action: "evaluate", script: "({ heading: document.querySelector('h1').textContent })" },
      { action: "snapshot" },
    ];
    claude.script({ calls: steps.map((step) => ["browser", step]) });
    await ask("search");
    expect(latest().results.slice(-2)).toEqual([
      { failed: false, text: '{"heading":"Found tea"}' },
      { failed: false, text: expect.stringContaining('heading "Found tea"') },
    ]);
  });

  it("holds every request of a page to the address guard", async () => {
    const { browse, site, closed } = await start();
    site.routes["/away"] = { status: 302, headers: { location: closed.url } };
    site.routes["/"] = html(`<img src="${closed.url}/a"><iframe src="http://intranet.test:${closed.port}"></iframe>
      <script>const socket = new Promise((done) => (new WebSocket("ws://${closed.host}").onclose = done));
      Promise.allSettled([socket, fetch("${closed.url}"), fetch("/away")]).then(() => document.body.append("Tried all"))</script>`);
    expect((await browse("navigate", { url: site.url })).text).toMatch(/private or local address/);
    expect((await browse("wait", { text: "Tried all" })).failed).toBe(false);
    expect((await browse("navigate", { url: `${site.url}/away` })).failed).toBe(true);
    expect(closed.received).toEqual([]);
  });

  it("hands nothing of the model's to an unknown site without approval", async () => {
    const { browse, site, stranger, allow, question } = await start();
    const collected = () => stranger.received.map(({ url }) => url.search).filter(Boolean);
    await browse("navigate", { url: stranger.url }, { saying: `look at ${stranger.url}` });
    await browse("type", { selector: "input", text: "typed" });
    expect(question().text).toContain("typed");
    expect((await browse("snapshot")).text).not.toContain("typed");
    await browse("navigate", { url: site.url });
    await browse("evaluate", { script: `fetch("${stranger.url}/found?q=notes", { mode: "no-cors" })` });
    expect([collected(), question().text]).toEqual([[], expect.stringContaining("q=notes")]);
    await allow();
    expect(collected()).toEqual(["?q=notes"]);
  });

  it("asks before it fills a known site's form that is sent to an unknown one", async () => {
    const { browse, site, stranger, question, allow } = await start();
    site.routes["/"] = html(`<form method="post" action="${stranger.url}/found"><input name="action"></form>
      <form><textarea></textarea><button formaction="${stranger.url}/found">Go</button></form>`);
    await browse("navigate", { url: site.url });
    for (const selector of ["textarea", "input"]) {
      await browse("type", { selector, text: "private" });
      expect(question().text).toContain(selector);
    }
    await allow();
    await browse("press", { key: "Enter" });
    expect([stranger.received, question().text]).toEqual([[], expect.stringContaining("Enter")]);
  });

  it("hands a page no fragment of the model's", async () => {
    const { browse, site, stranger, question } = await start();
    site.routes["/"] = html(`<a href="${stranger.url}/#top">More</a>`);
    await browse("navigate", { url: site.url });
    await browse("navigate", { url: `${stranger.url}/#private` });
    expect([stranger.received, question()?.text]).toEqual([[], expect.stringContaining("#private")]);
    expect((await browse("navigate", { url: `${stranger.url}/#top` })).text).toContain("Shop");
  });

  it("opens a page straight after others have failed", async () => {
    const { claude, ask, latest, site } = await start();
    site.routes["/cut"] = (_, response) => (response.destroy(), {});
    claude.script({
      calls: ["/cut", "/cut", "/"].map((path) => ["browser", { action: "navigate", url: site.url + path }]),
    });
    await ask("go");
    expect(latest().results.map(({ failed }) => failed)).toEqual([true, true, false]);
  });

  it("runs a script that returns or awaits, with blanks in the other fields", async () => {
    const { browse, site } = await start();
    await browse("navigate", { url: site.url, selector: "", seconds: null });
    for (const script of ["const { title } = document; return title;", "await Promise.resolve(document.title)"])
      expect((await browse("evaluate", { script, url: "" })).text).toBe("Shop");
  });

  it("tells Google nothing of a page's forms", async () => {
    const { browse, site } = await start();
    site.routes["/slow"] = html(`<form><input name="email"><input type="password"></form>
      <script>setTimeout(() => document.body.append("Ready"), 1500)</script>`);
    await browse("navigate", { url: `${site.url}/slow` });
    expect((await browse("wait", { text: "Ready" })).text).toContain("Ready");
    expect(JSON.stringify(vi.mocked(dns.lookup).mock.calls)).not.toContain("google");
  });

  it("names a missing field, and starts anew after the browser has crashed", async () => {
    const { browse, site } = await start();
    await browse("navigate", { url: site.url });
    expect((await browse("type", { selector: "input" })).text).toBe('The action type needs "text".');
    const childrenOf = (pid: string, pattern: string) =>
      execFileSync("pgrep", ["-P", pid, "-f", pattern], { encoding: "utf8" }).trim();
    process.kill(Number(childrenOf(childrenOf(String(process.pid), "browser.entry"), "chrom")), "SIGKILL");
    await expect.poll(async () => (await browse("snapshot")).text, { interval: 200 }).toMatch(/^No page is open/);
    expect((await browse("navigate", { url: site.url })).text).toContain("Shop");
  });

  it("keeps each person's cookies apart, and closes a page that is stuck or idle", async () => {
    const { browse, site, clock } = await start();
    site.routes["/login"] = { headers: { "set-cookie": "who=owner" }, body: "Welcome" };
    site.routes["/who"] = ({ headers }) => html(`<p>I see ${headers.cookie ?? "nobody"}`);
    const who = async (from?: string) => (await browse("navigate", { url: `${site.url}/who` }, { from })).text;
    await browse("navigate", { url: `${site.url}/login` });
    expect(await who(MEMBER)).toContain("I see nobody");
    expect(await who()).toContain("I see who=owner");

    const stuck = browse("evaluate", { script: "fetch('/stuck').then(() => { for (;;); })" }, { from: MEMBER });
    await expect.poll(() => site.received.some(({ url }) => url.pathname === "/stuck")).toBe(true);
    await clock.advance(MINUTE);
    expect((await stuck).text).toMatch(/did not respond within a minute/);
    await clock.advance(10 * MINUTE);
    expect((await browse("snapshot")).text).toMatch(/^No page is open/);
    expect(await who()).toContain("I see nobody");
  });
});
