import { localUrl, WEB_KIND, type WebStart } from "../../api/address.ts";
import { webToken } from "../../api/token.ts";
import { Refusal } from "../../lib/errors.ts";
import { readValue } from "../../store/key-values.ts";
import { runningProcesses } from "../../store/running.ts";
import { type CommonOptions, settingsFor, withServices } from "../context.ts";
import { runnable } from "../output.ts";

export async function printLink(options: CommonOptions & { token?: boolean }): Promise<void> {
  if (options.token) return console.log(webToken(await settingsFor(options)));
  await withServices(options, async (services) => {
    const { store, config } = services;
    const { enabled, host, url, tls } = config.web;
    if (!enabled) throw new Refusal("The web console is off. Set web.enabled to true in config.yml, and restart.");
    const running = await runningProcesses(services);
    const stored = running ? await readValue(store.db, WEB_KIND, "started") : undefined;
    const { port = config.web.port, problem, secureUrl }: WebStart = JSON.parse(stored ?? "{}");
    // The link would hand the token to whatever holds the port. With several processes, that may be one of ours.
    if (problem && running === 1) throw new Refusal(`The web console is not running. ${problem}`);
    if (port === 0 && !url) throw new Refusal('With web.port 0, the port is known only after "bellhop start".');
    let own = secureUrl ?? localUrl(host, port, !!(tls && problem));
    if (tls && !stored) {
      const { certifiedUrl, readCertificate } = await import("../../api/tls.ts");
      own = certifiedUrl(readCertificate(services.home, tls).certificate, host, port);
    }
    // A browser sends no fragment, so the token reaches no log on the way.
    const base = url?.replace(/\/?$/, "/") ?? own;
    console.log(`${base}#token=${encodeURIComponent(webToken(services))}`);
    if (problem) console.error(`The gateway that started last serves no console. ${problem}`);
    if (!running) console.error(runnable(options, 'The link works once Bellhop is running. Run "bellhop start".'));
    console.error("Keep it to yourself: it gives the owner's rights.");
  });
}
