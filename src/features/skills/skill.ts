import { type Text, t } from "../../locales/text.ts";
import type { Report } from "./review/report.ts";

export interface Problem {
  file: string;
  line: number;
  reason: string;
  /** After an `error` some part of the skill is out of use; after a `warning` all of it works. */
  severity: "error" | "warning";
}

export interface Requirements {
  env: string[];
  bins: string[];
  /** One of these is enough. */
  anyBins: string[];
  /** Values of `process.platform`. */
  os: string[];
  /** Dotted paths in `config.yml` that must have a value. */
  config: string[];
  skills: string[];
}

export interface Pattern {
  source: string;
  /** For the prefilter: sets of words in lower case. Only a text with a word of each set can match. */
  clues: string[][];
}

export type Trigger = { priority: number } & (
  | { kind: "keyword"; keywords: string[] }
  | { kind: "pattern"; patterns: Pattern[] }
  | { kind: "intent"; intents: string[] }
);

export interface Parameter {
  name: string;
  type: "string" | "number" | "integer" | "boolean" | "enum" | "array" | "any";
  required: boolean;
  description: string;
  default?: unknown;
  values?: string[];
}

export interface Script {
  name: string;
  description: string;
  interpreter: "python3" | "sh" | "bash" | "node";
  code: { file: string } | { inline: string };
  /** Relative to the skill's folder. */
  directory?: string;
  timeoutSeconds: number;
  onActivation: boolean;
  onDeactivation: boolean;
  /** Takes the place of the skill's parameters. */
  parameters?: Parameter[];
}

export interface Package {
  manager: "npm" | "pip";
  name: string;
  /** The name with any version, as the manager takes it. */
  spec: string;
  /** The Python module by which it is imported. */
  module?: string;
  /** The programs that it gives. */
  bins?: string[];
  /** The skill names only its program, and the package is the model's word. */
  guessed?: boolean;
}

/** One way to install a program on the host. */
export interface InstallCommand {
  program: string;
  /** The program that `command` needs. */
  tool: string;
  command: string;
  system?: string;
  /** It is the skill's own, word for word. Any other is made from a package's name. */
  quoted?: boolean;
}

export interface SignIn {
  program: string;
  command?: string;
  /** The command is the skill's own. */
  quoted?: boolean;
  /** Where the login may then be, relative to the owner's home. */
  logins: string[];
  /** Where a sign-in inside the sandbox leaves it: under `~/`, or `./` for the skill's folder. */
  saved?: string;
  /** Only a side job needs it. */
  optional?: boolean;
}

/** A need that the set-up cannot supply. */
export interface Obstacle {
  kind: NonNullable<Report["obstacles"]>[number]["kind"] | "mcp" | "script";
  /** The skill's own word for it. */
  name: string;
  /** It stops the skill's main job. */
  fatal?: boolean;
  /** The owner can remove it, and need not for the main job. */
  forSomeJobs?: boolean;
  /** The memory or disk space that it needs. */
  megabytes?: number;
}

/** What a skill's text and files show that it uses, beyond what it declares. */
export interface Noticed {
  /** Of all that was read for this. */
  hash: string;
  /** The model has read that too, and its findings are among these. */
  reviewed?: boolean;
  hasScripts: boolean;
  env: string[];
  /** Variables that it can probably do without. */
  otherEnv: string[];
  /** Keys for which it has no variable: the name that the model gave each, and the placeholder or option that takes it. */
  placeholders?: [string, string][];
  bins: string[];
  /** Those that its main job needs, as the model has read it. */
  requiredBins?: string[];
  /** The variables, programs and packages that only a side job needs, likewise. */
  forSomeJobs?: string[];
  /** Programs that are files of the skill: the name, and the path in its folder. */
  shipped: [string, string][];
  packages: Package[];
  commands: InstallCommand[];
  /** Where it says to download a program: the name, and the address. */
  pages: [string, string][];
  homepage?: string;
  /** Where its programs may keep a login, relative to the owner's home. */
  logins: string[];
  signIns: SignIn[];
  /** Files with its key or settings, in the owner's home (`~/`) or its own folder (`./`). */
  files: string[];
  obstacles: Obstacle[];
  /** Other skills that it uses, as the model has read it. */
  skills?: string[];
  /** The right calls where its text has wrong ones, in the model's words. */
  corrections?: string[];
  /** Another gateway's folder in `$HOME`, which it takes to exist. */
  gatewayFolder?: string;
  /** It starts a server that its commands then call. */
  serves: boolean;
  /** Those of `requires.config` that `config.yml` does not have. */
  foreignSettings: string[];
}

