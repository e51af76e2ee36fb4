// Drives Chromium for the gateway. Loading Playwright would hold up the gateway's event loop, and stay in its memory.
import { createBirpc } from "birpc";
import {
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  chromium,
  type LaunchOptions,
} from "playwright-core";
import { SECOND } from "../../../lib/clock.ts";
import type { BrowserInput } from "../inputs.ts";
import { act, recipientsOf } from "./page-actions.ts";

const MAX_TABS = 5;

let browser: Promise<Browser> | undefined;
const contexts = new Map<number, BrowserContext>();

function contextOf(session: number): BrowserContext {
  const context = contexts.get(session);
  if (!context) throw new Error("The page has been closed.");
  return context;
}

async function newestTab(session: number) {
  const context = contextOf(session);
  return context.pages().at(-1) ?? context.newPage();
}

const driver = {
  async launch(options: LaunchOptions) {
    browser = chromium.launch(options);
    (await browser).on("disconnected", () => void end());
  },
  async open(session: number, options: BrowserContextOptions) {
    const context = await (await browser)?.newContext(options);
    if (!context) return;
    context.setDefaultTimeout(10 * SECOND);
    context.setDefaultNavigationTimeout(30 * SECOND);
    context.on("page", () => {
      for (const page of context.pages().slice(0, -MAX_TABS)) page.close().catch(() => {});
    });
    contexts.set(session, context);
  },
  async checkEveryRequest(session: number) {
    await contextOf(session).route("**", async (route) => {
      const admitted = await gateway.admits(session, new URL(route.request().url()).origin).catch(() => false);
      // The tab may be gone by now.
      await (admitted ? route.continue() : route.abort()).catch(() => {});
    });
  },
  address: async (session: number) => (await newestTab(session)).url(),
  recipients: async (session: number, input: BrowserInput) => recipientsOf(await newestTab(session), input),
  act: (session: number, input: BrowserInput) => act(() => newestTab(session), input),
  async close(session: number) {
    const context = contexts.get(session);
    contexts.delete(session);
    await context?.close();
  },
};

export type DriverCalls = typeof driver;

export interface GatewayCalls {
  admits(session: number, origin: string): Promise<boolean>;
}

const gateway = createBirpc<GatewayCalls, DriverCalls>(driver, {
  post: (message) => process.send?.(message, () => {}),
  on: (listener) => process.on("message", listener),
  timeout: -1,
});

async function end() {
  await browser?.then((running) => running.close()).catch(() => {});
  process.exit();
}

// These reach the whole process group. The gateway's end closes the browser, which then removes its profile.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.once("disconnect", () => void end());
