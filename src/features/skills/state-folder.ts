import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type Scope, scopeOf } from "../../core/caller.ts";
import type { Home } from "../../core/home.ts";
import { moveFiles } from "../../lib/move-files.ts";
import type { SkillEntry } from "./entry.ts";
import { hasConnections } from "./supplied.ts";

type Named = Pick<SkillEntry, "id" | "supplied">;

/** Holds a folder for each skill, in which its programs keep their own data for one scope: their `$HOME`. */
export function stateFolder(home: Home, scope: Scope): string {
  return join(home.state, scope);
}

/** Kept apart from the caller's files and from other skills, so that neither can plant code for this skill to load. */
export function homeOf(home: Home, scope: Scope, entry: Named | undefined): string {
  return join(stateFolder(home, scope), entry ? folderName("skill", entry) : "exec");
}

/** Where the copy of the skill's folder lies, in a scope's state folder. */
export function copyPlace(state: string, entry: Named): string {
  return join(state, folderName("copy", entry));
}

/** In that place: all that programs may write to, and the copy inside it. Skills expect to lie in a folder named `skills`. */
export function copyFolders(place: string, original: string): { root: string; folder: string } {
  const root = join(place, "work");
  return { root, folder: join(root, "skills", basename(original)) };
}

/** Code that was planted while anyone could use the skill must not run with a key, nor a cached key outlast its grant. */
function folderName(kind: string, { id, supplied }: Named): string {
  return `${hasConnections(supplied) ? "granted-" : ""}${kind}-${id}`;
}

/** Where both people have a name, that of `from` gets a prefix. */
export function mergeState(home: Home, from: string, into: string): void {
  const [source, target] = [stateFolder(home, scopeOf(from)), stateFolder(home, scopeOf(into))];
  if (!existsSync(source)) return;
  for (const skill of readdirSync(source, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
    moveFiles(join(source, skill.name), join(target, skill.name), from);
  }
  if (readdirSync(source).length === 0) rmdirSync(source);
}
