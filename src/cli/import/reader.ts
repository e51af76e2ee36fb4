import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import JSON5 from "json5";
import { expandTilde } from "../../core/home.ts";
import { messageOf, Refusal, rethrowDefect } from "../../lib/errors.ts";
import { type Fields, isFields } from "../../lib/json.ts";
import { isWithin } from "../../lib/processes/paths.ts";
import { readTextFile } from "../../lib/text-file.ts";
import type { Account, McpServer, Note, Source } from "./source.ts";

const MAX_FILE_BYTES = 50_000_000;
const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;
const STATE_FOLDER = /[\\/]\.(?:openclaw(?:-[\w-]+)?|clawdbot|moltbot|nanobot)(?:[\\/](.*))?$/;
const PLAIN_ID = /^(?:(?:tg|telegram|discord|user|channel|group):|<@!?)*(-?\d+)(?:>|\|.*)?$/i;

const WHY_LEFT: [RegExp, string][] = [
  [/^(sessions|agents)$/, "Conversations and other agents' state are not brought; their memory and notes are."],
  [/^BOOT(STRAP)?\.md$/, "Bellhop has no start-up ritual. Put what should always hold in AGENTS.md."],
  [/^(extensions|plugins|hooks)$/, "Plugins and hooks run only in the program that they were written for."],
];

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});
export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value == null ? [] : [value]);
export const numberOf = (value: unknown) => (Number(value) > 0 ? Number(value) : undefined);
export const textOf = (value: unknown) =>
  (typeof value === "string" || typeof value === "number" ? String(value).trim() : "") || undefined;
export const textsOf = (value: unknown) => itemsOf(value).flatMap((each) => textOf(each) ?? []);

/** The value at a dotted path. */
export function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((inner, key) => fieldsOf(inner)[key], value);
}

