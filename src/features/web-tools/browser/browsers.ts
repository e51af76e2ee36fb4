import type { Settings } from "../../../core/settings.ts";
import type { ToolContext, ToolResult } from "../../../core/tool.ts";
import { MINUTE } from "../../../lib/clock.ts";
import { Refusal } from "../../../lib/errors.ts";
import { KeyedQueue } from "../../../lib/keyed-queue.ts";
import type { Services } from "../../../sessions/deps.ts";
import { addressesWithin } from "../../../tools/trusted-urls.ts";
import { guardFor } from "../http/access.ts";
import type { BrowserInput } from "../inputs.ts";
import { approvalRequest, needsApproval, perform, requireFields } from "./actions.ts";
import { type Browser, launchBrowser } from "./launch.ts";
import { BrowserSession } from "./session.ts";

type BrowsersDeps = Settings & Services<"quota">;

const IDLE_TIMEOUT_MS = 10 * MINUTE;
const CALL_TIMEOUT_MS = MINUTE;
const MAX_SESSIONS = 8;

/** The one browser process, which runs only while someone has a page open. */
export class Browsers {
  readonly #deps: BrowsersDeps;
  readonly #sessions = new Map<string, Promise<BrowserSession>>();
  readonly #queue = new KeyedQueue();
  readonly #idleTimers = new Map<string, () => void>();
  #browser: Promise<Browser> | undefined;

  constructor(deps: BrowsersDeps) {
    this.#deps = deps;
  }

  /** One person's calls run in the order in which they came. */
  use(input: BrowserInput, context: ToolContext): Promise<ToolResult> {
    const key = `${context.actor.id} ${context.chat.scope}`;
    return this.#queue.run(key, () => this.#run(key, input, context));
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions.keys()].map((key) => this.#end(key)));
  }

  async #run(key: string, input: BrowserInput, context: ToolContext): Promise<ToolResult> {
    const { signal } = context;
    const { clock } = this.#deps;
    signal.throwIfAborted();
    requireFields(input);
    const asking = input.action === "navigate" && (await this.#prepare(key, input, context));
    if (asking) return asking;
    const opening = this.#sessions.get(key);
    if (!opening) throw new Refusal("No page is open. Use the action navigate first.");

    // Closing the context is the only way to stop a page that is stuck in a script.
    let late = false;
    const end = () => void this.#end(key);
    const cancel = clock.after(CALL_TIMEOUT_MS, () => ((late = true), end()));
    this.#idleTimers.get(key)?.();
    this.#idleTimers.set(key, clock.after(IDLE_TIMEOUT_MS, end));
    signal.addEventListener("abort", end);
    try {
      const session = await opening.catch((error: unknown) => (end(), Promise.reject(error)));
      const result = await perform(input, session, this.#deps, context);
      if (late) throw new Refusal("The page did not respond within a minute, and has been closed.");
      return result;
    } finally {
      cancel();
      signal.removeEventListener("abort", end);
    }
  }

  /** Returns a request for approval, or else makes sure that a session is open. */
  async #prepare(key: string, input: BrowserInput, context: ToolContext): Promise<ToolResult | undefined> {
    const address = guardFor(this.#deps).check(input.url ?? "");
    // On a host that is open to any request, the address may be the model's own, and so may one inside it.
    const isOpen = await context.mayReach({ url: address.href });
    const requests = [address.href, ...(isOpen ? addressesWithin(address) : [])].map((url) => ({ url, get: true }));
    if (await needsApproval(requests, context)) return approvalRequest(input, address.href, requests);
    // State left by the model's scripts must not reach a host that may only be read, so the session is closed.
    if (!isOpen && (await this.#sessions.get(key))?.scripted) await this.#end(key);
    if (!this.#sessions.has(key)) this.#begin(key, context);
    return undefined;
  }

  #begin(key: string, { actor }: ToolContext): void {
    if (this.#sessions.size >= MAX_SESSIONS)
      throw new Refusal("Too many people are using the browser. Try again later.");
    const browser = (this.#browser ??= this.#launch());
    this.#sessions.set(
      key,
      browser.then((running) => BrowserSession.open(running, guardFor(this.#deps), actor.timezone)),
    );
  }

  #launch(): Promise<Browser> {
    const launching: Promise<Browser> = launchBrowser(
      this.#deps,
      () => this.#browser === launching && void this.close(),
    );
    return launching;
  }

  async #end(key: string): Promise<void> {
    const session = this.#sessions.get(key);
    this.#sessions.delete(key);
    this.#idleTimers.get(key)?.();
    this.#idleTimers.delete(key);
    const unused = this.#sessions.size === 0 ? this.#browser : undefined;
    if (unused) this.#browser = undefined;
    // One that failed to open has nothing to close.
    for (const each of [session, unused]) await each?.then((open) => open.close()).catch(() => {});
  }
}
