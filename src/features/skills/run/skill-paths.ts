import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { shellWord } from "../../../lib/text.ts";
import type { SkillEntry } from "../entry.ts";
import { realPathIn } from "../folder.ts";
import { bodyOf } from "../instructions.ts";

// The rest of a line with a here-document is passed over with it.
const WORD =
  /<<-? *["']?(\w+)["']?[^]*?(?:\n\t*\1(?=\n|$)|$)|(?:[^\s;|&()<>'"`\\]|\\[^]|'[^']*'|"(?:[^"\\]|\\[^])*")+/g;
const CODE_FILE = /\.(py|sh|[cm]?js|ts)$|^requirements\.txt$/;
const FOLDER_VARIABLE =
  /^(?:\{(?:baseDir|skillDir)\}|\$\{?(?:\w*SKILL_(?:DIR|ROOT|PATH)|CLAUDE_PLUGIN_ROOT)\}?)(?=\/|$)/;
const BEFORE_ASSIGNMENT = /(^|[\n;&|(]|\b(export|env|do|then|else) ) *(\w+=\S* +)*$/;
const BEFORE_SCRIPT = /(^|[\n;&|(]|\b(python3?|node|bash|sh)) *$/;
// As in `PYTHONPATH={baseDir}` or `--config={baseDir}/a.yml`. The shell would leave that placeholder as it is.
const BEFORE_FOLDER = /^[\w-]+=(?=["']?\{(?:baseDir|skillDir)\})/;

/** A script that its text has in `dist/`, for instance, may have been published at the top or in `scripts/`. */
function asPublished(folder: string, path: string): string {
  if (!CODE_FILE.test(path)) return path;
  return [path, basename(path), join("scripts", basename(path))].find((each) => realPathIn(folder, each)) ?? path;
}

/** The skill's packages and the sandbox's Python modules are on that path, so a command only adds to it. */
export function keepingPythonPath(command: string): string {
  return command.replace(WORD, (word: string, _, at: number) => {
    if (!/^PYTHONPATH=(?!.*PYTHONPATH)./.test(word)) return word;
    const isAssigned = BEFORE_ASSIGNMENT.test(command.slice(Math.max(0, at - 200), at));
    // The value goes on in a command substitution.
    const isWhole = !/[(`]/.test(command[at + word.length] ?? "");
    return isAssigned && isWhole ? `${word}:"$PYTHONPATH"` : word;
  });
}

/**
 * Skills name their files as `./scripts/x.sh`, `skills/ID/x.py` or `~/clawd/skills/ID/x.py`, and a command starts in the
 * chat's folder. So a word that is a file of the skill, and none of the chat's, becomes that file's full path.
 * With a key, the skill's file wins: a group's member or a steered model may have put one of that name in the chat's folder.
 */
export function withSkillPaths(command: string, entry: SkillEntry, cwd: string): string {
  const { id, skill, folder, holdsKey } = entry;
  if (!folder) return command;
  const resolved = (path: string, afterCd: boolean, isRun: boolean): string | undefined => {
    // Collections number skills of one name: tides-2.
    const named = [id, skill.name, id.replace(/-\d+$/, "")]
      .map((name) => `/${path}/`.replace("/skills/public/", "/skills/").split(`/skills/${name}/`)[1])
      .find((rest) => rest !== undefined);
    const inside = named ?? (FOLDER_VARIABLE.test(path) ? path.replace(FOLDER_VARIABLE, ".") : undefined);
    const isGuarded =
      holdsKey && !path.startsWith("/") && (CODE_FILE.test(path) || /(^|\/)(scripts|bin|skills)(\/|$)/.test(path));
    if (!isGuarded && existsSync(path.startsWith("/") ? path : join(cwd, path))) return undefined;
    // Its text may leave out the extension of the file that is this command.
    const own = inside ?? (/^(scripts|bin)\//.test(path) ? path : undefined);
    if (own && !realPathIn(folder, own) && skill.noticed?.shipped.some(([name]) => name === basename(own)))
      return basename(own);
    if (inside !== undefined)
      return /[$*?]/.test(inside) ? undefined : join(folder, asPublished(folder, inside)).replace(/\/$/, "");
    // Its text may have a script where its author keeps a checkout.
    const published = /^[~/]/.test(path) && asPublished(folder, path.replace(/^~?\//, ""));
    if (published && CODE_FILE.test(path) && realPathIn(folder, published) && bodyOf(entry).includes(path))
      return join(folder, published);
    const isOwn = /^[\w.]/.test(path) && (path.includes("/") || afterCd || CODE_FILE.test(path));
    if (!isOwn) return undefined;
    const candidates = [
      isRun && !path.includes("/") ? asPublished(folder, path) : path,
      ...(path.startsWith(`${id}/`) && CODE_FILE.test(path) ? [path.slice(id.length + 1)] : []),
    ];
    const file = candidates.find((each) => realPathIn(folder, each));
    return file && join(folder, file);
  };
  const [written, run] = [new Set<string>(), new Set<string>()];
  const changesFolder = /\b(cd|pushd) /.test(command);
  return command.replace(WORD, (word: string, hereDocument: string | undefined, at: number) => {
    const assignment = BEFORE_FOLDER.exec(word)?.[0] ?? "";
    const path = word
      .slice(assignment.length)
      .replace(/["']/g, "")
      .replace(/^\.\/(?=.)/, "");
    const before = command.slice(Math.max(0, at - 12), at);
    if (hereDocument || /[\s=\0]|:\/\//.test(path) || path.length > 300) return word;
    // The command makes a file of that name itself.
    const isMade = /(>|\bmkdir(?: -p)? | -o )\s*$/.test(before) && !/skills\/|^[{$]/.test(path);
    // As in `>> references/words.md`. After a cd, it may be a file of the person's project.
    const addsToOwn = />>\s*$/.test(before) && path.includes("/") && !changesFolder;
    if (isMade && !addsToOwn) written.add(path);
    const afterCd = /\bcd +$/.test(before) || word.startsWith("./");
    // An earlier part of the command may have made a script of that name.
    const isRun = !changesFolder && BEFORE_SCRIPT.test(before) && (run.has(path) || command.indexOf(path) >= at);
    if (isRun) run.add(path);
    const full = written.has(path) ? undefined : resolved(path, afterCd, isRun);
    return full ? assignment + shellWord(full) + (path.endsWith("/") && !full.endsWith("/") ? "/" : "") : word;
  });
}
