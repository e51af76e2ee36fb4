import type { Locator, Page } from "playwright-core";
import { SECOND } from "../../../lib/clock.ts";
import { messageOf } from "../../../lib/errors.ts";
import type { BrowserInput } from "../inputs.ts";

const MAX_TEXT_LENGTH = 1_000_000;
const MOVING_KEY = /^(Arrow\w+|Page(Up|Down)|Home|End|Tab|Escape)$/;
const BODY_ONLY = /SyntaxError: (Illegal return statement|await is only valid)/;

export type Snapshot = { title: string; address: string; tree: string; status?: number };

export type Outcome = Snapshot | { html: string } | { value: string } | { png: Buffer };

/** The sites that would learn what the model types, presses or runs. Following a link is only reading. */
export async function recipientsOf(page: Page, { action, key = "", selector = "" }: BrowserInput): Promise<string[]> {
  const onTheWeb = (urls: (string | undefined)[]) => urls.flatMap((url) => (url?.startsWith("http") ? [url] : []));
  if (action === "evaluate") return [page.url()];
  if (action === "press" && MOVING_KEY.test(key)) return [];
  // Any frame can take the focus, and with it a key.
  if (action === "press" && !selector) {
    const frames = key === "Enter" ? [page.mainFrame()] : page.frames();
    const forms = await Promise.all(frames.map((frame) => formTargetsOf(frame.locator(":focus"))));
    return onTheWeb([...frames.map((frame) => frame.url()), ...forms.flat()]);
  }
  const target = locate(page, selector);
  const frame = await (await target.elementHandle())?.ownerFrame();
  if (action === "click" && (await target.locator("xpath=ancestor-or-self::a[@href]").count()) > 0) return [];
  return onTheWeb([page.url(), frame?.url(), ...(await formTargetsOf(target))]);
}

/** An action that returns nothing is followed by a snapshot, of a tab that it has opened if there is one. */
export async function act(newestTab: () => Promise<Page>, input: BrowserInput): Promise<Outcome> {
  return (await ACTIONS[input.action](await newestTab(), input)) ?? snapshot(await newestTab());
}

/** Where the form of a field or button can be sent, which need not be the site that shows it. */
function formTargetsOf(target: Locator): Promise<string[]> {
  return target.evaluateAll((nodes) =>
    nodes.flatMap((node) => {
      const form = node.form ?? node.closest("button")?.form ?? node.closest("form");
      const buttons = [...node.getRootNode().querySelectorAll("[formaction]")].filter((each) => each.form === form);
      // A field's name, such as "action", hides the form's own property of that name, but not an empty copy's.
      return form ? [node.cloneNode.call(form).action, ...buttons.map((button) => button.formAction)] : [];
    }),
  );
}

/** By a snapshot's ref, or by a selector. */
function locate(page: Page, selector: string): Locator {
  const ref = /^\[?(?:ref=)?((?:f\d+)?e\d+)\]?$/.exec(selector)?.[1];
  return ref ? page.locator(`aria-ref=${ref}`) : page.locator(selector).first();
}

async function snapshot(page: Page): Promise<Snapshot> {
  await page.waitForLoadState("domcontentloaded");
  const address = page.url();
  const tree = (await page.ariaSnapshot({ mode: "ai" }))
    .slice(0, MAX_TEXT_LENGTH)
    .replace(/(?<=- \/url: )"?([^"\s]+)"?/g, (link, href) =>
      URL.canParse(href, address) ? new URL(href, address).href : link,
    );
  return { title: await page.title(), address, tree };
}

const ACTIONS: Record<BrowserInput["action"], (page: Page, input: BrowserInput) => Promise<Outcome | void>> = {
  snapshot,
  async navigate(page, { url = "" }) {
    const moved = page.waitForEvent("framenavigated", { timeout: 0 }).catch(() => {});
    const response = await page
      .goto(new URL(url).href, { waitUntil: "domcontentloaded" })
      .catch(async (error: unknown) => {
        // The browser's error page comes a moment later, and would cut short the next navigation.
        if (/net::ERR_(?!ABORTED)/.test(messageOf(error))) await moved;
        throw error;
      });
    // One slow picture should not hide the page.
    await page.waitForLoadState("load", { timeout: 5 * SECOND }).catch(() => {});
    return { ...(await snapshot(page)), status: response?.status() };
  },
  click: (page, { selector = "" }) => locate(page, selector).click(),
  async type(page, { selector = "", text = "" }) {
    const field = locate(page, selector);
    const isList = (await field.locator("xpath=self::select").count()) > 0;
    await (isList ? field.selectOption(text) : field.fill(text));
  },
  press: (page, { selector, key = "" }) => (selector ? locate(page, selector).press(key) : page.keyboard.press(key)),
  screenshot: async (page) => ({ png: await page.screenshot({ type: "png" }) }),
  async inspect(page, { selector }) {
    if (!selector) return undefined;
    return {
      html: await locate(page, selector).evaluate((node, max) => node.outerHTML.slice(0, max), MAX_TEXT_LENGTH),
    };
  },
  async evaluate(page, { script = "" }) {
    // A script that is a function's body fails to parse, so nothing of it runs twice.
    const value = await page.evaluateHandle(script).catch((error: unknown) => {
      if (!BODY_ONLY.test(messageOf(error))) throw error;
      return page.evaluateHandle(/\breturn\b/.test(script) ? `async () => {${script}\n}` : `async () => ${script}`);
    });
    // Cut inside the page, so that a huge value never gets here.
    const text = await value.evaluate(async (found, max) => {
      const result = typeof found === "function" ? await found() : found;
      return String(typeof result === "string" ? result : JSON.stringify(result)).slice(0, max);
    }, MAX_TEXT_LENGTH);
    return { value: text };
  },
  async wait(page, { selector, text = "", seconds = 0 }) {
    const target = selector ? locate(page, selector) : page.getByText(text).first();
    await target.waitFor({ timeout: Math.max(1, seconds * SECOND) });
  },
};
