import { readdirSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { codeOf } from "../../../lib/errors.ts";
import { shortHash } from "../../../lib/hash.ts";
import { isOwnMaterial } from "../discover.ts";
import { readSkillText, skillFileIn } from "../folder.ts";
import type { Skill } from "../skill.ts";

const MAX_BODY_LENGTH = 100_000;
const MAX_DEPTH = 4;
const MAX_PATHS = 600;
const MAX_READ = 60;
const MAX_FILE_BYTES = 200_000;
const LANGUAGES: [Language, RegExp][] = [
  ["shell", /^(ba|z)?sh$|^shell$|^console$|^terminal$/],
  ["python", /^py(thon3?)?$/],
  ["node", /^[cm]?[jt]s$|^(java|type)script$|^node$|^bun$|^tsx$/],
];
const MANIFEST = /(^|\/)(package\.json|requirements\.txt|pyproject\.toml)$/;
const NO_SCRIPT = /(^|\/)(test_[^/]*|[^/]*[._-](test|spec)\.\w+|conftest\.py|setup\.py|[^/]*\.(config|d|min)\.\w+)$/;

export type Language = "shell" | "python" | "node" | "other";

export interface Code {
  language: Language;
  text: string;
  /** Relative to the skill's folder. */
  path: string;
}

/** What a skill's needs are read from. */
export interface Sources {
  /** Of all the rest. */
  hash: string;
  /** `SKILL.md`, with its frontmatter. */
  text: string;
  body: string;
  /** Often the only place that says how to install its program. */
  readme: string;
  /** The body's code blocks. */
  blocks: Code[];
  scripts: Code[];
  manifests: Code[];
  /** Every file and folder, relative to the skill's. */
  paths: string[];
  /** The folders that were listed and the files that were read. */
  read: string[];
}

export function sourcesIn(folder: string, { file, bodyOffset }: Skill): Sources {
  const text = readSkillText(file).slice(0, bodyOffset + MAX_BODY_LENGTH);
  const body = text.slice(bodyOffset);
  const sources: Sources = {
    hash: "",
    text,
    body,
    readme: "",
    blocks: blocksIn(body),
    scripts: [],
    manifests: [],
    paths: [],
    read: [],
  };
  const queue = [{ prefix: "", runs: true }];
  for (const { prefix, runs } of queue) {
    try {
      const entries = readdirSync(join(folder, prefix), { withFileTypes: true });
      const isOther = prefix !== "" && skillFileIn(entries.map(({ name }) => name)) !== undefined;
      if (runs && !isOther) sources.read.push(prefix);
      for (const entry of entries.slice(0, MAX_PATHS - sources.paths.length)) {
        const path = prefix + entry.name;
        sources.paths.push(path);
        if (/^(\.|node_modules$|venv$|__pycache__$)/.test(entry.name)) continue;
        if (entry.isDirectory() && path.split("/").length < MAX_DEPTH)
          queue.push({ prefix: `${path}/`, runs: runs && !isOther && !isOwnMaterial(entry.name) });
        else if (entry.isFile() && runs && !isOther) readInto(sources, folder, path);
      }
    } catch (error) {
      if (!codeOf(error)) throw error;
    }
  }
  const { readme, scripts, manifests, paths } = sources;
  return { ...sources, hash: shortHash(JSON.stringify([text, readme, scripts, manifests, paths])) };
}

function readInto(sources: Sources, folder: string, path: string): void {
  const extension = extname(path).slice(1);
  const isReadme = /^readme\.md$/i.test(path);
  const isManifest = MANIFEST.test(path);
  if (!isManifest && !isReadme && ((extension && languageOf(extension) === "other") || NO_SCRIPT.test(path))) return;
  if (sources.scripts.length >= MAX_READ || statSync(join(folder, path)).size > MAX_FILE_BYTES) return;
  const text = readFileSync(join(folder, path), "utf8").replace(/^\ufeff|\r/g, "");
  const interpreter = /^#!.*\b(bash|sh|python|node|uv)\d*\b/.exec(text.slice(0, 100))?.[1]?.replace("uv", "python");
  const language = languageOf(extension || interpreter || "");
  if (!isManifest && !isReadme && language === "other") return;
  if (isReadme) sources.readme = text;
  else (isManifest ? sources.manifests : sources.scripts).push({ language, text, path });
  sources.read.push(path);
}

export function languageOf(name: string): Language {
  return LANGUAGES.find(([, pattern]) => pattern.test(name.toLowerCase()))?.[0] ?? "other";
}

function blocksIn(body: string): Code[] {
  const parts = body.split(/^[ \t]*```/m);
  return parts.flatMap((part, at) => {
    const [label = "", ...lines] = part.split("\n");
    return at % 2 ? { language: languageOf(label.trim()), text: lines.join("\n"), path: "" } : [];
  });
}

/** The first group of each match. */
export function found(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match.slice(1).find(Boolean) ?? "");
}

export const textsIn = (code: Code[], language: Language) =>
  code.flatMap((each) => (each.language === language ? each.text : []));

/** The words after each use of an installer, such as `pip install`, as far as they can be names of packages. */
export function argumentsOf(text: string, installer: RegExp): string[][] {
  const uses = new RegExp(String.raw`\b(?:${installer.source}) +([^\n\x60#&|;)]{1,300})(\x60)?`, "g");
  return Array.from(text.matchAll(uses), ({ 1: rest = "", 2: closed, index }) => {
    const before = text.slice(Math.max(0, index - 200), index);
    const words = rest.trim().split(/\s+/);
    // In a sentence, other words follow the name.
    const standsAlone = closed || /(^|\n|&&|\$|sudo|-m|Requires:)[ \t]*$/.test(before);
    const end = standsAlone ? words.length : words.findIndex((word) => !word.startsWith("-")) + 1;
    return words.slice(0, end).map((word) => word.replace(/^["']|(\\n)?["',.:\\]*$/g, ""));
  });
}
