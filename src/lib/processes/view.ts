import { closeSync, existsSync, lstatSync, openSync, readlinkSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { Environment } from "../config/environment.ts";
import { packageRoot } from "../package-root.ts";
import { insideFile, isWithin, realPathOf } from "./paths.ts";
import { findProgram, searchPath } from "./programs.ts";

const SYSTEM = [
  "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /snap /var/cache/fontconfig",
  "/System/Library /System/Cryptexes /Library /Applications /var/db /var/select",
].flatMap((line) => line.split(" "));
// They matter where the gateway runs as root.
const SYSTEM_SECRETS = [
  "/etc/shadow",
  "/etc/shadow-",
  "/etc/gshadow",
  "/etc/gshadow-",
  "/etc/ssh",
  "/etc/ssl/private",
  "/etc/letsencrypt",
];
// Beside a `bin` folder lie the program's own parts, but also credentials (~/.cargo) and other programs' data (~/.local).
const INSTALLED_PARTS =
  "bin lib lib64 libexec shims version versions installs plugins pyenv.d pyvenv.cfg Cellar opt ssl".split(" ");

export interface Rule {
  path: string;
  access: "none" | "read" | "write";
}

export interface Hidden {
  /** Hidden unless it is opened, like the user's home. */
  root: string;
  /** Hidden even then. Only paths inside them can be opened. */
  secrets: string[];
}

export interface Openings {
  read: string[];
  write: string[];
  /** Names of programs that must work, wherever they are installed. */
  programs: string[];
}

/** What a sandboxed program sees of the file system: nothing but these paths. A later rule overrides an earlier one. */
export function viewFor({ read, write, programs }: Openings, hidden: Hidden, env: Environment): Rule[] {
  const secret = spellings(hidden.secrets);
  const homes = spellings([hidden.root, homedir()]);
  const tools = [
    ...searchPath(env).flatMap(installationOf),
    ...[process.execPath, ...programs.flatMap((name) => findProgram(name, env) ?? [])].flatMap((path) =>
      partsOf(path, env),
    ),
    ...ownFiles(),
    ...[env.SSL_CERT_FILE, env.SSL_CERT_DIR, env.NODE_EXTRA_CA_CERTS].flatMap((path) => path || []),
  ];
  const harmless = (path: string) =>
    !homes.some((each) => isWithin(path, each)) && !secret.some((each) => isWithin(each, path));
  const rules: Rule[] = [
    ...rulesFor([...SYSTEM, ...spellings(tools).filter(harmless), ...read], "read"),
    ...rulesFor(
      [...homes, ...secret, ...SYSTEM_SECRETS].filter((path) => path !== sep && !isOpened(path)),
      "none",
    ),
    ...rulesFor(write, "write"),
  ];
  function isOpened(path: string): boolean {
    return !secret.includes(path) && spellings([...read, ...write]).includes(path);
  }
  return withoutRepeats(rules.sort((a, b) => a.path.length - b.path.length));
}

function rulesFor(paths: string[], access: Rule["access"]): Rule[] {
  return spellings(paths).map((path) => ({ path, access }));
}

/** Each path that exists, as written and with links followed. */
function spellings(paths: string[]): string[] {
  const both = (path: string) => {
    const real = realPathOf(path);
    return real ? [resolve(path), real] : [];
  };
  return [...new Set([...new Set(paths)].flatMap(both))];
}

function withoutRepeats(rules: Rule[]): Rule[] {
  const kept: Rule[] = [];
  for (const rule of rules) {
    const above = kept.findLast(({ path }) => isWithin(path, rule.path));
    // Inside a visible folder a link is already there, and the rule for its target does the work.
    const throughLink = above && above.access !== "none" && realPathOf(rule.path) !== rule.path;
    if (above?.access !== rule.access && !throughLink) kept.push(rule);
  }
  return kept;
}

function ownFiles(): string[] {
  const require = createRequire(join(packageRoot(), "package.json"));
  const libraries = ["jiti", "undici"].flatMap((name) => modulesFolderOf(require.resolve(name)) ?? []);
  return [insideFile(), join(packageRoot(), "package.json"), join(packageRoot(), "node_modules"), ...libraries];
}

function modulesFolderOf(path: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(path)?.[0];
}

function installationOf(folder: string): string[] {
  const prefix = dirname(folder);
  if (!["bin", "sbin", "shims", "libexec"].includes(basename(folder)) || prefix === homedir()) return [folder];
  const share = basename(prefix) === ".local" ? [] : ["share"];
  return [folder, ...[...INSTALLED_PARTS, ...share].map((part) => join(prefix, part))];
}

/** A program, what it links to, and the interpreter on its first line. */
function partsOf(program: string, env: Environment, hops = 8): string[] {
  if (hops === 0 || !existsSync(program)) return [];
  const folder = realPathOf(dirname(program)) ?? dirname(program);
  const next = lstatSync(program).isSymbolicLink()
    ? resolve(folder, readlinkSync(program))
    : interpreterOf(program, env);
  const own = [program, modulesFolderOf(program) ?? program, ...installationOf(dirname(program))];
  return next ? [...own, ...partsOf(next, env, hops - 1)] : own;
}

function interpreterOf(program: string, env: Environment): string | undefined {
  const start = Buffer.alloc(256);
  try {
    const file = openSync(program, "r");
    readSync(file, start);
    closeSync(file);
  } catch {
    return undefined;
  }
  const [, named] = /^#! *(?:\S*\/env +(?:-S +)?)?([^\s\0]+)/.exec(start.toString()) ?? [];
  return named && findProgram(named, env);
}
