import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { codeOf, messageOf, rethrowDefect } from "../../lib/errors.ts";
import { isWithin, realPathOf } from "../../lib/processes/paths.ts";
import { readTextFile } from "../../lib/text-file.ts";
import { refusal } from "../../locales/text.ts";
import { invalidSkill, type Script, type Skill } from "./skill.ts";

export const HANDLER_FILE = "index.ts";
export const RECORD_FILE = ".bellhop-install.json";
export const MAX_TEXT_BYTES = 1_000_000;
const MAX_LISTED = 40;

/** `SKILL.md` in any case, if it is among these names. */
export function skillFileIn(names: string[]): string | undefined {
  return names.includes("SKILL.md") ? "SKILL.md" : names.find((name) => name.toLowerCase() === "skill.md");
}

/** What is in `folder`, or in `prefix` inside it, with that prefix. Nothing if it cannot be read. */
export function namesIn(folder: string, prefix = ""): string[] {
  try {
    return readdirSync(join(folder, prefix)).map((name) => prefix + name);
  } catch (error) {
    if (codeOf(error)) return [];
    throw error;
  }
}

/** The real path of something in `folder`, unless it is missing, or lies outside once links are followed. */
export function realPathIn(folder: string, ...parts: string[]): string | undefined {
  const path = realPathOf(resolve(folder, ...parts));
  return path && isWithin(realPathOf(folder) ?? folder, path) ? path : undefined;
}

export function readSkillText(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw refusal("skill.notAFile", { path });
  if (stats.size > MAX_TEXT_BYTES) throw refusal("skill.fileTooLarge", { path });
  return readTextFile(path) ?? "";
}

/** A file that this feature wrote. One that is missing or damaged counts as none. */
export function readJson<Value>(path: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    rethrowDefect(error);
    return undefined;
  }
}

export async function readSkillFile(id: string, file: string): Promise<Skill> {
  const { readSkill } = await import("./read/read-skill.ts");
  try {
    return await readSkill(id, file, readSkillText(file));
  } catch (error) {
    rethrowDefect(error);
    return invalidSkill(id, file, messageOf(error));
  }
}

function shownIn(folder: string): Dirent[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.filter(({ name }) => !/^(\.|node_modules$|__pycache__$|skill\.md$)/i.test(name));
}

/** For the model. Empty if there are no files. */
export function resourceList(folder: string): string {
  const paths = resourcesIn(folder);
  if (paths.length <= MAX_LISTED) return paths.join(", ");
  const folders = shownIn(folder).flatMap((entry) => (entry.isDirectory() ? `${entry.name}/` : []));
  const more = folders.length > 0 ? `and more. Its folders are ${folders.slice(0, MAX_LISTED).join(" ")}` : "and more";
  return [...paths.slice(0, MAX_LISTED), more].join(", ");
}

/** The files beside `SKILL.md`, three folders deep, and no more than it takes to fill a list. */
export function resourcesIn(folder: string, prefix = "", depth = 3): string[] {
  const shown = shownIn(join(folder, prefix));
  const paths = shown.slice(0, MAX_LISTED + 1).flatMap((entry) => {
    const path = join(prefix, entry.name);
    if (!entry.isDirectory()) return path;
    return depth > 0 ? resourcesIn(folder, path, depth - 1) : [];
  });
  return paths.slice(0, MAX_LISTED + 1);
}

/** SpoonOS's manual looks for a script under `scripts/`, and its code in the skill's folder. Both are tried. */
export function locateScript(folder: string, script: Script): { file?: string; directory: string } | undefined {
  const declared = script.directory === undefined ? undefined : realPathIn(folder, script.directory);
  if ("inline" in script.code) return { directory: declared ?? folder };
  for (const base of [declared ?? folder, join(folder, "scripts"), folder]) {
    const file = realPathIn(folder, base, script.code.file);
    if (file) return { file, directory: declared ?? base };
  }
  return undefined;
}
