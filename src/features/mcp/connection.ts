import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  type AuthProvider,
  Client,
  ProtocolError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { Settings } from "../../core/settings.ts";
import { aborted, DAY, SECOND, withTimeout } from "../../lib/clock.ts";
import { codeOf, messageOf, Refusal, rethrowDefect } from "../../lib/errors.ts";
import { serverFetch } from "./fetch.ts";
import type { Launch } from "./sandboxed.ts";
import type { Server } from "./servers.ts";

const KEPT_STDERR = 4000;

interface Limits {
  signal: AbortSignal;
  timeout: number;
}

/** One way to connect. `auto` asks the server for its protocol versions first; `legacy` opens with `initialize`. */
interface Attempt {
  transport: "stdio" | "http" | "sse";
  mode: "auto" | "legacy";
  /** Whether to try it after the attempt before it has failed in this way. */
  follows?(error: unknown): boolean;
}

const statusOf = (error: unknown) => (error instanceof SdkHttpError ? error.status : 0);

const ATTEMPTS: Record<Attempt["transport"], Attempt[]> = {
  // Asking a program for its versions starts it twice, so only one that refuses `initialize` is asked.
  stdio: [
    { transport: "stdio", mode: "legacy" },
    { transport: "stdio", mode: "auto", follows: (error) => error instanceof ProtocolError },
  ],
  http: [
    { transport: "http", mode: "auto" },
    { transport: "http", mode: "legacy", follows: (error) => statusOf(error) >= 500 },
    { transport: "sse", mode: "legacy", follows: (error) => [400, 404, 405].includes(statusOf(error)) },
  ],
  sse: [
    { transport: "sse", mode: "legacy" },
    { transport: "http", mode: "auto", follows: (error) => error instanceof SseError && error.code !== undefined },
  ],
};

interface Session {
  /** Of the attempt that is under way, or has succeeded. */
  client?: Client;
  ready?: Promise<Client>;
  launch?: Launch;
}

/** One server. It is connected on first use, and again on the next use after it has died. */
export class Connection {
  readonly #server: Server;
  readonly #settings: Settings;
  readonly #authProvider: AuthProvider | undefined;
  #session: Session | undefined;
  #stderr = "";

  constructor(server: Server, settings: Settings, authProvider?: AuthProvider) {
    this.#server = server;
    this.#settings = settings;
    this.#authProvider = authProvider;
  }

  /** Every failure, of connecting too, is one `Refusal`. Nothing is retried, since a tool may have had its effect. */
  async use<Result>(signal: AbortSignal, work: (client: Client, limits: Limits) => Promise<Result>): Promise<Result> {
    const { id, path, timeout_seconds: seconds } = this.#server;
    let late = false;
    const session = (this.#session ??= {});
    const ready = (session.ready ??= this.#connect(session));
    let connected = false;
    try {
      const limit = { ms: seconds * SECOND, signal, reason: () => ((late = true), new Error("timed out")) };
      return await withTimeout(this.#settings.clock, limit, async (signal) => {
        const client = await Promise.race([ready, aborted(signal)]);
        connected = true;
        // The library's own timer is kept out of the way of ours.
        return work(client, { signal, timeout: DAY });
      });
    } catch (error) {
      signal.throwIfAborted();
      const name = `The MCP server ${id}`;
      if (connected && error instanceof ProtocolError) throw new Refusal(`${name} refused: ${causeOf(error)}`);
      if (this.#session === session) void this.close();
      rethrowDefect(error);
      if (late) throw new Refusal(`${name} did not answer within ${seconds} s.`);
      if (error instanceof Refusal) throw error;
      this.#settings.log.warn({ err: error, stderr: this.#stderr }, `[mcp] ${id} failed`);
      const reason = codeOf(error) === "ENOENT" ? `${this.#missing()} was not found` : causeOf(error);
      const what = connected ? "failed" : "could not be reached";
      const hint = this.#server.sandbox && !connected ? " It reads only what its sandbox key opens to it." : "";
      throw new Refusal(`${name} ${what}: ${reason}. The owner can check the log and ${path}.${hint}`);
    }
  }

  async close(): Promise<void> {
    const { client, launch } = this.#session ?? {};
    this.#session = undefined;
    await client?.close().catch(() => {});
    await launch?.close?.().catch(rethrowDefect);
  }

  /** Node reports a missing working folder as a missing program. */
  #missing(): string | undefined {
    const { command, cwd = "." } = this.#server;
    return existsSync(resolve(this.#settings.home.root, cwd)) ? command : `its cwd, ${cwd},`;
  }

  /** If every attempt fails, the first failure says most, unless a later one asks for a sign-in. */
  async #connect(session: Session): Promise<Client> {
    const { url, type } = this.#server;
    const failures: unknown[] = [];
    const launch = (session.launch = await this.#launch());
    for (const attempt of ATTEMPTS[url ? (type === "sse" ? "sse" : "http") : "stdio"]) {
      if (this.#session !== session || attempt.follows?.(failures.at(-1)) === false) continue;
      const client = new Client({ name: "bellhop", version: "1" }, { versionNegotiation: { mode: attempt.mode } });
      session.client = client;
      try {
        await client.connect(this.#transport(attempt.transport, launch), { timeout: DAY });
      } catch (error) {
        await client.close().catch(() => {});
        failures.push(error);
        continue;
      }
      client.onclose = () => {
        if (this.#session === session) void this.close();
      };
      // An event stream that breaks takes its session with it.
      client.onerror = (error) => void (error instanceof SseError && client.close());
      return client;
    }
    await launch.close?.();
    throw failures.find((error) => error instanceof Refusal) ?? failures[0] ?? new Error("it was stopped");
  }

  async #launch(): Promise<Launch> {
    const { sandbox, command = "", args, env, cwd = "." } = this.#server;
    if (sandbox) return (await import("./sandboxed.ts")).sandboxedLaunch(this.#server, this.#settings);
    const { home, env: own } = this.#settings;
    return { command, args, env: { ...(own.PATH && { PATH: own.PATH }), ...env }, cwd: resolve(home.root, cwd) };
  }

  #transport(kind: Attempt["transport"], { command, args, env, cwd }: Launch) {
    const { url = "", headers } = this.#server;
    // A redirect would take the headers along.
    const requestInit = { headers, redirect: "error" as const };
    const remote = { requestInit, authProvider: this.#authProvider, fetch: serverFetch(this.#settings) };
    if (kind === "http") return new StreamableHTTPClientTransport(new URL(url), remote);
    if (kind === "sse") return new SSEClientTransport(new URL(url), remote);
    const transport = new StdioClientTransport({ command, args, env, cwd, stderr: "pipe" });
    this.#stderr = "";
    transport.stderr?.on("data", (chunk: Buffer) => (this.#stderr = (this.#stderr + chunk).slice(-KEPT_STDERR)));
    return transport;
  }
}

export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return messageOf(error).slice(0, 300);
  if (error.cause instanceof Error) return causeOf(error.cause);
  // A parser's own message names neither the cause nor the remedy.
  const isForeign =
    ["ZodError", "SyntaxError"].includes(error.name) || codeOf(error) === SdkErrorCode.ClientHttpUnexpectedContent;
  return isForeign
    ? "its answer does not follow the protocol, so its address may be wrong"
    : error.message.slice(0, 300);
}