export function isoTime(ms: number | undefined): string | undefined {
  const time = new Date(ms ?? Number.NaN);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

/** Fills a `Source`, and keeps track of what it has taken, so that all else can be listed. It only reads. */
export class Reader {
  readonly source: Source;
  readonly #taken = new Set<string>();

  constructor(program: string, folder: string) {
    const lists = { notes: [], skillFolders: [], jobs: [], accounts: [], owners: [], providers: [], servers: [] };
    this.source = { program, folder, files: {}, skills: {}, variables: {}, skipped: [], ...lists };
  }

  skip(what: string, why: string): undefined {
    this.source.skipped.push({ what, why });
  }

  /** A path of the config. One into the usual folder means this folder, which may be a copy from another machine. */
  path(written: string): string {
    const usual = STATE_FOLDER.exec(written);
    const here = usual && join(this.source.folder, usual[1]?.replaceAll("\\", "/") ?? "");
    if (here && existsSync(here)) return here;
    return resolve(this.source.folder, expandTilde(written));
  }

  workspace(written: string | undefined): string {
    const { folder } = this.source;
    if (written && existsSync(this.path(written))) return this.path(written);
    if (written && !STATE_FOLDER.test(written))
      this.skip(`The workspace ${written}`, `It is not on this machine. Copy it to ${join(folder, "workspace")}.`);
    return existsSync(join(folder, "workspace")) ? join(folder, "workspace") : folder;
  }

  take(path: string): string {
    this.#taken.add(path);
    return path;
  }

  /** A file that cannot be read is listed as left behind. */
  text(path: string): string | undefined {
    try {
      const stats = statSync(this.take(path), { throwIfNoEntry: false });
      if (stats && (!stats.isFile() || stats.size > MAX_FILE_BYTES))
        throw new Refusal("It is no plain file of up to 50 MB.");
      return readTextFile(path);
    } catch (error) {
      rethrowDefect(error);
      return this.skip(path, messageOf(error).replace(path, "It"));
    }
  }

  json(path: string): unknown {
    const text = this.text(path);
    try {
      return text?.trim() ? parseJson(text, path) : undefined;
    } catch (error) {
      rethrowDefect(error);
      return this.skip(path, messageOf(error).replace(path, "It"));
    }
  }

  /** Without its config, most of the rest would be misread. */
  config(path: string): Fields {
    const config = parseJson(readTextFile(this.take(path))?.trim() || "{}", path);
    if (!isFields(config)) throw new Refusal(`${path} holds no settings. Check that it is the right file.`);
    return config;
  }

  dotenv(path: string): void {
    Object.assign(this.source.variables, parseEnv(this.text(path) ?? ""));
  }

  variable(name: string): string | undefined {
    return this.source.variables[name] || process.env[name] || undefined;
  }

  /** Fills in `${NAME}`. If one is not set, `what` is left behind. */
  filled(value: unknown, what: string): string | undefined {
    const written = typeof value === "string" ? value : textOf(value);
    const unset = [...(written ?? "").matchAll(REFERENCE)].find(([, kept, name = ""]) => !kept && !this.variable(name));
    if (unset) return this.skip(what, `It needs the variable ${unset[2]}. Set that, and import again.`);
    return written?.replace(REFERENCE, (whole, kept, name) => (kept ? whole.slice(1) : (this.variable(name) ?? "")));
  }

  /** Names cannot be turned into ids without asking the platform. */
  ids(platform: Account["platform"], values: unknown[]): string[] {
    const ids = values.flatMap((value) => {
      const written = this.filled(value, `An allowed id on ${platform}`)?.trim();
      if (!written) return [];
      const why =
        written === "*"
          ? "Bellhop lets in only people and groups that you name. Invite them, or allow a group, from the chat."
          : "It is a name, and Bellhop needs the numeric id. Use /invite for a person, or /group in a group.";
      return PLAIN_ID.exec(written)?.[1] ?? this.skip(`${written} on ${platform}`, why) ?? [];
    });
    return [...new Set(ids)];
  }

  /** The ids among those who may write on a platform. */
  people(platform: Account["platform"], values: unknown[]): string[] {
    const before = this.source.skipped.length;
    const ids = this.ids(platform, values);
    this.source.isShared ||= ids.length > 1 || this.source.skipped.length > before;
    return ids;
  }

  /** The keys that both programs spell alike. `value` reads a string or a secret. */
  server(name: string, entry: Fields, more: McpServer["entry"], value = this.filled.bind(this)): void {
    const what = `MCP server ${name}`;
    const before = this.source.skipped.length;
    const one = (written: unknown) => value(written, what) ?? "";
    const map = (written: unknown) =>
      Object.fromEntries(Object.entries(fieldsOf(written)).map(([key, each]) => [key, one(each)]));
    const { command, args, env, url, headers, cwd = entry.workingDirectory } = entry;
    const read = textOf(command)
      ? { command: one(command), args: itemsOf(args).map(one), env: map(env), cwd: one(cwd) }
      : { url: one(url), headers: map(headers) };
    if (this.source.skipped.length > before) return;
    this.source.servers.push({ name, entry: { ...read, ...more } });
    if (entry.auth === "oauth") this.skip(`The sign-in to ${name}`, "Sign in again with /connect.");
  }

  contextFiles(workspace: string, names: string[]): void {
    for (const name of names) {
      const text = this.text(join(workspace, name));
      if (text?.trim()) this.source.files[name] = text;
    }
  }

  /** Every Markdown file in `memory/` that has not been taken. One without a date in its name has that of its last change. */
  dailyNotes(workspace: string): void {
    const walk = (folder: string): Note[] =>
      readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
        const path = join(folder, entry.name);
        if (entry.name.startsWith(".") || this.#taken.has(path)) return [];
        if (entry.isDirectory()) return walk(path);
        const text = /\.(md|txt)$/i.test(entry.name) && this.text(path);
        if (!text) return [];
        const file = relative(workspace, path).replaceAll(sep, "/");
        const named = /(\d{4})[-/](\d\d)[-/](\d\d)/.exec(file)?.slice(1).join("-") ?? "";
        const date = isoTime(Date.parse(named)) ?? statSync(path).mtime.toISOString();
        return { file, date: date.slice(0, 10), text };
      });
    const folder = join(workspace, "memory");
    if (isFolder(folder)) this.source.notes.push(...walk(folder));
  }

  skillFolders(folders: string[]): void {
    this.source.skillFolders = [...new Set(folders)].filter(isFolder).map((folder) => this.take(folder));
  }

  /** Lists the settings that are not among `read`, in which `*` stands for any key. */
  otherSettings(section: Fields, read: string[], path: string[] = []): void {
    const left: string[] = [];
    for (const [key, value] of Object.entries(section)) {
      const below = read.flatMap((each) => {
        const [first, ...rest] = each.split(".");
        return first === key || first === "*" ? rest.join(".") : [];
      });
      if (below.includes("") || !hasValue(value)) continue;
      if (below.length > 0) this.otherSettings(fieldsOf(value), below, [...path, key]);
      else if (path.join() === "channels" && isFields(value))
        this.skip(`The channel ${key}`, "Bellhop runs on Telegram and Discord.");
      else left.push(key);
    }
    const names = left.map((key) => [...path, key].join(".")).join(", ");
    if (names) this.skip(`Settings ${names}`, "They have no exact counterpart. See docs/configuration.md.");
  }

  /** Lists what has not been taken from these folders. */
  otherFiles(...folders: string[]): void {
    const taken = [...this.#taken, ...folders].filter((path) => existsSync(path));
    const visit = (folder: string) => {
      for (const name of readdirSync(folder).sort()) {
        const path = join(folder, name);
        if (this.#taken.has(path) || folders.includes(path) || /^\.DS_Store$|-(wal|shm)$/.test(name)) continue;
        if (taken.some((each) => isWithin(path, each))) visit(path);
        else this.skip(path, whyLeft(path, isWithin(folders[0] ?? "", path)));
      }
    };
    for (const folder of new Set(folders)) visit(folder);
  }
}

function whyLeft(path: string, inWorkspace: boolean): string {
  const usual = inWorkspace
    ? "Bellhop does not read it. To let the model use it, copy it to workspace/files/owner/ in the home."
    : "It is the other program's own state.";
  return WHY_LEFT.find(([pattern]) => pattern.test(basename(path)))?.[1] ?? usual;
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function hasValue(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return value !== null && value !== "" && value !== undefined;
  return fieldsOf(value).enabled !== false && Object.values(value).some(hasValue);
}

/** A Discord id that is written as a number would be rounded, so it is put in quotes first. */
function parseJson(text: string, path: string): unknown {
  const tokens = /"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|\/\/.*|\/\*[^]*?\*\/|(?<![\w.-])(-?\d{16,})(?![\w.])/g;
  try {
    return JSON5.parse(text.replace(tokens, (token, digits) => (digits ? `"${digits}"` : token)));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Refusal(
      `${path} is not valid JSON (${error.message.replace("JSON5: ", "")}). Mend it, and import again.`,
    );
  }
}
