import { basename, join } from "node:path";
import { jsonIn } from "../../../lib/json.ts";
import { packageRoot } from "../../../lib/package-root.ts";
import { readJson } from "../folder.ts";
import { readFrontmatter } from "../read/frontmatter.ts";
import { isVariable } from "../read/requirements.ts";
import { fieldsOf, unique } from "../read/values.ts";
import type { Noticed, Obstacle, Package, Skill } from "../skill.ts";
import { commandsFor, packagesFor, stepsIn } from "./install-steps.ts";
import { keyFilesIn, loginsOf, signInsOf } from "./logins.ts";
import { npxPackagesFor, packagesIn } from "./packages.ts";
import { COMMON_PROGRAMS, programsIn, shippedPrograms } from "./programs.ts";
import { callsOwnServer, gatewayFolderIn, gatewaysIn, mcpServersIn, privateHostsIn } from "./services.ts";
import { found, type Sources, sourcesIn, textsIn } from "./sources.ts";
import { variablesIn } from "./variables.ts";

const MAX_OF_A_KIND = 12;
const MAX_PACKAGES = 60;
/** Libraries are often named after these, as node-fetch is. */
const INTERPRETERS = /^(node|python3?|bash|sh|bun|deno|npm|npx|pip3?)$/;

/** What a skill needs beyond its declarations, as far as its text and files show it. Nothing is run. */
export function noticeNeeds(skill: Skill, folder: string): { noticed: Noticed; read: string[] } {
  const sources = sourcesIn(folder, skill);
  const { text, body } = sources;
  const steps = text.slice(0, skill.bodyOffset).includes("install") ? stepsIn(readFrontmatter(text)?.fields ?? {}) : [];
  const { needed, others } = variablesIn(sources);
  const required = [...skill.requires.bins, ...skill.requires.anyBins];
  const { bins, ofMacos, sockets, databases } = programsIn(sources, skill);
  const programs = unique([...required, ...bins, ...skill.scripts.map(({ interpreter }) => interpreter)]);
  const shipped = shippedPrograms(sources, programs);
  const lacking = programs.filter((name) => !shipped.some(([program]) => program === name));
  const isDeclared = (name: string) => skill.requires.env.includes(name);
  const commands = commandsFor(lacking, required, steps, `${body}\n${sources.readme}`);
  const told = [...steps.flatMap(({ command }) => command ?? []), body].join("\n");
  const named = merged([...packagesFor(lacking, steps), ...packagesIn({ ...sources, body: told })], lacking);
  const isGiven = (name: string) =>
    named.some(({ bins }) => bins?.includes(name)) || commands.some(({ program }) => program === name);
  const unsourced = lacking.filter((name) => !isGiven(name)).slice(0, MAX_OF_A_KIND);
  // A README also names tools for the skill's developers, so only what gives a lacking program counts.
  const inReadme = packagesIn({ ...sources, body: sources.readme, blocks: [], scripts: [], manifests: [] });
  const unpublished = unsourced.filter((name) => isOwnProgram(name, sources, skill.id));
  const isAbsent = (file: string) => !shipped.some(([program]) => program === file) && !unpublished.includes(file);
  const of = (kind: Obstacle["kind"], names: string[]) => names.map((name) => ({ kind, name }));
  const noticed: Noticed = {
    hash: sources.hash,
    hasScripts: sources.scripts.length > 0,
    env: unique([...skill.requires.config.filter(isVariable), ...needed])
      .filter((name) => !isDeclared(name))
      .slice(0, MAX_OF_A_KIND),
    otherEnv: others.filter((name) => !isDeclared(name)).slice(0, 4 * MAX_OF_A_KIND),
    bins: lacking.filter((name) => bins.includes(name) && !required.includes(name)).slice(0, MAX_OF_A_KIND),
    gatewayFolder: gatewayFolderIn(sources),
    serves: callsOwnServer(sources),
    files: keyFilesIn(body),
    signIns: signInsOf(programs, body),
    shipped,
    packages: merged(
      [...named, ...npxPackagesFor(unsourced, body), ...merged(inReadme, unsourced).filter(({ bins }) => bins)],
      [],
    ).slice(0, MAX_PACKAGES),
    commands,
    pages: [],
    logins: loginsOf(lacking, body),
    obstacles: [
      ...of("macos", ofMacos),
      ...of("sockets", sockets),
      ...of("database", databases.slice(0, 1)),
      // Its runtime, Bun, reserves several GB for the terminal interface, though it uses far less.
      ...of("memory", programs.includes("opencode") ? ["opencode"] : []),
      ...of("host", privateHostsIn(sources).slice(0, 1)),
      ...of("folder", fixedPathsIn(sources).slice(0, 1)),
      ...of("gateway", gatewaysIn(sources, skill.description)),
      ...of("mcp", programs.includes("mcporter") ? [] : mcpServersIn(body)),
      ...of("script", absentFiles(sources, skill.id).filter(isAbsent)),
      ...of("unpublished", unpublished),
    ],
    foreignSettings: skill.requires.config.filter((path) => !isSetting(path)),
  };
  // Deep-copied, because a substring keeps the whole file's text in memory.
  return { noticed: JSON.parse(JSON.stringify(noticed)), read: sources.read.map((path) => join(folder, path)) };
}

