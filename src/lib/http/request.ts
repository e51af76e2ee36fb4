import http, { type IncomingMessage, type RequestOptions } from "node:http";
import https from "node:https";
import { pipeline, Readable } from "node:stream";

export interface Outbound extends Pick<RequestOptions, "method" | "headers"> {
  /** Text, bytes or a stream. */
  body?: unknown;
  signal?: AbortSignal | null;
  /** The configured HTTP or SOCKS proxy. */
  proxy: string | undefined;
  /** Only for a request to our own server that holds no secret. */
  anyCertificate?: boolean;
}

const agents = new Map<string, http.Agent>();

/** Connections through a proxy are kept alive and shared, as Node's own agent does for direct ones. */
async function agentFor(proxy: string): Promise<http.Agent | undefined> {
  if (!agents.has(proxy)) agents.set(proxy, new (await import("./proxy.ts")).TunnelAgent(proxy, { keepAlive: true }));
  return agents.get(proxy);
}

/**
 * Every request to a platform or the model, whose SDKs reach it through thin adapters. It uses Node's own HTTP client:
 * each `fetch` wraps its bodies in further streams, which cost a turn more than all of its database work.
 */
export async function request(url: string | URL, outbound: Outbound): Promise<IncomingMessage> {
  const { method, headers, body, signal, proxy, anyCertificate } = outbound;
  const to = new URL(url);
  const agent = proxy ? await agentFor(proxy) : undefined;
  return new Promise((resolve, reject) => {
    const options = { method, headers, agent, ...(anyCertificate && { rejectUnauthorized: false }) };
    const outgoing = (to.protocol === "https:" ? https : http).request(to, options, resolve);
    // Not the `signal` option: that would close the socket on a late abort, when it may be serving another request.
    const abort = () => outgoing.destroy(signal?.reason);
    outgoing.on("error", reject).on("close", () => signal?.removeEventListener("abort", abort));
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    if (body instanceof Readable) pipeline(body, outgoing, () => {});
    else outgoing.end(body);
  });
}
