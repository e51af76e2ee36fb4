import { type BirpcReturn, createBirpc } from "birpc";
import type { Settings } from "../../../core/settings.ts";
import { Refusal, rethrowDefect } from "../../../lib/errors.ts";
import { AddressGuard } from "../../../lib/http/address-guard.ts";
import { startFilteringProxy } from "../../../lib/http/filtering-proxy.ts";
import { entryBeside, forkEntry } from "../../../lib/processes/fork.ts";
import { findProgram } from "../../../lib/processes/programs.ts";
import type { DriverCalls, GatewayCalls } from "./browser.entry.ts";

const PROGRAMS = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser"];

const ARGUMENTS = [
  // Each of these closes a way around the proxy: UDP, name look-ups, and a socket inside a tunnel that is already open.
  "--disable-background-networking",
  "--disable-quic",
  "--disable-http2",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // Chromium would describe each form to Google. Turning the feature off would replace Playwright's own list of those.
  "--autofill-server-url=about:blank",
];

/** Chromium would otherwise reach loopback addresses directly. */
export function proxyAt(port: number) {
  return { server: `http://127.0.0.1:${port}`, bypass: "<-loopback>" };
}

export interface Browser {
  driver: BirpcReturn<DriverCalls, GatewayCalls>;
  /** By session: whether a page may make a request to an origin. */
  rules: Map<number, (origin: string) => Promise<boolean>>;
  close(): Promise<void>;
}

export async function launchBrowser({ config, env, log }: Settings, onEnd: () => unknown): Promise<Browser> {
  const { path, sandbox } = config.tools.browser;
  const executablePath = (path ? [path] : PROGRAMS).map((name) => findProgram(name, env)).find(Boolean);
  if (!executablePath)
    throw new Refusal("No browser was found. Install Chrome or Chromium, or set tools.browser.path in config.yml.");
  const { ended, ...browser } = await startDriver();
  try {
    // What the browser asks for by itself, outside any person's context, goes nowhere.
    const denyAllProxy = await startFilteringProxy({ guard: new AddressGuard([]), mayReach: async () => false });
    void ended.then(() => denyAllProxy.close());
    await browser.driver.launch({
      executablePath,
      args: ARGUMENTS,
      proxy: proxyAt(denyAllProxy.port),
      chromiumSandbox: sandbox && process.getuid?.() !== 0,
      env: { PATH: env.PATH ?? "", ...(env.HOME && { HOME: env.HOME }) },
      handleSIGHUP: false,
      handleSIGINT: false,
      handleSIGTERM: false,
    });
    void ended.then(onEnd);
    return browser;
  } catch (error) {
    await browser.close();
    rethrowDefect(error);
    log.warn({ err: error }, "[browser] It did not start");
    throw new Refusal(
      "The browser did not start; the log says why. Where its sandbox cannot run, set tools.browser.sandbox to false.",
    );
  }
}

async function startDriver(): Promise<Browser & { ended: Promise<void> }> {
  const child = await forkEntry(entryBeside(import.meta.url, "browser"), []);
  const rules: Browser["rules"] = new Map();
  const driver = createBirpc<DriverCalls, GatewayCalls>(
    { admits: async (session, origin) => (await rules.get(session)?.(origin)) ?? false },
    // A message to a process that has ended is lost, and its call fails below.
    { post: (message) => child.send(message, () => {}), on: (listener) => child.on("message", listener), timeout: -1 },
  );
  const ended = new Promise((resolve) => child.once("exit", resolve)).then(() =>
    driver.$close(new Error("It has ended.")),
  );
  const close = () => (child.connected && child.disconnect(), ended);
  return { driver, rules, ended, close };
}