/** One entry for each package. A program is taken to come from the package that is named like it. */
function merged(packages: Package[], programs: string[]): Package[] {
  const byName = new Map<string, Package>();
  // npm's rclone is a stranger's library, and gives no command.
  const guessable = programs.filter((program) => !COMMON_PROGRAMS.has(program) && !INTERPRETERS.test(program));
  for (const each of packages) {
    const key = `${each.manager} ${each.name}`;
    const alike = guessable.filter((program) =>
      [program, program.replace(/-?cli$/, "")].some((name) => `${basename(each.name)}-`.startsWith(`${name}-`)),
    );
    const before = byName.get(key);
    const bins = unique([...(before?.bins ?? []), ...(each.bins ?? alike)]);
    const imported = each.module ?? before?.module;
    byName.set(key, { ...each, ...before, module: imported, bins: bins.length > 0 ? bins : undefined });
  }
  return [...byName.values()];
}

/** Whether its text or scripts have the program among the skill's own files. */
function isOwnProgram(name: string, { body, readme, scripts, manifests }: Sources, id: string): boolean {
  const text = [body, readme, ...scripts.map((script) => script.text)].join("\n");
  const own = found(text, /(?:[\s`]|(?:\}|_DIR|skills\/[\w-]{1,60})\/)(?:bin|scripts)\/([\w-]{1,60})/g);
  // Had its package a command of that name, that would have been found.
  if (manifests.some((each) => fieldsOf(jsonIn(each.text)).name === name)) return true;
  const isBuilt = /\b(go|cargo|swift) build\b|^make\b/m.test(text);
  return !isBuilt && (own.includes(name) || text.includes(`skills/${id}/${name}`));
}

/** Paths in someone's home that a script assigns, or that a command changes to. */
function fixedPathsIn({ blocks, scripts }: Sources): string[] {
  const path = String.raw`(\/(?:root|(?:Users|home)\/(?!linuxbrew)[\w.-]{1,40})\/[\w./-]{1,200})`;
  const constant = new RegExp(String.raw`^ {0,8}(?:const )?\w{1,40} ?= ?(?:Path\()?f?["']?${path}`, "gm");
  // In a command, the path of a skill's own folder is put right when it runs.
  const entered = found(textsIn(blocks, "shell").join("\n"), new RegExp(`^cd ${path}`, "gm")).filter(
    (each) => !/\/skills(\/|$)|^\/\w+\/(user(name)?|you|me|claude)\//.test(each),
  );
  // The set-up gives the variables that an .env file would.
  return [...scripts.flatMap(({ text }) => found(text, constant)), ...entered].filter((each) => !each.endsWith(".env"));
}

/** Scripts that its commands run, and that were not published with it. */
function absentFiles({ body, blocks, paths }: Sources, id: string): string[] {
  const commands = blocks.flatMap(({ language, text }) => (language === "python" || language === "node" ? [] : text));
  const run =
    /^(?:\$ )?(?:(?:python3?|node|bash|sh|bun|bb|ruby|swift|uv run|npx tsx) )?"?([\w{}$~./-]{0,200}\/[\w-][\w.-]*)(?=["\s]|$)/gm;
  const inline = found(body, /`(~\/[^`\n]{1,200})`/g);
  const own = found([...commands, ...inline.filter((each) => /\.sh /.test(each))].join("\n"), run).filter(
    (path) =>
      (/^(\{baseDir\}|(\.\/)?scripts)\/|^~\/.*\.(sh|py)$/.test(path) || path.includes(`skills/${id}/`)) &&
      !/venv\/|\.(md|json|ya?ml|txt)$/.test(path),
  );
  // A bare name may be the person's own script, unless it is what the skill's commands are about.
  const bare = found(
    commands.join("\n"),
    /^(?:(?:python3?|node|bash|sh) (?:\.\/)?|\.\/)([\w-]+\.(?:sh|py|[cm]?[jt]s))\b/gm,
  );
  const isTheirs = (name: string) =>
    /^(main|app|index|server|script)\./.test(name) ||
    [`> ${name}`, `-o ${name}`, `/${name} |`].some((each) => body.includes(each));
  const names = unique(bare).slice(0, MAX_OF_A_KIND);
  own.push(...names.filter((name) => bare.filter((each) => each === name).length > 2 && !isTheirs(name)));
  const present = new Set(paths.map((path) => basename(path)));
  return unique(own.map((path) => basename(path)))
    .filter((name) => !present.has(name))
    .slice(0, MAX_OF_A_KIND);
}

interface Schema {
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  anyOf?: Schema[];
}

/** Whether `config.yml` takes this path. */
function isSetting(path: string): boolean {
  const inside = (schema: Schema, key: string): Schema[] => [
    ...(schema.anyOf ?? []).flatMap((each) => inside(each, key)),
    ...(schema.properties && Object.hasOwn(schema.properties, key) ? [schema.properties[key] ?? {}] : []),
    ...(typeof schema.additionalProperties === "object" ? [schema.additionalProperties] : []),
  ];
  const root = readJson<Schema>(join(packageRoot(), "config.schema.json")) ?? {};
  return path.split(".").reduce((schemas, key) => schemas.flatMap((each) => inside(each, key)), [root]).length > 0;
}
