import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../../core/settings.ts";
import { literal } from "../../../lib/markdown/literal.ts";
import { probeSandbox } from "../../../lib/processes/sandbox.ts";
import { shorten } from "../../../lib/text.ts";
import { decodeText } from "../../../lib/text-file.ts";
import { joined, refusal, type Text, t } from "../../../locales/text.ts";
import { MAX_TEXT_BYTES, RECORD_FILE, readJson, skillFileIn } from "../folder.ts";
import { readSkill } from "../read/read-skill.ts";
import { builtInFolder } from "../registry.ts";
import { sandboxHost } from "../sandbox-host.ts";
import { problemText, type Skill } from "../skill.ts";
import { declaredVariables, isWithheld } from "../variables.ts";
import { checkIsSkill, checkPath, checkSize, type Fetched, isKept, type SkillFile } from "./files.ts";

const PROSE = /\.(md|txt|png|jpe?g|gif|webp|pdf|ttf|otf|woff2?)$|(^|\/)licen[cs]e$/i;
const MAX_NAMED = 25;

const byPath = (a: SkillFile, b: SkillFile) => (a.path < b.path ? -1 : 1);

/** Kept in the folder of an installed skill. */
export interface InstallRecord {
  source: string;
  /** SHA-256 over all of its files. */
  hash: string;
  /** Over what an update may change only with new consent: code, programs, variables and hosts. */
  powers: string;
}

/** What would be installed. Nothing has been written yet. */
export interface Plan {
  id: string;
  skill: Skill;
  files: SkillFile[];
  record: InstallRecord;
}

/** Checks files from anywhere, and reads the skill in them. */
export async function planInstall(fetched: Fetched, name = fetched.id): Promise<Plan> {
  const { source } = fetched;
  const files = fetched.files.filter(({ path }) => isKept(path)).sort(byPath);
  const paths = files.map(({ path }) => path);
  paths.forEach(checkPath);
  checkSize(files.map(({ bytes }) => bytes.length));
  checkIsSkill(paths, source);
  const { path = "", bytes = Buffer.alloc(0) } = files.find((file) => file.path === skillFileIn(paths)) ?? {};
  if (bytes.length > MAX_TEXT_BYTES) throw refusal("install.textTooLarge", { source });
  const skill = await readSkill("", path, decodeText(bytes, source));
  if (skill.invalid)
    throw refusal("install.unreadable", { source, problems: joined(skill.problems.map(problemText), " ") });

  const generic = /^(main|master|head|raw|skills?|)$/i.test(fetched.folderName ?? "");
  const id = idFrom(name ?? ((generic && skill.name) || fetched.folderName || ""));
  const declared = JSON.stringify([skill.scripts, skill.requires, skill.optionalEnv, skill.hosts.toSorted()]);
  const record = { source, hash: hashOf(files), powers: hashOf(codeIn(files, skill), declared) };
  return { id, skill: { ...skill, id }, files, record };
}

function idFrom(name: string): string {
  const id = name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_]+/gu, "-")
    .slice(0, 63)
    .replace(/^-|-$/g, "");
  if (!id || /[\\/]|^\./.test(name)) throw refusal("install.badName", { name });
  return id;
}

export function hashOf(files: SkillFile[], more = ""): string {
  const hash = createHash("sha256").update(more);
  for (const { path, bytes, executable = false } of files.toSorted(byPath)) {
    hash.update(JSON.stringify([path, bytes.length, executable])).update(bytes);
  }
  return hash.digest("hex");
}

/** Whatever is not plainly prose or a picture may be run. */
function codeIn(files: SkillFile[], { scripts }: Skill): SkillFile[] {
  const declared = scripts.flatMap(({ code }) => ("file" in code ? code.file.replace(/^.*\//, "") : []));
  return files.filter(
    ({ path, executable }) => executable || !PROSE.test(path) || declared.some((name) => path.endsWith(name)),
  );
}

export const recordIn = (folder: string) => readJson<InstallRecord>(join(folder, RECORD_FILE));

/** What the owner must know before agreeing, as lines of `Label: text`. */
export async function describePlan({ id, skill, files, record }: Plan, settings: Settings): Promise<Text[]> {
  const sandbox = await probeSandbox(sandboxHost(settings));
  const scripts = skill.scripts.map(({ name, interpreter, code, onActivation, onDeactivation }) => {
    const what = "file" in code ? shown(code.file) : t("install.inline", { code: [shown(shorten(code.inline, 200))] });
    const facts = [interpreter, what, (onActivation || onDeactivation) && t("install.runsByItself")];
    return [shown(name), " (", joined(facts, ", "), ")"];
  });
  const variables = declaredVariables(skill).map((name) => {
    const state = isWithheld(name, id, settings) ? "Withheld" : settings.env[name] ? "Set" : "Unset";
    return t(`install.variable${state}`, { name: [shown(name)] });
  });
  const some = (items: string[]) => [
    ...items.slice(0, MAX_NAMED).map(shown),
    items.length > MAX_NAMED ? t("install.more", { count: items.length - MAX_NAMED }) : "",
  ];
  const listing = (items: Text[]) => ({ value: joined(items, ", ") || t("install.none") });
  const plain = (...items: string[]) => listing(items.map(shown));
  const replaced = [settings.home.skills, builtInFolder()].map((folder) => join(folder, id)).find(existsSync);
  return [
    t("install.skill", plain([id, skill.version].filter(Boolean).join(" "))),
    t("install.description", plain(skill.description.slice(0, 300))),
    t("install.source", plain(record.source)),
    t("install.files", plain(`${files.length}`, `SHA-256 ${record.hash.slice(0, 16)}`)),
    t("install.scripts", listing(scripts)),
    t("install.code", listing(some(codeIn(files, skill).map(({ path }) => path)))),
    t("install.programs", plain(...skill.requires.bins, ...skill.requires.anyBins)),
    t("install.variables", listing(variables)),
    t("install.hosts", listing(some(skill.hosts))),
    sandbox.kind === "none" ? t("install.unsandboxed", { finding: [shown(sandbox.reason)] }) : t("install.sandboxed"),
    ...(skill.always ? [t("install.always")] : []),
    ...(replaced ? [t("install.replaces", plain(replaced))] : []),
  ];
}

/** A skill's own words can start no line of the plan, and hide none. */
function shown(text: string): string {
  return literal(text.replace(/[\p{Cc}\p{Cf}\s]+/gu, " "));
}
