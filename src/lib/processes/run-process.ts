import type { Readable } from "node:stream";
import type { Clock } from "../clock.ts";
import type { Environment } from "../config/environment.ts";
import { Refusal } from "../errors.ts";
import { searchPath } from "./programs.ts";

const MAX_OUTPUT_BYTES = 5_000_000;
const INHERITED = [
  "LANG",
  "LC_ALL",
  "TZ",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "HTTPLIB2_CA_CERTS",
  "GIT_SSL_CAINFO",
  "SYSTEMROOT",
];
// A process that has left the group can hold the pipes open for ever.
const DRAIN_MS = 200;
const FLOOD_LENGTH = 4096;
const FLOOD_PAUSE_MS = 5;
const CTRL_D = "\u0004";

export interface ProcessSpec {
  /** The program and its arguments. No shell is involved. */
  command: string[];
  cwd: string;
  /** All of its variables: nothing is inherited. */
  env: Record<string, string>;
  input?: string;
  timeoutMs: number;
  /** Keeps its input open until a Ctrl-D is written, and hands its output on in place of gathering it. */
  attach?: (write: (text: string) => void) => (output: string) => void;
  /** Hears the output as it is gathered. */
  hear?(this: void, output: string): void;
  signal?: AbortSignal;
  /** Runs beside the program, which is killed if this resolves to a reason. Its signal aborts when the program ends. */
  watch?(pid: number, ended: AbortSignal): Promise<StopReason | undefined>;
}

export type StopReason = "time" | "output" | "processes" | "temporary" | "files" | "disk";

export interface ProcessResult {
  /** Missing if a signal ended it. */
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
  /** The limit at which it was killed. */
  stoppedFor?: StopReason;
}

/** What every child gets: the PATH, the locale and where certificates are. */
export function minimalEnvironment(env: Environment): Record<string, string> {
  const inherited = INHERITED.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  return { LANG: "C.UTF-8", ...Object.fromEntries(inherited), PATH: searchPath(env).join(":") };
}

/** The one way to start a program. Its whole process group ends with it, at a limit, or when `signal` aborts. */
export async function runProcess(spec: ProcessSpec, clock: Clock): Promise<ProcessResult> {
  const { execa } = await import("execa");
  const { command, cwd, env, input = "", signal } = spec;
  const [program = "", ...args] = command;
  signal?.throwIfAborted();
  const child = execa(program, args, {
    cwd,
    // Node hands this one on unasked, unless it is named.
    env: { NODE_V8_COVERAGE: undefined, ...env },
    ...(!spec.attach && { input }),
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
  });
  let stoppedFor: ProcessResult["stoppedFor"];
  const kill = () => killGroup(child.pid);
  const stop = (limit: typeof stoppedFor) => {
    stoppedFor ??= limit;
    kill();
  };
  const hear = spec.attach?.((text) => {
    const [typed = "", ...afterEnd] = text.split(CTRL_D);
    if (!child.stdin?.writable) return;
    child.stdin.write(typed, () => {});
    if (afterEnd.length > 0) child.stdin.end();
  });
  const stdout = hear ? relay(child.stdout, hear) : gather(child.stdout, () => stop("output"));
  const stderr = hear ? relay(child.stderr, hear) : gather(child.stderr, () => stop("output"));
  for (const stream of spec.hear ? [child.stdout, child.stderr] : [])
    stream.on("data", (chunk) => spec.hear?.(String(chunk)));
  const cancel = clock.after(spec.timeoutMs, () => stop("time"));
  signal?.addEventListener("abort", kill);
  if (child.pid) {
    child.once("exit", () => {
      kill();
      setTimeout(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()), DRAIN_MS).unref();
    });
  }
  const ended = new AbortController();
  const watching = child.pid ? spec.watch?.(child.pid, ended.signal) : undefined;
  watching?.then((reason) => reason && !ended.signal.aborted && stop(reason), kill);
  const { exitCode, code } = await child;
  ended.abort();
  cancel();
  signal?.removeEventListener("abort", kill);
  stoppedFor ??= await watching;
  signal?.throwIfAborted();
  if (!child.pid) throw new Refusal(`${program} could not be started (${code}). Check that it is installed.`);
  return { exitCode, stdout: stdout(), stderr: stderr(), stoppedFor };
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // Nothing of it is left.
  }
}

function relay(stream: Readable | null, hear: (output: string) => void): () => string {
  stream?.setEncoding("utf8").on("data", (chunk: string) => {
    hear(chunk);
    // A program that prints without end must not keep the gateway busy.
    if (chunk.length < FLOOD_LENGTH) return;
    stream.pause();
    setTimeout(() => stream.resume(), FLOOD_PAUSE_MS).unref();
  });
  return () => "";
}

function gather(stream: Readable | null, overflow: () => void): () => string {
  const chunks: Buffer[] = [];
  let size = 0;
  stream?.on("data", (chunk: Buffer) => {
    if (size < MAX_OUTPUT_BYTES) chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) overflow();
  });
  return () => Buffer.concat(chunks, Math.min(size, MAX_OUTPUT_BYTES)).toString();
}
