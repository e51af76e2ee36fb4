import type { ToolContext } from "../../../core/tool.ts";
import { isDefect } from "../../../lib/errors.ts";
import type { AddressGuard } from "../../../lib/http/address-guard.ts";
import { type FilteringProxy, startFilteringProxy } from "../../../lib/http/filtering-proxy.ts";
import { writtenIn } from "../../../tools/trusted-urls.ts";
import type { BrowserInput } from "../inputs.ts";
import { type Browser, proxyAt } from "./launch.ts";
import type { Outcome } from "./page-actions.ts";

let sessionCount = 0;

/** One person's cookies and tabs in one scope, behind a proxy of their own. */
export class BrowserSession {
  /** All that the model has put into its pages. */
  written = "";
  /** Of the latest call. */
  mayReach: ToolContext["mayReach"] = async () => false;
  readonly #id = ++sessionCount;
  readonly #browser: Browser;
  #scripted = false;
  #proxy!: FilteringProxy;

  private constructor(browser: Browser) {
    this.#browser = browser;
  }

  static async open(browser: Browser, guard: AddressGuard, timezoneId: string | undefined): Promise<BrowserSession> {
    const session = new BrowserSession(browser);
    session.#proxy = await startFilteringProxy({ guard, mayReach: ({ origin }) => session.#admits(origin) });
    try {
      const proxy = proxyAt(session.#proxy.port);
      await browser.driver.open(session.#id, { proxy, timezoneId, acceptDownloads: false, serviceWorkers: "block" });
      return session;
    } catch (error) {
      session.#proxy.close();
      throw error;
    }
  }

  /** A script of the model's has run here, so any request may now be the model's own. */
  get scripted(): boolean {
    return this.#scripted;
  }

  /** Of the newest tab. */
  address(): Promise<string> {
    return this.#browser.driver.address(this.#id);
  }

  recipients(input: BrowserInput): Promise<string[]> {
    return this.#browser.driver.recipients(this.#id, input);
  }

  async act(input: BrowserInput): Promise<Outcome> {
    const { action, url = "", text, key } = input;
    if (action === "navigate") this.written += ` ${writtenIn(new URL(url))}${new URL(url).hash}`;
    if (action === "type") this.written += ` ${text}`;
    if (action === "press" && key?.length === 1) this.written += key;
    if (action === "evaluate" && !this.#scripted) await this.#expectScript();
    return this.#browser.driver.act(this.#id, input);
  }

  /** What has been kept from the pages since the last time. */
  takeBlocked(): { refusals: string[]; withheld: string[] } {
    const { refusals, withheld, reached, defects } = this.#proxy;
    if (defects.length > 0) throw defects.splice(0)[0];
    const blocked = { refusals: [...refusals].slice(0, 5), withheld: [...withheld].slice(0, 5) };
    for (const record of [refusals, withheld, reached]) record.clear();
    return blocked;
  }

  async close(): Promise<void> {
    this.#proxy.close();
    this.#browser.rules.delete(this.#id);
    await this.#browser.driver.close(this.#id).catch(() => {});
  }

  /** From now on every request is checked, also one through a tunnel that the proxy has already opened. */
  async #expectScript(): Promise<void> {
    this.#scripted = true;
    this.#browser.rules.set(this.#id, async (origin) => {
      const admitted = await this.#admits(origin).catch(
        (error: unknown) => (isDefect(error) && this.#proxy.defects.push(error), false),
      );
      if (!admitted) this.#proxy.withheld.add(origin);
      return admitted;
    });
    await this.#browser.driver.checkEveryRequest(this.#id);
  }

  async #admits(origin: string): Promise<boolean> {
    return !this.#scripted || this.mayReach({ url: origin });
  }
}