/** Calls that always take an approval. */
export interface Approval {
  by: "owner" | "sender";
  /** Scripts by name, and the handler by the skill's id. None means all. */
  tools: string[];
  /** By parameter, the values for which it holds. */
  when: Record<string, string[]>;
  /** Laid over the input for a run that changes nothing, and whose output is shown with the question. */
  preview?: Record<string, unknown>;
}

/** What every format is read into. It is plain JSON and holds no body, so that thousands cost little. */
export interface Skill {
  /** The folder's name. */
  id: string;
  /** As written. */
  name: string;
  description: string;
  version?: string;
  author?: string;
  tags: string[];
  /** The `SKILL.md`, or the address of a skill that is no folder. */
  file: string;
  /** Changes whenever the file's text does. */
  revision: string;
  /** Where the body starts in the file's text. */
  bodyOffset: number;
  /** It cannot be used at all; `problems` says why. */
  invalid: boolean;
  always: boolean;
  /** OpenClaw's `always`: of the requirements, only `os` counts. */
  skipsChecks: boolean;
  userInvocable: boolean;
  modelInvocable: boolean;
  requires: Requirements;
  /** Variables that it gets if they are set, and can do without. */
  optionalEnv: string[];
  /** Named in `requires.skills`. OpenClaw runs a skill without them, so it stays available here too. */
  wantedSkills: string[];
  triggers: Trigger[];
  composes: string[];
  composable: boolean;
  parameters: Parameter[];
  scripts: Script[];
  approvals?: Approval[];
  /** Its own `scripts.enabled`, which also covers its handler. */
  runsCode: boolean;
  /** The hosts of the URLs in its text. */
  hosts: string[];
  /** For a skill of the workspace. */
  noticed?: Noticed;
  problems: Problem[];
}

/** A skill that declares nothing. */
export function plainSkill(id: string, file: string, description = ""): Skill {
  return {
    id,
    name: id,
    description,
    tags: [],
    file,
    revision: "",
    bodyOffset: 0,
    invalid: false,
    always: false,
    skipsChecks: false,
    userInvocable: true,
    modelInvocable: true,
    requires: { env: [], bins: [], anyBins: [], os: [], config: [], skills: [] },
    optionalEnv: [],
    wantedSkills: [],
    triggers: [],
    composes: [],
    composable: true,
    parameters: [],
    scripts: [],
    runsCode: true,
    hosts: [],
    problems: [],
  };
}

export function invalidSkill(id: string, file: string, reason: string): Skill {
  return { ...plainSkill(id, file), invalid: true, problems: [{ file, line: 1, reason, severity: "error" }] };
}

export function describeProblem({ file, line, reason }: Problem): string {
  return `${file}:${line}: ${reason}`;
}

/** For a chat. The finding itself stays English. */
export function problemText({ file, line, reason }: Problem): Text {
  return t("skill.problem", { file, line, finding: reason });
}

export function hostsNamedIn(text: string): string[] {
  const found = text.matchAll(/\bhttps?:\/\/([a-z\d][a-z\d.-]{0,251}[a-z\d](?::\d{1,5})?)/gi);
  return [...new Set(Array.from(found, ([, host = ""]) => host.toLowerCase()))];
}
