import type { Attach } from "../../../core/watch.ts";
import { SECOND } from "../../../lib/clock.ts";
import { Refusal } from "../../../lib/errors.ts";
import { insideFile } from "../../../lib/processes/paths.ts";
import type { SkillEntry } from "../entry.ts";
import { HANDLER_FILE, locateScript, realPathIn } from "../folder.ts";
import type { Approval, Parameter, Script, Skill } from "../skill.ts";
import { commandName } from "../skill-set.ts";
import { approvalFor } from "./approval.ts";
import { checkedInput } from "./parameters.ts";

const HANDLER_SECONDS = 30;
const COMMAND_SECONDS = 120;

/** One program to run, for at most one skill. */
export interface Invocation {
  entry?: SkillEntry;
  command: string[];
  /** Without one it runs in the caller's own folder. */
  cwd?: string;
  input?: string;
  attach?: Attach;
  hear?(this: void, output: string): void;
  timeoutMs: number;
  /** The skill's own code, whose hosts it may reach unasked. */
  codeFile?: string;
  /** Other skills, whose folders it may read. Without a skill of its own it has their packages too. */
  others?: SkillEntry[];
  /** The skill's own rule for this call. With one, it runs only if it is `approved`. */
  approval?: Approval;
  /** The preview that was approved, or "yes" if the rule has none. */
  approved?: string;
  /** The programs that it may start. */
  programs: string[];
}

export function commandInvocation(command: string, shell: string, entry: SkillEntry | undefined): Invocation {
  const words = [...new Set(command.match(/(?<![^\s;|&(`])[a-z][\w.+-]*/gi))].slice(0, 30);
  return { entry, command: [shell, "-c", command], timeoutMs: COMMAND_SECONDS * SECOND, programs: [shell, ...words] };
}

/** A script by its name, or the handler by the skill's. Wrong input is refused here, before anything runs. */
export function declaredInvocation(entry: SkillEntry, tool: string, input: unknown): Invocation {
  const { id, skill, folder = "", hasHandler } = entry;
  if (!skill.runsCode) throw new Refusal(`The skill ${id} runs no code: its SKILL.md sets scripts.enabled to false.`);
  const named = (name: string) => commandName(name) === commandName(tool);
  const script = skill.scripts.find(({ name }) => name === tool) ?? skill.scripts.find(({ name }) => named(name));
  if (script) {
    const lifecycle = script.onActivation || script.onDeactivation;
    const parameters = script.parameters ?? (lifecycle ? [] : sharedParameters(skill));
    return scriptInvocation(entry, script, checkedInput(input, parameters, true));
  }
  const handler = hasHandler && (named(id) || named(skill.name)) ? realPathIn(folder, HANDLER_FILE) : undefined;
  if (handler) {
    const command = [process.execPath, insideFile("handler.mjs"), handler];
    const checked = checkedInput(input, skill.parameters, false);
    return {
      entry,
      command,
      cwd: folder,
      input: checked,
      timeoutMs: HANDLER_SECONDS * SECOND,
      codeFile: handler,
      approval: approvalFor(skill, id, checked),
      programs: [],
    };
  }
  const tools = [...skill.scripts.map(({ name }) => name), ...(hasHandler ? [id] : [])];
  if (tools.length > 0) throw new Refusal(`The skill ${id} has no tool ${tool}. Its tools are: ${tools.join(", ")}.`);
  throw new Refusal(`The skill ${id} declares no script to run. Follow its instructions, with exec for a command.`);
}

/** Several scripts seldom all take what the skill calls required. A rule for approvals may count on it, though. */
function sharedParameters({ scripts, parameters, approvals }: Skill): Parameter[] {
  const callable = scripts.filter((script) => !script.onActivation && !script.onDeactivation && !script.parameters);
  return callable.length > 1 && !approvals?.length
    ? parameters.map((each) => ({ ...each, required: false }))
    : parameters;
}

export function scriptInvocation(entry: SkillEntry, script: Script, input: string): Invocation {
  const { interpreter, code } = script;
  const located = locateScript(entry.folder ?? "", script);
  if (!located) throw new Refusal(`The file of the script ${script.name} is not in ${entry.folder}.`);
  const program = interpreter === "node" ? process.execPath : interpreter;
  const args = "inline" in code ? [interpreter === "node" ? "-e" : "-c", code.inline] : [located.file ?? ""];
  return {
    entry,
    command: [program, ...args],
    cwd: located.directory,
    input,
    timeoutMs: script.timeoutSeconds * SECOND,
    codeFile: located.file,
    approval: script.onActivation || script.onDeactivation ? undefined : approvalFor(entry.skill, script.name, input),
    programs: [interpreter],
  };
}
