import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { OWNER, type Scope } from "../../../core/caller.ts";
import { expandTilde, type Home, temporaryFolder } from "../../../core/home.ts";
import type { Settings } from "../../../core/settings.ts";
import { SECOND } from "../../../lib/clock.ts";
import { codeOf, Refusal } from "../../../lib/errors.ts";
import { MEGABYTE } from "../../../lib/processes/disk.ts";
import type { Limits } from "../../../lib/processes/limits.ts";
import { insideFile, isWithin, realPathOf } from "../../../lib/processes/paths.ts";
import { Sandbox, type SandboxedResult } from "../../../lib/processes/sandbox.ts";
import { refusal } from "../../../locales/text.ts";
import { accessOf, limitsOf, type SkillsConfig } from "../config.ts";
import { exposesPrivateData, sandboxHost } from "../sandbox-host.ts";
import { savedLogins } from "../saved-logins.ts";
import { hostsNamedIn } from "../skill.ts";
import { copyPlace, homeOf } from "../state-folder.ts";
import { markChanged } from "../supplied.ts";
import { variablesFor } from "../variables.ts";
import { Copies } from "./copies.ts";
import { configVariables, placeEnteredFile } from "./entered-files.ts";
import { guardFor, indexForCommands, packageEnvironment } from "./environment.ts";
import type { Invocation } from "./invocations.ts";
import { limitsExceeded } from "./limits-exceeded.ts";
import { LoginCopy } from "./login-copy.ts";
import { maskLogins } from "./login-secrets.ts";

