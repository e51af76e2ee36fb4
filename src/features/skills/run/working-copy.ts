import { createHash } from "node:crypto";
import { lstatSync, readFileSync, type Stats, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { codeOf, rethrowDefect } from "../../../lib/errors.ts";
import { isWithin } from "../../../lib/processes/paths.ts";
import { Folder } from "../../files/index.ts";
import { readJson } from "../folder.ts";
import { copyFolders } from "../state-folder.ts";

const MAX_FILES = 3000;
const MAX_COPIED_BYTES = 1_000_000;
const LINKED = /^(node_modules|\.?venv|\.env(\.local)?)$/;
const CODE = /\.(py|sh|bash|[cm]?[jt]s|rb|pl)$|(^|\/)(SKILL\.md|[^./]+)$/i;

/** What was put at a path of the copy. */
type Placed = { target: string } | { stamp: string; hash: string; copyStamp?: string };

export interface Changes {
  removals: string[];
  folders?: string[];
  copies: [from: string, to: string][];
  links: [target: string, path: string][];
}

/**
 * A skill's programs run in a copy of its folder, so that they can write beside their files. A data file there stays as
 * they left it until the original changes, and code is always the original's.
 */
export class WorkingCopy {
  /** All that programs may write to. */
  readonly root: string;
  readonly folder: string;
  readonly original: string;
  readonly #manifest: string;
  /** The manifest's paths are relative to this, so that a home can be restored somewhere else. */
  readonly #base: string;

  constructor(original: string, place: string) {
    this.original = original;
    this.#manifest = join(place, "manifest.json");
    this.#base = dirname(place);
    ({ root: this.root, folder: this.folder } = copyFolders(place, original));
  }

  /** `links` are more of them, by path. `apply` must make the changes from inside the sandbox. Resolves to whether the copy can be used. */
  async update(links: Map<string, string>, apply: (changes: Changes) => Promise<boolean>): Promise<boolean> {
    const originals = (await contentsOf(this.original))?.files;
    if (!originals) return false;
    const before = this.#recorded();
    const now = new Map<string, Placed>([...links].map(([path, target]) => [path, { target }]));
    const changes: Changes = { removals: [], copies: [], links: [] };
    for (const [path, stats] of originals) {
      const [from, to] = [join(this.original, path), join(this.folder, path)];
      if (!stats.isFile() || stats.size > MAX_COPIED_BYTES || LINKED.test(basename(path))) {
        now.set(to, { target: from });
        continue;
      }
      const placed = before.get(to);
      const kept = placed && "hash" in placed ? placed : undefined;
      const stamp = stampOf(stats);
      const hash = kept?.stamp === stamp ? kept.hash : hashOf(readFileSync(from));
      const copyStamp = stampOf(statsOf(to));
      const isIntact = CODE.test(path) ? kept?.copyStamp === copyStamp : copyStamp !== "";
      if (kept?.hash !== hash || !isIntact) changes.copies.push([from, to]);
      now.set(to, { stamp, hash, copyStamp });
    }
    for (const [path, placed] of now) {
      const earlier = before.get(path);
      const isThere =
        earlier && "target" in earlier && "target" in placed && earlier.target === placed.target && statsOf(path);
      if ("target" in placed && !isThere) changes.links.push([placed.target, path]);
    }
    changes.removals = [...before.keys()].filter((path) => !now.has(path));
    if (Object.values(changes).every((list) => list.length === 0)) return true;
    if (!(await apply(changes))) return false;
    for (const [, to] of changes.copies) Object.assign(now.get(to) ?? {}, { copyStamp: stampOf(statsOf(to)) });
    const recorded = [...now].map(([path, placed]) => [relative(this.#base, path), placed]);
    writeFileSync(this.#manifest, JSON.stringify(recorded));
    return true;
  }

  /** What programs have saved at this path of the skill. Nothing if the next run would find the original there. */
  async saved(path: string): Promise<Buffer | undefined> {
    const [from, to] = [join(this.original, path), join(this.folder, path)];
    if (!isWithin(this.folder, to) || !statsOf(to)) return undefined;
    const placed = this.#recorded().get(to);
    const hash = placed && "hash" in placed && !CODE.test(path) ? placed.hash : undefined;
    const stats = statsOf(from);
    const isKept = stats?.isFile() && hash ? hash === hashOf(readFileSync(from)) : !stats && !placed;
    if (!isKept) return undefined;
    const bytes = await new Folder(this.root)
      .read(relative(this.root, to))
      .catch((error: unknown) => (rethrowDefect(error), undefined));
    return bytes && hashOf(bytes) !== hash ? bytes : undefined;
  }

  /** The text with the copy in the original's place, or the other way round. */
  translate(text: string, back = false): string {
    const [from, to] = back ? [this.folder, this.original] : [this.original, this.folder];
    return text.split(from).reduce((done, part) => done + (/^[\w.-]*\w/.test(part) ? from : to) + part);
  }

  #recorded(): Map<string, Placed> {
    const recorded = (readJson<[string, Placed][]>(this.#manifest) ?? []).map(
      ([path, placed]) => [join(this.#base, path), placed] as const,
    );
    return new Map(recorded.filter(([path]) => isWithin(this.#base, path)));
  }
}

const hashOf = (bytes: Buffer) => createHash("sha256").update(bytes).digest("base64");

const stampOf = (stats: Stats | undefined) => (stats ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "");

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (codeOf(error)) return undefined;
    throw error;
  }
}

/** None if there are too many to copy. A folder that is to be linked counts as one file. */
export async function contentsOf(folder: string) {
  const files = new Map<string, Stats>();
  const folders = [""];
  for (const parent of folders) {
    for (const name of await readdir(join(folder, parent)).catch(() => [])) {
      const stats = name === ".git" ? undefined : statsOf(join(folder, parent, name));
      if (stats?.isDirectory() && !LINKED.test(name)) folders.push(join(parent, name));
      else if (stats) files.set(join(parent, name), stats);
      if (files.size + folders.length > MAX_FILES) return undefined;
    }
  }
  return { files, folders };
}
