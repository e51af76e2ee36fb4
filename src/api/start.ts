import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOf, messageOf, rethrowDefect } from "../lib/errors.ts";
import { logRetriedFailure } from "../store/errors.ts";
import { writeValue } from "../store/key-values.ts";
import { crossSiteProblem } from "./access.ts";
import { localUrl, WEB_KIND, type WebStart } from "./address.ts";
import type { WebConfig } from "./config.ts";
import type { ApiDeps } from "./deps.ts";
import { webToken } from "./token.ts";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
  "cache-control": "no-store",
};

/** Returns what stops the server. It never rejects: trouble is logged, and the bot runs on. */
export async function startWeb(deps: ApiDeps): Promise<() => Promise<void>> {
  const { host, port, tls } = deps.config.web;
  let server: Server | undefined;
  let endHandshakes: (() => void) | undefined;
  let outcome: WebStart;
  try {
    const secure = tls && (await import("./tls.ts")).createTlsServer(deps, tls);
    server = secure?.server ?? createServer();
    endHandshakes = secure?.endConnections;
    server.on("request", requestHandler(deps, webToken(deps), secure?.certificate));
    await once(server.listen(port, host), "listening");
    server.on("error", (error) => deps.log.error({ err: error }, "[web] A connection could not be accepted"));
    const bound = (server.address() as AddressInfo).port;
    outcome = { port: bound, secureUrl: secure?.urlAt(host, bound) };
    deps.log.info(`[web] Listening on ${outcome.secureUrl ?? localUrl(host, bound)}`);
  } catch (error) {
    rethrowDefect(error);
    outcome = { problem: explain(error, deps.config.web) };
    deps.log.error(`[web] ${outcome.problem} The bot runs on, without the console and the API.`);
  }
  await writeValue(deps.store.db, WEB_KIND, "started", JSON.stringify(outcome)).catch((error: unknown) =>
    logRetriedFailure(deps, error, "starting the web server"),
  );
  return async () => {
    const closed = server && close(server);
    endHandshakes?.();
    await closed;
  };
}

/** Refuses other sites' requests before anything reads their URL. Hono is loaded for the first that passes. */
function requestHandler(deps: ApiDeps, token: string, certificate?: () => X509Certificate): RequestListener {
  let listener: Promise<RequestListener> | undefined;
  return (request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    // A hook has its own secret, and is called under whatever name its sender knows.
    const isHook = request.method === "POST" && /^\/hooks\/[\w-]+(\?|$)/.test(request.url ?? "");
    const error = !isHook && crossSiteProblem(request.headers, deps.config.web, certificate?.());
    if (error)
      return void response.writeHead(403, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    listener ??= import("./server.ts").then(({ requestListener }) => requestListener(deps, token));
    listener.then(
      (answer) => answer(request, response),
      (err: unknown) => (deps.log.error({ err }, "[web] A request failed"), response.destroy()),
    );
  };
}

function explain(error: unknown, { host, port }: WebConfig): string {
  const syscall = (error as NodeJS.ErrnoException).syscall;
  if (syscall !== "listen" && syscall !== "getaddrinfo") return messageOf(error);
  const code = codeOf(error);
  if (code === "EADDRINUSE") return `Port ${port} is in use. Set another as web.port in config.yml, and restart.`;
  if (code === "EACCES") return `This user may not open port ${port}. Set web.port in config.yml to one above 1023.`;
  return `${host} is not an address of this machine (${code}). Correct web.host in config.yml.`;
}

function close(server: Server): Promise<void> {
  return new Promise((resolve) => {
    server.close(() => resolve());
    server.closeAllConnections();
  });
}
