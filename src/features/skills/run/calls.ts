import { join } from "node:path";
import type { Settings } from "../../../core/settings.ts";
import type { Action, ToolContext, ToolResult } from "../../../core/tool.ts";
import type { BackgroundCommand } from "../../../core/watch.ts";
import { Refusal } from "../../../lib/errors.ts";
import { codeBlock } from "../../../lib/markdown/literal.ts";
import { findProgram } from "../../../lib/processes/programs.ts";
import { t } from "../../../locales/text.ts";
import type { Services } from "../../../sessions/deps.ts";
import { holders, isGranted } from "../../../tools/grants.ts";
import type { SkillEntry } from "../entry.ts";
import { sourceHash } from "../supplied.ts";
import { strictest } from "./approval.ts";
import { commandInvocation, declaredInvocation, type Invocation, scriptInvocation } from "./invocations.ts";
import { runPreview, shownPreview, whyWithheld } from "./preview.ts";
import { type RunContext, Runner } from "./runner.ts";
import { keepingPythonPath, withSkillPaths } from "./skill-paths.ts";
import { temporaryFor } from "./temporary.ts";
import { LEAVES_SERVER, outlastingTmux, runLeavingTmux, TmuxServers } from "./tmux.ts";

type Deps = Settings & Services<"store" | "features">;
type Context = ToolContext & { approvalState?: string };

/** The `approvalState` of a call that its skill wants approved. Any other's is a list of origins. */
interface Previewed {
  approved?: string;
  failure?: ToolResult;
}

/** Assesses and runs the calls of `skill_run` and `exec`, and turns their output into tool results. */
export class ProgramCalls {
  readonly #settings: Deps;
  readonly #runner: Runner;
  readonly #tmux = new TmuxServers();

  constructor(settings: Deps) {
    this.#settings = settings;
    this.#runner = new Runner(settings);
  }

  revoke(connection: string): void {
    this.#runner.revoke(connection);
  }

