import { join } from "node:path";
import writeAtomically from "write-file-atomic";
import type { Settings } from "../../../core/settings.ts";
import { MINUTE } from "../../../lib/clock.ts";
import { KeyedQueue } from "../../../lib/keyed-queue.ts";
import { removeFolder } from "../../../lib/processes/disk.ts";
import { insideFile } from "../../../lib/processes/paths.ts";
import { findProgram } from "../../../lib/processes/programs.ts";
import type { SandboxedResult } from "../../../lib/processes/sandbox.ts";
import { limitsOf } from "../config.ts";
import type { SkillEntry } from "../entry.ts";
import { namesIn, readJson } from "../folder.ts";
import { packagesFor } from "../needs/install-steps.ts";
import { unique } from "../read/values.ts";
import {
  addressesIn,
  guardFor,
  indexSettings,
  packageEnvironment,
  packageFolders,
  placesIn,
} from "../run/environment.ts";
import { limitsExceeded } from "../run/limits-exceeded.ts";
import { madeFolder, Runner, sandboxLimits } from "../run/runner.ts";
import type { Package } from "../skill.ts";
import { markChanged, packagesFolder, type Supplied } from "../supplied.ts";

const INSTALL_TIMEOUT_MS = 15 * MINUTE;
const MAX_REASON_LENGTH = 500;
const NO_SUCH_PACKAGE = /\bE404\b|\(from versions: none\)/;
// Prints those of its arguments that can be imported.
const FIND_MODULES = `import importlib.util, sys
for name in sys.argv[1:]:
    try: importlib.util.find_spec(name) and print(name)
    except ImportError: pass`;

const installing = new KeyedQueue();

export interface Installation {
  installed: string[];
  failed: { name: string; why: string }[];
}

export const pendingPackages = ({ wanted }: SkillEntry): Package[] => wanted.flatMap(({ packages }) => packages ?? []);

/** Installs the skill's packages into its own folders, in the sandbox and with none of its keys. */
export function installPackages(entry: SkillEntry, settings: Settings, signal: AbortSignal): Promise<Installation> {
  const folder = packagesFolder(settings.home, entry.id);
  return installing.run(folder, async () => {
    try {
      const runner = new Runner(settings);
      return await install(entry, settings, runner, installerFor(entry, settings, runner, signal));
    } finally {
      for (const name of ["home", "tmp"]) await removeFolder(join(folder, name));
    }
  });
}

type Installer = (command: string[]) => Promise<{ output: string; failure?: string; isAbsent?: boolean }>;

async function install(entry: SkillEntry, settings: Settings, runner: Runner, run: Installer): Promise<Installation> {
  const { npm, pip, bins } = packageFolders(settings, entry.id);
  const recordFile = join(packagesFolder(settings.home, entry.id), "installed.json");
  const before = readJson<Pick<Supplied, "packages">>(recordFile)?.packages ?? [];
  const pending = pendingPackages(entry);
  // What the host's Python has already will do, unless a version or a command is wanted.
  const libraries = pending.filter(({ manager, spec, bins }) => manager === "pip" && !bins && /^[\w.-]+$/.test(spec));
  const moduleOf = ({ module, name }: Package) => module ?? name.replaceAll("-", "_");
  const canAsk = libraries.length > 0 && findProgram("python3", settings.env);
  const { output = "" } = canAsk ? await run(["python3", "-c", FIND_MODULES, ...libraries.map(moduleOf)]) : {};
  const done = libraries.filter((each) => output.split("\n").includes(moduleOf(each)));
  const result: Installation = { installed: [], failed: [] };
  const absent: string[] = [];
  const commands = {
    npm: [
      "npm",
      "install",
      "--prefix",
      npm,
      "--loglevel=error",
      "--fetch-retries=1",
      "--fetch-retry-mintimeout=1000",
      "--",
    ],
    pip: ["python3", "-mpip", "install", "--target", pip, "--upgrade", "--quiet", "--no-input", "--retries=1", "--"],
  };
  // pip replaces the whole of bin/ and of a shared namespace, so what it installed before is installed again.
  const kept = () => {
    const specs = [...before, ...done.map(({ manager, spec }) => `${manager} ${spec}`)];
    const folders = namesIn(pip).map((name) => name.toLowerCase());
    return (entry.skill.noticed?.packages ?? []).filter(
      ({ name, spec }) =>
        specs.includes(`pip ${spec}`) && folders.some((each) => each.startsWith(`${name.replaceAll("-", "_")}-`)),
    );
  };
  const attempt = async (packages: Package[], [program = "", ...args]: string[]): Promise<void> => {
    const lacking = !findProgram(program, settings.env) && `${program} is not installed on this machine.`;
    const specs = [...(program === "npm" ? [] : kept()), ...packages].map(({ spec }) => spec);
    const ran = lacking ? undefined : await run([program, ...args, ...specs]);
    const why = lacking || ran?.failure;
    if (ran?.isAbsent && packages.length === 1) absent.push(...packages.map(({ name }) => name));
    if (!why) {
      done.push(...packages);
      result.installed.push(...packages.map(({ name }) => name));
    } else if (packages.length === 1 || lacking) result.failed.push(...packages.map(({ name }) => ({ name, why })));
    // One name that does not exist must not keep the others out.
    else for (const each of packages) await attempt([each], [program, ...args]);
  };
  for (const [manager, command] of Object.entries(commands)) {
    const packages = pending.filter((each) => each.manager === manager && !done.includes(each));
    if (packages.length > 0) await attempt(packages, command);
  }
  // Programs such as wrangler cache in the nearest node_modules, which is read-only. Only bubblewrap has a /tmp of its own.
  if (done.some(({ manager }) => manager === "npm") && (await runner.sandbox.support()).kind === "bubblewrap")
    await run(["ln", "-sfn", "/tmp", "node_modules/.cache"]);
  const packages = [...new Set([...before, ...done.map(({ manager, spec }) => `${manager} ${spec}`)])];
  madeFolder(packagesFolder(settings.home, entry.id));
  const programs = bins.flatMap((each) => namesIn(each));
  const failed = result.failed.map(({ name }) => name);
  const interpreters = await interpretersOf(entry, run);
  await writeAtomically(recordFile, JSON.stringify({ packages, programs, interpreters, failed, absent }));
  markChanged(settings.home);
  return result;
}

