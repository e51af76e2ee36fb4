import type { Settings } from "../../core/settings.ts";
import { DAY } from "../../lib/clock.ts";
import { inContainer } from "../../lib/processes/sandbox.ts";
import { fail, ok, type Verdict, warn } from "./finding.ts";

const LOOPBACK = /^(localhost|127\.[\d.]+|::1)$/i;

export async function checkWeb({ home, config, clock }: Settings): Promise<Verdict[]> {
  const { enabled, host, tls, url } = config.web;
  if (!enabled) return [];
  if (!tls) {
    // A container's port is reached only as it is published.
    if (LOOPBACK.test(host) || url?.startsWith("https:") || inContainer()) return [];
    return [warn(`On ${host}, the web token crosses the network unencrypted. Set web.tls in config.yml.`)];
  }
  const { certificate } = (await import("../../api/tls.ts")).readCertificate(home, tls);
  const [from, until] = [Date.parse(certificate.validFrom), Date.parse(certificate.validTo)];
  const day = new Date(until).toISOString().slice(0, 10);
  if (until < clock.now()) return [fail(`The certificate expired on ${day}. Renew it; no restart is needed.`)];
  // Some certificates live for less than a week.
  if (until - clock.now() < Math.min(14 * DAY, (until - from) / 5))
    return [warn(`The certificate expires on ${day}. Renew it; no restart is needed.`)];
  return [ok(`The certificate fits its key, and is valid until ${day}.`)];
}