// oxlint-disable-next-line no-control-regex -- only colours go, since a link's escape holds its address
const COLOUR = /\u001b\[[\d;]*m/g;
const MAY_BE_DONE = " Its output may show that it did its work and only failed to exit. Then do not repeat that work.";

export interface RunContext {
  scope: Scope;
  timezone?: string;
  signal?: AbortSignal;
  /** The folder that keeps /tmp between runs. */
  temporary?: string;
  mayReach(origin: URL): Promise<boolean>;
}

export interface RunResult {
  /** What it printed; after a failure also the exit code, stderr and what the sandbox denied. */
  text: string;
  failed: boolean;
  usedNetwork: boolean;
  /** Origins that were blocked because they need approval. */
  withheld: string[];
}

/** Runs a skill's script or handler, or a command, with that skill's variables and the caller's files. */
export class Runner {
  readonly sandbox: Sandbox;
  readonly #settings: Settings;
  readonly #copies: Copies;
  /** Each run under way, with the connections that it was given. */
  readonly #running = new Map<AbortController, string[]>();

  constructor(settings: Settings) {
    this.#settings = settings;
    this.sandbox = new Sandbox(sandboxHost(settings));
    this.#copies = new Copies(settings, this.sandbox);
  }

  checkEnabled(): void {
    if (this.#settings.config.skills.scripts_enabled) return;
    throw new Refusal("Scripts and commands are turned off. The owner can set skills.scripts_enabled in config.yml.");
  }

  /** The host has none, and the owner has not said that code may run without one. */
  async lacksSandbox(): Promise<boolean> {
    return this.#settings.config.skills.sandbox && (await this.sandbox.support()).kind === "none";
  }

  async run(invocation: Invocation, context: RunContext): Promise<RunResult> {
    const stop = new AbortController();
    const follow = () => stop.abort(context.signal?.reason);
    context.signal?.throwIfAborted();
    context.signal?.addEventListener("abort", follow);
    this.#running.set(stop, invocation.entry?.supplied.connections ?? []);
    try {
      return await this.#run(invocation, { ...context, signal: stop.signal });
    } finally {
      this.#running.delete(stop);
      context.signal?.removeEventListener("abort", follow);
    }
  }

  /** A program keeps the keys and folders that it was started with. */
  revoke(connection: string): void {
    for (const [stop, given] of this.#running) if (given.includes(connection)) stop.abort(refusal("skill.revoked"));
  }

  async #run(invocation: Invocation, context: RunContext): Promise<RunResult> {
    this.checkEnabled();
    const settings = this.#settings;
    const { home, config, secrets } = settings;
    const { entry, others = [] } = invocation;
    if (invocation.approval && !invocation.approved)
      throw new Refusal("This tool takes an approval each time, so it runs only through skill_run. Call it again.");
    const access = accessOf(config.skills, entry?.id);
    const files = madeFolder(join(home.files, context.scope));
    const state = madeFolder(homeOf(home, context.scope, entry));
    const read = access.read.map((path) => this.#expand(path));
    const write = access.write.map((path) => this.#expand(path));
    const opensUserHome = [...read, ...write].some((path) => isWithin(homedir(), path) && !isWithin(home.root, path));
    const variables = entry ? variablesFor(entry.skill, entry.supplied, settings) : {};
    // Others may have an account at a variable's host, so that is open only to an input that a person has seen.
    const named = [
      invocation.codeFile ? readFileSync(invocation.codeFile, "utf8") : "",
      ...(invocation.approved ? Object.values(variables) : []),
    ];
    const ownHosts = hostsNamedIn(named.join("\n"));
    const { bins = [], anyBins = [] } = entry?.skill.requires ?? {};
    const limits = limitsOf(config.skills, entry?.id);
    const skills = [...(entry ? [entry] : []), ...others];
    const index = indexForCommands(settings, context.scope);
    const { kind: jail } = await this.sandbox.support();
    // Nobody else may change what the owner's runs read. Only a mount keeps a program from putting a link in its place.
    const mayRenew = context.scope === OWNER && jail === "bubblewrap";
    const loginCopies = (mayRenew ? (entry?.supplied.logins ?? []) : []).map((login) => new LoginCopy(home, login));
    const counted = [files, dirname(state), temporaryFolder(home, context.scope)];
    const rules = {
      limits: sandboxLimits(limits, [...counted, ...loginCopies.map(({ root }) => madeFolder(root))]),
      guard: guardFor(settings, entry?.id, index),
      mayReach: async (origin: URL) => ownHosts.includes(origin.host) || context.mayReach(origin),
      signal: context.signal,
    };
    const ownFolderIsOpen = write.some((path) => isWithin(realPathOf(path) ?? path, entry?.folder ?? ""));
    const copy =
      entry && !ownFolderIsOpen
        ? await this.#copies.of(entry, { folder: copyPlace(dirname(state), entry), state, loginCopies }, rules)
        : undefined;
    const gatewayFolder = entry?.skill.noticed?.gatewayFolder;
    if (gatewayFolder) makeUnlessTaken(join(state, gatewayFolder));
    const inCopy = (text: string) => copy?.translate(text) ?? text;
    // Another skill's packages are its code, which must not run with this one's key.
    const ids = (entry ? [entry] : others.toReversed()).map(({ id }) => id);
    const packages = packageEnvironment(settings, ids, state, entry?.holdsKey ?? false, copy);
    const logins = (entry?.supplied.logins ?? []).map(({ path }) => join(homedir(), path));
    const entered = (entry?.supplied.files ?? []).map((file) => placeEnteredFile(home, file));
    const renewable = mayRenew ? [...entered, ...loginCopies.map(({ root }) => root)] : [];
    if (entry) await maskLogins(settings, [entry]);
    const result = await this.sandbox.run({
      ...invocation,
      ...rules,
      command: invocation.command.map(inCopy),
      cwd: invocation.cwd ? inCopy(invocation.cwd) : files,
      env: {
        ...(context.timezone && { TZ: context.timezone }),
        ...index,
        ...packages.variables,
        // Outside the sandbox pip could write to the system's folders.
        ...(jail === "none" && { PIP_USER: "1" }),
        ...configVariables(home, entry?.supplied.files ?? []),
        ...variables,
        ...(invocation.approved && { BELLHOP_APPROVED: invocation.approved }),
        ...(entry?.folder && { SKILL_DIR: inCopy(entry.folder) }),
        HOME: opensUserHome ? homedir() : state,
        BELLHOP_FILES: files,
        BELLHOP_SANDBOX: jail === "none" ? "" : "1",
        BELLHOP_CACHE: join(state, ".cache"),
        PYTHONDONTWRITEBYTECODE: "1",
      },
      // What a program with a key leaves in /tmp, a socket for instance, is not for the others.
      temporary:
        context.temporary && madeFolder(join(context.temporary, entry?.holdsKey ? `skill-${entry.id}` : "all")),
      nodeModules: packages.nodeModules,
      forwarded: access.hosts.filter((host) => /^(localhost|127\.0\.0\.1):\d+$/i.test(host)),
      preloads: entry?.holdsKey ? [insideFile("own-packages.cjs")] : [],
      read: [...skills.flatMap(({ folder }) => folder ?? []), ...logins, ...entered, ...packages.read, ...read],
      write: [files, state, ...(copy ? [copy.root] : []), ...renewable, ...write],
      programs: [...invocation.programs, ...bins, ...anyBins, ...(entry?.skill.noticed?.bins ?? [])],
    });
    if (entry) await maskLogins(settings, [entry]);
    const awaited = entry?.wanted.flatMap(({ signIn }) => signIn ?? []);
    if (entry && savedLogins(home, entry, awaited).length > 0) markChanged(home);
    const failed = result.exitCode !== 0 || result.stoppedFor !== undefined;
    // Also after a success, which may be only that of a command line's last part.
    const exceeded = limitsExceeded(result, invocation, limits);
    const text = describe(result, invocation, failed, exceeded, home).replace(COLOUR, "");
    return {
      text: secrets.mask(copy?.translate(text, true) ?? text),
      failed,
      usedNetwork: result.reached.size > 0 || !result.sandboxed,
      withheld: [...result.withheld],
    };
  }

  #expand(path: string): string {
    return resolve(this.#settings.home.root, expandTilde(path));
  }
}

export function sandboxLimits(limits: SkillsConfig["limits"], folders: string[]): Limits {
  return {
    memoryBytes: limits.memory_mb * MEGABYTE,
    processes: limits.processes,
    temporaryBytes: limits.temp_mb * MEGABYTE,
    filesBytes: limits.files_mb * MEGABYTE,
    folders,
  };
}

export function madeFolder(path: string): string {
  mkdirSync(path, { recursive: true });
  return realpathSync(path);
}

/** A program may have put a file or a link there, which stays as it is. */
function makeUnlessTaken(path: string): void {
  try {
    mkdirSync(path);
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}

function describe(
  result: SandboxedResult,
  invocation: Invocation,
  failed: boolean,
  limits: string[],
  home: Home,
): string {
  const { exitCode, stdout, stderr, stoppedFor, refusals, failures, deniedPaths } = result;
  const setting = `skills.access.${invocation.entry?.id ?? "<skill>"}`;
  const ending = {
    time: `It timed out after ${invocation.timeoutMs / SECOND} s and was stopped.${stdout.trim() && MAY_BE_DONE}`,
    output: "It printed over 5 MB and was stopped.",
    processes: "It started too many processes and was stopped.",
    temporary: "No space left for temporary files: it was stopped, and they were deleted.",
    files: "It wrote too much and was stopped.",
    disk: "It was stopped, because the disk is nearly full.",
    exit: exitCode === undefined ? "It was killed by a signal." : `Failed with exit code ${exitCode}.`,
  }[stoppedFor ?? "exit"];
  const denials = deniedPaths.map(({ path, needs }) => {
    const denial = `The sandbox gives no ${needs} access to ${path}.`;
    if (exposesPrivateData(home, path)) return `${denial} The gateway's keys and people's data are not for programs.`;
    if (isWithin(path, homedir())) return `${denial} A program has a lasting $HOME of its own: use that.`;
    const opening = invocation.entry
      ? "The owner can open it"
      : "For a command that names a skill, the owner can open it";
    return `${denial} ${opening} under ${setting}.${needs} in config.yml.`;
  });
  // The end of stderr names the cause, and comes first so that capping the result cannot drop it.
  const errors = stderr.trim() && `stderr:\n${stderr.trim().slice(-4000)}`;
  const parts = failed
    ? [ending, ...limits, ...refusals, ...[...failures].slice(0, 5), ...denials, errors, stdout]
    : [stdout, ...limits, ...refusals, ...denials];
  const saysMore = !failed && (!invocation.cwd || !stdout.trim()) ? errors : "";
  return [...parts, saysMore]
    .map((part) => part.trimEnd())
    .filter(Boolean)
    .join("\n");
}