/** Only an installed package shows what it runs on. It is read in the sandbox, since it may hold a link to anywhere. */
async function interpretersOf({ skill }: SkillEntry, run: Installer): Promise<Package[]> {
  const named = (skill.noticed?.packages ?? []).filter(({ manager }) => manager === "npm");
  const names = named.flatMap(({ name, bins }) => (bins ? name : []));
  if (names.length === 0) return [];
  const { output } = await run([process.execPath, insideFile("interpreters.cjs"), ...names]);
  return packagesFor(unique(output.split("\n")), []).filter(({ name }) => !named.some((each) => each.name === name));
}

function installerFor(entry: SkillEntry, settings: Settings, runner: Runner, signal: AbortSignal): Installer {
  const { config, env, home, secrets } = settings;
  runner.checkEnabled();
  // An installer unpacks everything in /tmp first.
  const limits = limitsOf(config.skills, entry.id);
  limits.temp_mb = Math.max(limits.temp_mb, limits.files_mb);
  const index = indexSettings(env);
  for (const { password } of addressesIn(index)) secrets.add(password);
  return async (command) => {
    const folder = packagesFolder(home, entry.id);
    const [npm = "", pip = "", state = "", temporary] = ["npm", "pip", "home", "tmp"].map((name) =>
      madeFolder(join(folder, name)),
    );
    const result = await runner.sandbox.run({
      command,
      cwd: npm,
      env: { ...packageEnvironment(settings, [entry.id], state).variables, ...index, HOME: state },
      timeoutMs: INSTALL_TIMEOUT_MS,
      signal,
      temporary,
      limits: sandboxLimits(limits, [npm, pip, state]),
      read: placesIn(index).filter((place) => place.startsWith("/")),
      write: [npm, pip, state],
      programs: command.slice(0, 1),
      guard: guardFor(settings, entry.id, index),
      mayReach: async () => true,
    });
    if (result.exitCode === 0 && !result.stoppedFor) return { output: result.stdout };
    const causes = [...limitsExceeded(result, { entry }, limits), ...result.refusals];
    // pip says of an index that is down only that it has no such package.
    const isAbsent = causes.length + result.failures.size === 0 && NO_SUCH_PACKAGE.test(result.stderr);
    if (causes.length === 0) causes.push(...result.failures, complaintIn(result));
    return { output: "", failure: secrets.mask(causes.join("\n")), isAbsent };
  };
}

function complaintIn({ stderr, stoppedFor }: SandboxedResult): string {
  if (stoppedFor === "time") return `It took over ${INSTALL_TIMEOUT_MS / MINUTE} minutes.`;
  if (stderr.includes("No module named pip"))
    return "Python has no pip on this machine. On Debian: sudo apt-get install python3-pip";
  const lines = stderr
    .split("\n")
    .filter(
      (line) =>
        /[a-z]{3}/i.test(line.replace(/^npm error( 404)?/, "")) &&
        !/complete log|Note that you can|tarball, folder/.test(line),
    );
  return lines.slice(-4).join("\n").slice(-MAX_REASON_LENGTH) || "The installer failed without a word.";
}
