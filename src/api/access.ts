import type { X509Certificate } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { isSameSecret } from "../lib/hash.ts";
import type { WebConfig } from "./config.ts";

const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d{1,5})?$/;

/** Why a request that was meant for another site, or sent by one, is refused. */
export function crossSiteProblem(
  { host = "", origin }: IncomingHttpHeaders,
  config: WebConfig,
  certificate?: X509Certificate,
): string | undefined {
  const asked = host.toLowerCase();
  const [, bracketed, name = bracketed ?? ""] = HOST.exec(asked) ?? [];
  const proxy = config.url ? new URL(config.url) : undefined;
  const names = ["localhost", config.host.toLowerCase(), proxy?.hostname, ...config.allow_hosts];
  // DNS rebinding needs a host name, so any IP address is accepted.
  if (!name || !(isIP(name) || names.includes(name) || certificate?.checkHost(name)))
    return "This host name is not known. Add it to web.allow_hosts in config.yml.";
  if (origin === undefined || [`http://${asked}`, `https://${asked}`, proxy?.origin].includes(origin)) return undefined;
  return "Requests from other sites are refused. Behind a reverse proxy, set web.url in config.yml.";
}

/** Hashes have one length, so the time taken tells nothing about the token. */
export function hasToken(authorization = "", token: string): boolean {
  return /^bearer /i.test(authorization) && isSameSecret(authorization.slice(7).trim(), token);
}