  async assessDeclared(entry: SkillEntry, tool: string, input: unknown): Promise<Action> {
    this.#runner.checkEnabled();
    const invocation = declaredInvocation(entry, tool, input);
    const summary = [t("skill.run", { tool, id: entry.id }), "\n", codeBlock(invocation.input ?? "")];
    const action = { summary, runsCode: true, usesKey: entry.holdsKey };
    const { store, clock } = this.#settings;
    const standing = `unsandboxed:${entry.id}:${sourceHash(entry.folder)}`;
    if (!(await this.#runner.lacksSandbox()) || (await isGranted(store.db, [holders.everyone], standing, clock.now())))
      return { ...action, grant: `skill:${entry.id}` };
    return { ...action, summary: [summary, "\n", t("skill.noSandbox")], confirm: "owner", standing };
  }

  /** As `assessDeclared`, with the skill's own rule of approval. That takes no grant, and may show a preview. */
  async assessCall(entry: SkillEntry, tool: string, input: unknown, context: ToolContext): Promise<Action> {
    const action = await this.assessDeclared(entry, tool, input);
    const invocation = declaredInvocation(entry, tool, input);
    if (!invocation.approval) return action;
    const asking = { ...action, grant: undefined, confirm: action.confirm ?? invocation.approval.by };
    if (context.approved) return asking;
    if (invocation.approval.preview && (action.confirm || !context.chat.trusted))
      throw new Refusal(
        action.confirm
          ? "Its preview would run without a sandbox. The owner must first allow this skill always, at another of its calls."
          : "Its preview runs code, which takes an approval in this group. Ask in a private chat or a trusted group.",
      );
    const preview = await runPreview(this.#runner, invocation, placeOf(context));
    const state = (previewed: Previewed) => JSON.stringify(previewed);
    // Nobody is asked, and the failure is the call's result.
    if (preview?.failed) {
      const failure = {
        text: `Its preview failed, so it did not run.\n${preview.text}`,
        untrusted: preview.usedNetwork,
      };
      return { ...action, approvalState: state({ failure }) };
    }
    const summary = preview?.text ? [action.summary, "\n", codeBlock(shownPreview(preview.text))] : action.summary;
    return { ...asking, summary, approvalState: state({ approved: preview?.text || "yes" }) };
  }

  /** With `starting`, the skill's activation scripts run first. */
  async runDeclared(
    entry: SkillEntry,
    tool: string,
    input: unknown,
    starting: boolean,
    context: Context,
  ): Promise<ToolResult> {
    const setUp = entry.skill.scripts.filter(({ onActivation, name }) => starting && onActivation && name !== tool);
    const call = declaredInvocation(entry, tool, input);
    const { approved, failure }: Previewed = JSON.parse(context.approvalState ?? "{}");
    if (failure) return { ...failure, failed: true };
    const invocations = [...setUp.map((script) => scriptInvocation(entry, script, "{}")), { ...call, approved }];
    const action = await this.assessDeclared(entry, tool, input);
    if (!approved) return withUsageHint(await this.#run(invocations, action, context), call);
    // A tap for a host would run it a second time, and it may have paid already.
    const { ask, ...result } = await this.#run(invocations, action, { ...context, approvalState: undefined });
    const blocked = (ask?.requests ?? []).map(({ url }) => whyWithheld(url, call));
    return { ...result, text: [result.text, ...blocked].join("\n") };
  }

  async assessCommand(command: string, entry: SkillEntry | undefined): Promise<Action> {
    this.#runner.checkEnabled();
    const open = (await this.#runner.sandbox.support()).kind === "none";
    const usesKey = entry?.holdsKey ?? false;
    const request = entry ? t("skill.execWith", { id: entry.id }) : t("skill.exec");
    // A command has the skill's keys, and could do what the skill wants approved.
    const confirm = open ? "owner" : strictest(entry?.skill.approvals)?.by;
    return {
      summary: [open ? t("skill.execOpen", { request }) : request, ":\n", codeBlock(command)],
      runsCode: true,
      usesKey,
      steerable: usesKey,
      confirm,
      grant: confirm ? undefined : `exec:${entry?.id ?? ""}`,
    };
  }

  /** The active skill whose files or programs a command uses. */
  skillMeant(command: string, active: SkillEntry[], { chat }: ToolContext): SkillEntry | undefined {
    const { programs } = commandInvocation(command, "", undefined);
    const uses = (entry: SkillEntry) =>
      withSkillPaths(command, entry, join(this.#settings.home.files, chat.scope)).includes(entry.folder ?? "\0") ||
      !!entry.skill.noticed?.shipped.some(([name]) => programs.includes(name));
    return active.findLast(uses);
  }

  async runCommand(
    command: string,
    entry: SkillEntry | undefined,
    others: SkillEntry[],
    context: Context,
  ): Promise<ToolResult> {
    const invocation = this.#invocationOf(command, entry, others, context);
    const action = await this.assessCommand(command, entry);
    const host = this.#settings.features.all.find((feature) => feature.runInBackground);
    if (!host?.runInBackground || !(await this.#mayStartTmux(command, entry)))
      return withDetachHint(await this.#run([invocation], action, context));
    const { runInBackground } = host;
    const job = { label: command, usesKey: entry?.holdsKey ?? false };
    const result = await this.#run([invocation], action, context, (each, place) =>
      runLeavingTmux(each, {
        clock: this.#settings.clock,
        signal: context.signal,
        run: (wrapped, signal) => this.#tmux.run(this.#runner, wrapped, { ...place, signal }),
        keep: (run) => runInBackground({ ...job, run }, context),
      }),
    );
    // A session may have fetched what it shows.
    return { ...result, untrusted: result.untrusted || /capture-pane|capturep/.test(command) };
  }

  #invocationOf(
    command: string,
    entry: SkillEntry | undefined,
    others: SkillEntry[],
    { chat }: ToolContext,
  ): Invocation {
    const files = join(this.#settings.home.files, chat.scope);
    const skills = entry ? [entry] : others.toReversed();
    const located = skills.reduce((text, each) => withSkillPaths(text, each, files), command);
    const shell = findProgram("bash", this.#settings.env) ?? "/bin/sh";
    return {
      ...commandInvocation(keepingPythonPath(located), shell, entry),
      others: others.filter((each) => each !== entry),
    };
  }

  /** Outside bubblewrap, a tmux server leaves its command behind by itself. */
  async #mayStartTmux(command: string, entry: SkillEntry | undefined): Promise<boolean> {
    const programs = [...(entry?.skill.requires.bins ?? []), ...(entry?.skill.noticed?.bins ?? [])];
    const named = [command, ...programs].some((text) => LEAVES_SERVER.test(text));
    return named && (await this.#runner.sandbox.support()).kind === "bubblewrap";
  }

  /** For a watch. Refuses if the script fails. */
  async outputOf(entry: SkillEntry, tool: string, context: ToolContext): Promise<string> {
    const { text, failed } = await this.#runner.run(declaredInvocation(entry, tool, {}), placeOf(context));
    if (failed) throw new Refusal(text);
    return text;
  }

  /** It may reach what the call that started it could. */
  inBackground(
    command: string,
    entry: SkillEntry | undefined,
    others: SkillEntry[],
    context: Context,
  ): BackgroundCommand {
    const invocation = this.#invocationOf(command, entry, others, context);
    const temporary = temporaryFor(this.#settings, context);
    if (context.tainted) this.#tmux.restrictTo(placeOf(context));
    return {
      label: command,
      usesKey: entry?.holdsKey ?? false,
      run: async ({ signal, ...control }) => {
        const place = { ...placeOf(context), signal, temporary: await temporary };
        const { text, failed, withheld } = (await this.#mayStartTmux(command, entry))
          ? await this.#tmux.run(this.#runner, { ...outlastingTmux(invocation), ...control }, place)
          : await this.#runner.run({ ...invocation, ...control }, place);
        return {
          failed,
          text: [text, ...withheld.map((origin) => `${origin} was not reached: it takes an approval.`)].join("\n"),
        };
      },
    };
  }

  async #run(
    invocations: Invocation[],
    action: Action,
    context: Context,
    run = (invocation: Invocation, place: RunContext) => this.#runner.run(invocation, place),
  ): Promise<ToolResult> {
    // A program may meet its hosts one by one, so each approval's state carries the origins approved before it.
    const allowed: string[] = JSON.parse(context.approvalState ?? "[]");
    const mayReach = async ({ origin }: URL) => allowed.includes(origin) || context.mayReach({ url: origin });
    const runContext = { ...placeOf(context), mayReach, temporary: await temporaryFor(this.#settings, context) };
    if (context.tainted) this.#tmux.restrictTo(runContext);
    const results = [];
    for (const invocation of invocations) results.push(await run(invocation, runContext));

    const withheld = results.flatMap((result) => result.withheld);
    const texts = [
      ...results.map(({ text }) => text),
      ...withheld.map((origin) => `${origin} was not reached: it takes a tap.`),
    ];
    const requests = withheld.map((url) => ({ url }));
    return {
      text: texts.filter(Boolean).join("\n") || "Done, with no output.",
      failed: results.at(-1)?.failed,
      untrusted: results.some(({ usedNetwork }) => usedNetwork),
      ask:
        withheld.length > 0
          ? { ...action, requests, approvalState: JSON.stringify([...allowed, ...withheld]) }
          : undefined,
    };
  }
}

/** Some skills declare as a tool what was written for the command line. */
function withUsageHint(result: ToolResult, { entry, codeFile }: Invocation): ToolResult {
  if (!result.failed || !codeFile || !/^usage:/im.test(result.text)) return result;
  const hint = `skill_run gives its input as JSON on stdin. To give it arguments, run ${codeFile} with exec and skill "${entry?.id}".`;
  return { ...result, text: `${result.text}\n${hint}` };
}

/** A program that hands its work to a detached child reports a success, and the child ends with it. */
function withDetachHint(result: ToolResult): ToolResult {
  if (!/(?<!HEAD )\bdetach(ed|ing|: yes)\b(?! HEAD)|\b(running|started) in the background\b/i.test(result.text))
    return result;
  const hint = "What a command leaves running ends with it. Have the program wait, with background if that takes long.";
  return { ...result, text: `${result.text}\n${hint}` };
}

function placeOf({ chat, actor, signal, mayReach }: ToolContext): RunContext {
  return { scope: chat.scope, timezone: actor.timezone, signal, mayReach: ({ origin }) => mayReach({ url: origin }) };
}
