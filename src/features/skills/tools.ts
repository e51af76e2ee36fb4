import * as z from "zod";
import type { Feature } from "../../core/feature.ts";
import type { Settings } from "../../core/settings.ts";
import { defineTool, type Tool, type ToolContext, type ToolResult } from "../../core/tool.ts";
import { linesOf, type WatchSource } from "../../core/watch.ts";
import { Refusal } from "../../lib/errors.ts";
import { ChatRefusal, inEnglish, joined } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import type { Activation } from "./activation.ts";
import { choicesIn } from "./choices.ts";
import { forgetCleanUp, rememberCleanUps } from "./clean-ups.ts";
import { withParts } from "./detect/choose.ts";
import { awaitsReview, isWorthOffering, type SkillEntry, type SkillText, whyUnusable } from "./entry.ts";
import { resourceOf, savedResourceOf } from "./instructions.ts";
import { activationFor, turnedOff } from "./prompt.ts";
import type { SkillRegistry } from "./registry.ts";
import type { ProgramCalls } from "./run/calls.ts";
import { stateFolder } from "./state-folder.ts";
import { summaryLine } from "./summary.ts";

/** How programs say that they lack a program, a package, a file or a key. */
const LACK =
  /not (found|installed|set|configured|logged in)|no module named|cannot find|missing|required|unauthori[sz]ed|credential|api.?key/i;

type SkillsToolsDeps = Settings & Services<"store" | "ask" | "features">;

const MAX_FOUND = 10;

/** What the three tools share. The code that runs programs is loaded when the first one is asked for. */
class SkillAccess {
  readonly deps: SkillsToolsDeps;
  readonly registry: SkillRegistry;
  #calls: Promise<ProgramCalls> | undefined;

  constructor(deps: SkillsToolsDeps, registry: SkillRegistry) {
    this.deps = deps;
    this.registry = registry;
  }

