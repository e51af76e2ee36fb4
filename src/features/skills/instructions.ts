import { relative, resolve } from "node:path";
import { Refusal } from "../../lib/errors.ts";
import { MAX_RESULT_LENGTH } from "../../tools/outcome.ts";
import type { SkillEntry, SkillText } from "./entry.ts";
import { readSkillText, realPathIn, resourceList } from "./folder.ts";
import { describeParameters } from "./run/parameters.ts";
import { copyPlace } from "./state-folder.ts";
import { attribute } from "./summary.ts";

const KEY_FILE = /\/\.env(\.local)?$/;

const withoutBase = (file: string) => file.replace(/^\{baseDir\}\//, "");

/** A skill's body as the model gets it, followed by its tools and files. */
export async function instructionsOf(entry: SkillEntry, signal: AbortSignal): Promise<SkillText> {
  const { text, untrusted } = entry.provided
    ? await entry.provided.load(undefined, signal)
    : { text: await fromFolder(entry, entry.folder) };
  const inert = text.replace(/<(?=\/?skill_instructions)/gi, "&lt;");
  return { text: `<skill_instructions${attribute("name", entry.id)}>\n${inert}\n</skill_instructions>`, untrusted };
}

export function bodyOf({ skill }: SkillEntry): string {
  return readSkillText(skill.file).slice(skill.bodyOffset).trim();
}

async function fromFolder(entry: SkillEntry, folder: string): Promise<string> {
  const files = resourceList(folder);
  const listing = files && `Its files, for skill_load or exec, are in ${folder}: ${files}`;
  const body = bodyOf(entry).replaceAll("{baseDir}", () => folder);
  const notes = entry.skill.noticed ? (await import("./notes.ts")).notesOn(entry, body) : [];
  return [body, toolsOf(entry), listing, ...notes].filter(Boolean).join("\n\n");
}

function toolsOf({ id, skill, hasHandler, runsCode }: SkillEntry): string {
  const scripts = skill.scripts.map(({ name, description, parameters, onActivation, onDeactivation }) => {
    const own = parameters?.length ? `\n${describeParameters(parameters).replace(/^/gm, "  ")}` : "";
    return `- ${name}: ${description}${onActivation || onDeactivation ? " (runs by itself)" : ""}${own}`;
  });
  const tools = [...(hasHandler ? [`- ${id}: its handler`] : []), ...scripts];
  return [
    runsCode && tools.length > 0 ? `Tools for skill_run:\n${tools.join("\n")}` : "",
    skill.parameters.length > 0 ? `Parameters:\n${describeParameters(skill.parameters)}` : "",
  ]
    .filter(Boolean)
    .join("\n");
}

/** A file inside the skill. Neither `..` nor a link leads out of it. */
export async function resourceOf(entry: SkillEntry, file: string, signal: AbortSignal): Promise<SkillText> {
  if (entry.provided) return entry.provided.load(file, signal);
  const { id, folder } = entry;
  const path = realPathIn(folder, withoutBase(file));
  if (!path)
    throw new Refusal(`${file} is not a file inside the skill ${id}. It has: ${resourceList(folder) || "none"}.`);
  if (KEY_FILE.test(path)) throw new Refusal(`${file} may hold keys, so it is not shown.`);
  const text = readSkillText(path).replaceAll("{baseDir}", () => folder);
  return {
    text: text.length > MAX_RESULT_LENGTH ? `${text}\n\nWhat was cut from this file, exec can read in ${path}.` : text,
  };
}

/** The file as the skill's programs have left it in `state`, a scope's folder. They may have put fetched text there. */
export async function savedResourceOf(entry: SkillEntry, file: string, state: string): Promise<SkillText | undefined> {
  const { folder } = entry;
  if (!folder) return undefined;
  const path = resolve(folder, withoutBase(file));
  if (KEY_FILE.test(path)) return undefined;
  const { WorkingCopy } = await import("./run/working-copy.ts");
  const bytes = await new WorkingCopy(folder, copyPlace(state, entry)).saved(relative(folder, path));
  return bytes && { text: bytes.toString(), untrusted: true };
}
