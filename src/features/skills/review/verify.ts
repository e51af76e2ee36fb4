import { basename } from "node:path";
import type { Settings } from "../../../core/settings.ts";
import { isSecretName } from "../../../lib/secrets.ts";
import { escapeRegExp, oneLine, shorten } from "../../../lib/text.ts";
import { commandOf, packagesFor } from "../needs/install-steps.ts";
import { isKeyFile, loginsOf } from "../needs/logins.ts";
import { packageFrom } from "../needs/packages.ts";
import { COMMON_PROGRAMS } from "../needs/programs.ts";
import type { Sources } from "../needs/sources.ts";
import { isOwnersToGive } from "../needs/variables.ts";
import { unique } from "../read/values.ts";
import type { InstallCommand, Obstacle, Package, Skill } from "../skill.ts";
import { isWithheld } from "../variables.ts";
import { type Report, SYSTEM_PACKAGE } from "./report.ts";
import type { Review } from "./stored.ts";

const MAX_OF_A_KIND = 20;
const MAX_PACKAGES = 60;
const MAX_QUOTE_LENGTH = 160;
const MAX_SENTENCE_LENGTH = 300;
const MAX_CORRECTIONS = 8;
const MAX_COMMAND_LENGTH = 400;
const MAX_EMPTY_LENGTH = 3000;
const PROGRAM = /^\w[\w.+-]{0,60}$/;
const ADDRESS = /^https?:\/\/[\w@%+=:,./#?&~-]{1,200}$/;
const ACCOUNT = /_(ID|USER|USERNAME|ACCOUNT|PROFILE|LOGIN|EMAIL)$/;
/** Other packages load these without always requiring them, or a job takes them for granted, so a skill never names them. */
const BACKENDS = [
  "requests",
  "pandas",
  "lxml",
  "html5lib",
  "openpyxl",
  "xlrd",
  "pyarrow",
  "tabulate",
  "pillow",
  "reportlab",
];
const EXPLAINED: Obstacle["kind"][] = ["broken", "closed", "partial"];
const INSTALLERS = /^(?:sudo )?(brew|go|cargo|apt-get|npm|bun|pipx|uv|gem) /;

const first = <Item>(items: Item[] | undefined, max = MAX_OF_A_KIND) => (items ?? []).slice(0, max);

const brief = (text: string, max = MAX_QUOTE_LENGTH) => shorten(oneLine(text), max);

/** A command may go on in the next line. */
const joinedLines = (text: string) => text.replace(/ ?\\\n[ \t]*/g, " ");

/** Tells what stands in a skill's own files. */
class Evidence {
  readonly #text: string;
  readonly #manifests: string;

  constructor({ text, readme, manifests, scripts, paths }: Sources) {
    const all = [text, readme, ...[...manifests, ...scripts].map((file) => file.text), ...paths].join("\n");
    this.#text = joinedLines(all);
    this.#manifests = manifests.flatMap((file) => (basename(file.path) === "package.json" ? file.text : [])).join("\n");
  }

  /** As a whole word, and on one line. */
  has(words: string, flags = ""): boolean {
    return this.#hasBetween(String.raw`(?<!\w)`, words, String.raw`(?!\w)`, flags);
  }

  /** Whole, since the beginning of a command can do something else. */
  hasCommand(command: string): boolean {
    const [before, after] = [
      String.raw`(?<=^[ \t]{0,20}|[\x60"']|[$:&] |^\w{1,60}=\S{1,200} )`,
      String.raw`(?=[ \t]*$|[\x60"']| +#| &&)`,
    ];
    return command.length <= MAX_COMMAND_LENGTH && this.#hasBetween(before, command, after, "m");
  }

  /** `from a import b` imports a.b too. */
  hasImport(module: string): boolean {
    const forms = [`import ${module}`, `from ${module}`, `from ${module.replace(/\.(\w+)$/, " import $1")}`];
    return /^\w+(\.\w+)*$/.test(module) && forms.some((each) => this.has(each));
  }

  /** Models leave out the markup, the capitals and the line breaks of what they quote. */
  hasQuote(quote: string): boolean {
    const plain = (text: string) => oneLine(text.replace(/[*\x60]/g, "")).toLowerCase();
    return this.has(quote) || (quote.includes(" ") && /\w/.test(quote) && plain(this.#text).includes(plain(quote)));
  }

  /** As the skill's `package.json` gives it, also among the packages for building. */
  versionOf(name: string): string | undefined {
    return new RegExp(String.raw`"${escapeRegExp(name)}": *"([\^~]?\d[\w.-]{0,30})"`).exec(this.#manifests)?.[1];
  }

  hasAddress(url: string): boolean {
    return ADDRESS.test(url) && this.#hasBetween("", url, String.raw`(?![./]?[\w-])`, "");
  }

  /** Scripts often join a path from its parts. */
  hasPath(path: string): boolean {
    return path.split("/").every((part) => /^[~.]$/.test(part) || this.has(part.replace(/^\./, "")));
  }

  #hasBetween(before: string, words: string, after: string, flags: string): boolean {
    if (!words || words !== oneLine(words) || /\p{Cf}/u.test(words)) return false;
    return new RegExp(before + escapeRegExp(words) + after, flags).test(this.#text);
  }
}

/** The part of a report that the skill's own files bear out. Only the name of a package, a key or a common program can be the model's own word. */
export function verified(report: Report, skill: Skill, sources: Sources, settings: Settings): Review {
  const evidence = new Evidence(sources);
  const isProgram = (name: string) => PROGRAM.test(name) && evidence.has(name, "i");
  const reported = first(report.variables, 2 * MAX_OF_A_KIND);
  // The owner can enter a model's key for the skill alone. A bot's token is never asked for on the model's word.
  const isBarred = ({ name, required, forSomeJobs, standsFor }: Item<"variables">) =>
    isWithheld(name, skill.id, settings) && !(name.endsWith("_API_KEY") && !standsFor && (required || forSomeJobs));
  // The review leaves these out, so the patterns would go on asking for them.
  const withheldOptions = reported.filter((each) => !each.required && isBarred(each));
  // A package may start a well-known program that the skill never names, as pytesseract does.
  const programs = first(report.programs).filter(({ name }) => isProgram(name) || COMMON_PROGRAMS.has(name));
  const shipped = programs.flatMap(({ name, file }): [string, string][] => {
    const path = file?.replace(/^(\.|\{baseDir\})\//, "") ?? "";
    return sources.paths.includes(path) ? [[name, path]] : [];
  });
  const packages = first(report.packages, MAX_PACKAGES).flatMap((each) => packageIn(each, evidence, isProgram));
  const bins = unique([...programs.map(({ name }) => name), ...packages.flatMap((each) => each.bins ?? [])]);
  const tools = [...bins, ...packages.map(({ name }) => name), ...skill.requires.bins];
  const isPlaceholder = (words: string) => words.length <= MAX_QUOTE_LENGTH && evidence.has(words);
  const isBorneOut = ({ name, standsFor = "", readBy = "" }: Item<"variables">) =>
    evidence.has(name) ||
    tools.includes(readBy) ||
    ((isSecretName(name) || ACCOUNT.test(name)) && isPlaceholder(standsFor));
  const variables = reported.filter((each) => isOwnersToGive(each.name) && isBorneOut(each) && !isBarred(each));
  const signIns = first(report.signIns).filter(({ program }) => isProgram(basename(program)));
  const servers = first(report.mcpServers).filter((name) => PROGRAM.test(name) && evidence.has(name, "i"));
  const isAbsent = (path: string) => !sources.paths.some((each) => `./${each}` === path);
  const homepage = /\bhomepage["']?: *["']?(https?:[^\s"',}]+)/.exec(sources.text)?.[1] ?? "";
  return {
    hash: sources.hash,
    env: variables.flatMap(({ name, required }) => (required ? name : [])),
    otherEnv: variables.flatMap(({ name, required }) => (required ? [] : name)),
    forSomeJobs: [
      ...variables.flatMap(({ name, required, forSomeJobs }) => (forSomeJobs && !required ? name : [])),
      ...programs.flatMap(({ name, required }) => (required === false ? name : [])),
      ...first(report.packages, MAX_PACKAGES).flatMap(({ manager, name, forSomeJobs }) =>
        forSomeJobs ? packageFrom(manager, name).map((each) => each.name) : [],
      ),
    ],
    placeholders: variables.flatMap(({ name, standsFor = "" }): [string, string][] =>
      isPlaceholder(standsFor) && !evidence.has(name) ? [[name, standsFor]] : [],
    ),
    bins,
    requiredBins: programs.flatMap(({ name, required }) => (required ? name : [])),
    shipped,
    packages: [...packages, ...packagesFor(bins, [])],
    commands: programs.flatMap((program) => commandsIn(program, evidence)),
    pages: programs.flatMap(({ name, url }): [string, string][] =>
      url && evidence.hasAddress(url) ? [[name, url]] : [],
    ),
    homepage: evidence.hasAddress(homepage) ? homepage : undefined,
    signIns: signIns.map(({ program, command, path, forSomeJobs }) => ({
      program: basename(program),
      command: command && evidence.hasCommand(joinedLines(command)) ? joinedLines(command) : undefined,
      quoted: true,
      optional: forSomeJobs,
      saved: path && isKeyFile(path) ? path : undefined,
      logins: loginsOf([basename(program)], "", loginIn(path, basename(program), evidence)),
    })),
    files: first(report.files).filter((path) => isKeyFile(path) && evidence.hasPath(path) && isAbsent(path)),
    skills: first(report.skills).filter((name) => isProgram(name) && name !== skill.id),
    corrections: first(report.corrections, MAX_CORRECTIONS).map((each) => brief(each, MAX_SENTENCE_LENGTH)),
    obstacles: [
      ...first(report.obstacles).flatMap((each) => obstacleIn(each, evidence, sources)),
      ...servers.map((name) => ({ kind: "mcp" as const, name })),
    ],
    dismissed: [...first(report.falseAlarms, MAX_PACKAGES), ...withheldOptions.map(({ name }) => name)],
  };
}

type Item<List extends keyof Report> = NonNullable<Report[List]>[number];

/** A skill seldom says where its program keeps the login, so the program's own data folder counts without that. */
function loginIn(path = "", program: string, evidence: Evidence): string[] {
  const told = path && evidence.hasPath(path) ? [path.replace(/^~\/|\/$/g, "")] : [];
  // An interpreter's folder, or that of a script's name, holds no login.
  const hasOwnFolder = loginsOf([program], "").length > 0 && !program.includes(".");
  return unique([...told, ...(hasOwnFolder ? [`.local/share/${program}`] : [])]);
}

function packageIn(
  { manager, name: spec, module: imported, programs }: Item<"packages">,
  evidence: Evidence,
  isProgram: (name: string) => boolean,
): Package[] {
  return packageFrom(manager, spec).flatMap(({ name }) => {
    // pip takes _ and - for the same.
    const spellings = manager === "pip" ? [name, name.replaceAll("-", "_"), name.replaceAll("-", ".")] : [name];
    const module = manager === "pip" && imported && evidence.hasImport(imported) ? imported : undefined;
    const isBackend = manager === "pip" && BACKENDS.includes(name);
    const bins = first(programs).filter(isProgram);
    const guessed = !module && !isBackend && !spellings.some((each) => evidence.has(each, "i"));
    if (guessed && bins.every((program) => COMMON_PROGRAMS.has(program))) return [];
    const isPlain = /^@?[\w/.-]+(\[[\w,-]+\])?([<@]\d+(\.\d+)?)?$/.test(spec);
    const version = manager === "npm" && evidence.versionOf(name);
    return {
      manager,
      name,
      spec: version ? `${name}@${version}` : isPlain || evidence.has(spec) ? spec : name,
      module,
      guessed: guessed || undefined,
      bins: bins.length > 0 ? bins : undefined,
    };
  });
}

function commandsIn({ name: program, apt, brew, commands }: Item<"programs">, evidence: Evidence): InstallCommand[] {
  // A formula from someone's tap counts only if the skill names it.
  const packaged = Object.entries({ apt, brew }).flatMap(([kind, name]) =>
    name && (SYSTEM_PACKAGE.test(name) || (kind === "brew" && evidence.has(name)))
      ? commandOf({ kind, names: [name], bins: [] }, program)
      : [],
  );
  const lines = first(commands).map(joinedLines);
  if (lines.length === 0 || !lines.every((line) => evidence.hasCommand(line))) return packaged;
  const command = lines.join(" && ");
  return [...packaged, { program, tool: INSTALLERS.exec(command)?.[1] ?? "sh", command, quoted: true }];
}

function obstacleIn(
  { kind, quote, why = "", megabytes, fatal, forSomeJobs }: Item<"obstacles">,
  evidence: Evidence,
  { paths, body }: Sources,
): Obstacle[] {
  if (kind === "empty") return body.length <= MAX_EMPTY_LENGTH ? [{ kind, name: "instructions", fatal }] : [];
  const isThere = kind === "unpublished" && paths.some((path) => `/${path}`.endsWith(`/${quote.replace(/^\.\//, "")}`));
  if (!evidence.hasQuote(quote) || isThere) return [];
  // A line of code alone tells the owner little. An address in the model's words could lure them away.
  const isExplained = EXPLAINED.includes(kind) && why.trim() && !/:\/\/|www\./.test(why);
  return [
    {
      kind,
      name: isExplained ? `${brief(why, MAX_SENTENCE_LENGTH)} (${brief(quote)})` : brief(quote),
      fatal,
      forSomeJobs,
      megabytes,
    },
  ];
}