  calls(): Promise<ProgramCalls> {
    return (this.#calls ??= import("./run/calls.ts").then(({ ProgramCalls }) => new ProgramCalls(this.deps)));
  }

  /** A skill that was turned off may still run `tool`, if that is what cleans up after it. */
  async usable(name: string, context: ToolContext, tool?: string): Promise<SkillEntry> {
    const entry = (await this.registry.current()).usable(name, context.actor);
    if (cleansUp(entry, tool)) return entry;
    const choices = await choicesIn(this.deps.store.db, context.chat.key);
    if (choices.get(entry.id) === false) throw new ChatRefusal(turnedOff(entry));
    if (entry.skill.modelInvocable || this.activation(context).hasStarted(entry.id)) return entry;
    throw new Refusal(`Only a person can start the skill ${entry.id}, with /skill ${entry.id}.`);
  }

  activation(context: ToolContext): Activation {
    return activationFor(context, this.deps);
  }

  /** An active skill's instructions name its files, so a command may read them without naming the skill. */
  activeSkills(context: ToolContext): SkillEntry[] {
    const entries = this.activation(context).active.flatMap(({ id }) => this.registry.latest.entries.get(id) ?? []);
    return entries.filter((entry) => entry.folder && !whyUnusable(entry, context.actor));
  }

  /** Guests run no programs, and so do not see what those have saved. */
  async resource(entry: SkillEntry, file: string, { actor, chat, signal }: ToolContext): Promise<SkillText> {
    const state = stateFolder(this.deps.home, chat.scope);
    const saved = actor.role === "guest" ? undefined : await savedResourceOf(entry, file, state);
    return saved ?? resourceOf(entry, file, signal);
  }

  /** Adds the skill's set-up to the reply, if that may help the owner. */
  async withOffer(result: ToolResult, entry: SkillEntry, context: ToolContext): Promise<ToolResult> {
    const mayLack = entry.missing.length + entry.wanted.length > 0 || (awaitsReview(entry) && LACK.test(result.text));
    if (!mayLack || result.ask || result.confirmation) return result;
    const confirmation = await (await import("./setup/offer.ts")).offerSetup(this.deps, entry, context);
    if (!confirmation) return result;
    const text = `${result.text}\n\nThe owner is shown buttons to set the skill up. Never ask for a key yourself.`;
    return { ...result, text, confirmation: { ...confirmation, standalone: true } };
  }

  /** Activates the skill, after those that it composes. */
  async activate(entry: SkillEntry, context: ToolContext): Promise<Activation> {
    const activation = this.activation(context);
    const choices = await choicesIn(this.deps.store.db, context.chat.key);
    const admits = (each: SkillEntry) => !whyUnusable(each, context.actor) && choices.get(each.id) !== false;
    for (const each of withParts([entry], this.registry.latest, admits)) await activation.use(each, context.signal);
    await rememberCleanUps(this.deps.store.db, context.chat.key, activation.started);
    return activation;
  }
}

function cleansUp({ skill }: SkillEntry, tool: string | undefined): boolean {
  return skill.scripts.some(({ name, onDeactivation }) => name === tool && onDeactivation);
}

interface SkillTools extends Pick<Feature, "tools" | "watchSources"> {
  /** Stops the programs that were given this connection. */
  revoke(this: void, connection: string): Promise<void>;
}

export function skillTools(deps: SkillsToolsDeps, registry: SkillRegistry): SkillTools {
  const skills = new SkillAccess(deps, registry);
  return {
    tools: [loadTool(skills), runTool(skills), execTool(skills)],
    watchSources: { script: scriptSource(skills) },
    revoke: async (connection) => (await skills.calls()).revoke(connection),
  };
}

/** A watch's target is `SKILL/TOOL`. */
function scriptSource(skills: SkillAccess): WatchSource {
  const named = async (target: string, context: ToolContext) => {
    const at = target.lastIndexOf("/");
    if (at < 0) throw new Refusal("Give the script as SKILL/TOOL.");
    return {
      entry: await skills.usable(target.slice(0, at), context),
      tool: target.slice(at + 1),
      calls: await skills.calls(),
    };
  };
  return {
    async assess(target, context) {
      const { entry, tool, calls } = await named(target, context);
      return calls.assessDeclared(entry, tool, {});
    },
    async read(target, context) {
      const { entry, tool, calls } = await named(target, context);
      return linesOf(await calls.outputOf(entry, tool, context));
    },
  };
}

function loadTool(skills: SkillAccess): Tool {
  return defineTool({
    name: "skill_load",
    description: "Read a skill's instructions, or one of its files.",
    input: z.object({ name: z.string().trim().min(1), file: z.string().optional() }),
    minRole: "guest",
    effect: "repeatable",
    async run({ name, file }, context) {
      const skillSet = await skills.registry.current();
      const named = skillSet.find(name);
      const found = named ? [] : await skillSet.search(name);
      if (found.length > 0) {
        const lines = found.slice(0, MAX_FOUND).map((entry) => summaryLine(entry));
        return { text: `No skill has that name. These fit it best:\n${lines.join("\n")}`, failed: !/\s/.test(name) };
      }
      if (named?.status === "unavailable")
        return skills.withOffer(
          { text: inEnglish(whyUnusable(named, context.actor) ?? ""), failed: true },
          named,
          context,
        );
      const entry = await skills.usable(name, context);
      const resource = file ? await skills.resource(entry, file, context) : undefined;
      const { texts, failures, calls, untrusted } = await skills.activate(entry, context);
      if (failures.length > 0 && texts.length === 0) throw new ChatRefusal(joined(failures));
      const text = [resource?.text ?? "", ...texts, ...failures.map(inEnglish)].filter(Boolean).join("\n\n");
      const nothingNew = file
        ? "The file is empty."
        : `The instructions of ${entry.id} are already in this conversation.`;
      const result = {
        text: text || nothingNew,
        keptEnd: texts.join("\n\n").length,
        // What a command has saved may be the model's own words.
        trustedUrls: resource?.untrusted && !entry.provided ? texts.join("\n") : text,
        untrusted: untrusted || resource?.untrusted,
        followUps: calls,
      };
      return isWorthOffering(entry) ? skills.withOffer(result, entry, context) : result;
    },
  });
}

function runTool(skills: SkillAccess): Tool {
  return defineTool({
    name: "skill_run",
    description: "Run one of a skill's tools.",
    input: z.object({ skill: z.string(), tool: z.string(), input: z.unknown().optional() }),
    minRole: "member",
    effect: "external",
    async assess({ skill, tool, input }, context) {
      const entry = await skills.usable(skill, context, tool);
      if (entry.provided?.run) return entry.provided.assess?.(tool, input, context);
      return (await skills.calls()).assessCall(entry, tool, input, context);
    },
    async run({ skill, tool, input }, context) {
      const entry = await skills.usable(skill, context, tool);
      const starting = !cleansUp(entry, tool) && !skills.activation(context).hasStarted(entry.id);
      const ran = entry.provided?.run
        ? await entry.provided.run(tool, input, context)
        : await (await skills.calls()).runDeclared(entry, tool, input, starting, context);
      const result = ran.failed ? await skills.withOffer(ran, entry, context) : ran;
      if (!cleansUp(entry, tool)) return withInstructions(result, await skills.activate(entry, context), entry);
      await forgetCleanUp(skills.deps.store.db, context.chat.key, entry.id);
      return result;
    },
  });
}

/** The skill's own activation scripts ran ahead of the call, so only those of its parts are left. */
function withInstructions(result: ToolResult, { texts, calls, untrusted }: Activation, ran?: SkillEntry): ToolResult {
  return {
    ...result,
    text: [result.text, ...texts].join("\n\n"),
    keptEnd: texts.join("\n\n").length,
    trustedUrls: [result.trustedUrls ?? "", ...texts].join("\n"),
    untrusted: result.untrusted || untrusted,
    followUps: calls.filter(({ input }) => input.skill !== ran?.id),
  };
}

function execTool(skills: SkillAccess): Tool {
  const meantBy = async (command: string, context: ToolContext) =>
    (await skills.calls()).skillMeant(command, skills.activeSkills(context), context);
  const entryFor = async (skill: string | undefined, command: string, context: ToolContext) => {
    if (skill) return skills.usable(skill, context);
    const meant = await meantBy(command, context);
    // A key goes only to a command that names its skill.
    return meant?.holdsKey ? undefined : meant;
  };
  return defineTool({
    name: "exec",
    description:
      "Run a shell command in this chat's folder. Name a skill to get its variables. Its processes end with the call, unless background.",
    input: z.object({
      command: z.string().min(1).max(100_000),
      skill: z.string().optional(),
      background: z.boolean().optional(),
    }),
    minRole: "member",
    effect: "external",
    async assess({ command, skill }, context) {
      return (await skills.calls()).assessCommand(command, await entryFor(skill, command, context));
    },
    async run({ command, skill, background }, context) {
      const entry = await entryFor(skill, command, context);
      const [calls, others] = [await skills.calls(), skills.activeSkills(context)];
      const host = background && skills.deps.features.all.find((feature) => feature.runInBackground);
      const id = host && (await host.runInBackground?.(calls.inBackground(command, entry, others, context), context));
      const result: ToolResult = id
        ? {
            text: `It runs as job ${id}, and the chat is told when it ends. The background tool has output, input and cancel for it.`,
          }
        : await calls.runCommand(command, entry, others, context);
      const unnamed = !entry && result.failed && (await meantBy(command, context));
      if (unnamed)
        return { ...result, text: `${result.text}\nIt ran without the skill ${unnamed.id}. Name that as skill.` };
      if (!entry) return result;
      const offered = result.failed ? await skills.withOffer(result, entry, context) : result;
      return withInstructions(offered, await skills.activate(entry, context));
    },
  });
}
