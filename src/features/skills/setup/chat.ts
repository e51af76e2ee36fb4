import { basename } from "node:path";
import { requireRole } from "../../../access/authorize.ts";
import { OWNER } from "../../../core/caller.ts";
import type { Button, Reply } from "../../../core/channel.ts";
import { type Connector, connectButton } from "../../../core/connector.ts";
import type { Answer, CommandContext } from "../../../core/feature.ts";
import type { Settings } from "../../../core/settings.ts";
import type { Committed } from "../../../core/store.ts";
import { SECOND } from "../../../lib/clock.ts";
import { shortHash } from "../../../lib/hash.ts";
import { codeBlock, literal } from "../../../lib/markdown/literal.ts";
import { shorten } from "../../../lib/text.ts";
import { inEnglish, joined, refusal, type Text, t } from "../../../locales/text.ts";
import type { Services } from "../../../sessions/deps.ts";
import { awaitsReview, type MissingRequirement, type SkillEntry, whyUnusable } from "../entry.ts";
import { namesIn } from "../folder.ts";
import type { SkillRegistry } from "../registry.ts";
import { reviewSkill } from "../review/review.ts";
import { Runner } from "../run/runner.ts";
import { homeOf } from "../state-folder.ts";
import { hasConnections, markChanged } from "../supplied.ts";
import { answerOrPostLater } from "./late-answer.ts";
import { installPackages, pendingPackages } from "./packages.ts";
import { connectionFor, keyOf, needsOf, supply } from "./supply.ts";

type SetupDeps = Settings & Services<"store" | "outbox" | "ask">;

const MAX_BUTTONS = 10;
const MAX_FAILURES_SHOWN = 3;
const INSTALL_WAIT_MS = 20 * SECOND;
const REVIEW_WAIT_MS = 3 * SECOND;

/** Stands for exactly the packages that were shown. */
export const packagesHash = (entry: SkillEntry) => shortHash(JSON.stringify([entry.id, pendingPackages(entry)]));

const startKey = ({ id }: SkillEntry) => shortHash(id);
const takesValue = ({ kind }: MissingRequirement) => kind === "variable" || kind === "file";

export const startButton = (entry: SkillEntry): Button => ({
  label: t("skillSetup.start"),
  data: `setup:${startKey(entry)}`,
});

function lineFor({ name, kind, remedy, packages = [] }: MissingRequirement): Text[] {
  if (kind === "grant") return [t("skillSetup.keyHere", { name })];
  if (kind === "variable") return [t("skillSetup.keyMissing", { name })];
  if (kind === "file") return [t("skillSetup.fileMissing", { path: name })];
  if (kind === "login") return [t("skillSetup.login", { path: name })];
  if (kind !== "package") return [remedy];
  return ["npm", "pip"].flatMap((manager) => {
    const names = packages.flatMap((each) => (each.manager === manager ? each.spec : [])).join(", ");
    return names ? t("skillSetup.packages", { manager, names }) : [];
  });
}

function buttonFor(entry: SkillEntry, need: MissingRequirement): Button[] {
  const { name, kind, packages } = need;
  if (packages) {
    const haveFailed = packages.every((each) => entry.supplied.failed?.includes(each.name));
    return [
      { label: t(haveFailed ? "skillSetup.installAgain" : "skillSetup.install"), data: `setup:${packagesHash(entry)}` },
    ];
  }
  if (takesValue(need)) return [connectButton(keyOf(entry, need), t("skillSetup.enter", { name }))];
  const canBeGranted = kind === "grant" || kind === "login";
  return canBeGranted ? [{ label: t("skillSetup.grant", { name }), data: `setup:${keyOf(entry, need)}` }] : [];
}

/** What the skill lacks, with a button for each thing that the owner can supply from here. */
export async function setupPanel(settings: Settings, entry: SkillEntry, needs = needsOf(entry)): Promise<Reply> {
  const { id } = entry;
  if (entry.status === "invalid") return { text: whyUnusable(entry, { role: "owner" }) ?? "" };
  if (needs.length === 0) return { text: t("skillSetup.ready", { id }) };
  const unsandboxed = needs.some(({ packages }) => packages) && (await new Runner(settings).lacksSandbox());
  // One command may install several programs.
  const isFirstWay = (need: MissingRequirement, _: number, all: MissingRequirement[]) =>
    !need.command || need === all.find(({ command }) => command === need.command);
  const listed = (some: MissingRequirement[]) =>
    some
      .filter(isFirstWay)
      .flatMap(lineFor)
      .map((line) => ["- ", line]);
  const section = (title: Text, some: MissingRequirement[]) =>
    some.length > 0 ? [["\n", title], ...listed(some)] : [];
  const verdicts = needs.filter(({ verdict }) => verdict);
  const isTold = ({ name, kind }: MissingRequirement) =>
    kind === "other" && verdicts.some((each) => each.name.split(/[ /]/).includes(basename(name)));
  const steps = needs.filter((need) => !need.verdict && !need.optional && !isTold(need));
  const forSideJobs = needs.filter(({ optional }) => optional && verdicts.length === 0);
  const lines = [
    t(forSideJobs.length < needs.length ? "skillSetup.heading" : "skillSetup.mostlyReady", { id }),
    ...listed(verdicts),
    ...(verdicts.length > 0 ? section(t("skillSetup.anyway"), steps) : listed(steps)),
    ...section(t("skillSetup.sideJobs"), forSideJobs),
  ];
  const buttons = [...steps, ...forSideJobs].flatMap((need) => buttonFor(entry, need)).slice(0, MAX_BUTTONS);
  const width = Math.ceil(buttons.length / 5);
  return {
    text: joined([joined(lines), unsandboxed && t("skill.noSandbox")], "\n\n"),
    buttons: buttons.flatMap((_, at) => (at % width === 0 ? [buttons.slice(at, at + width)] : [])),
  };
}

/** Has the model read the skill, and then shows what it lacks. */
export function startSetup(
  deps: SetupDeps,
  registry: SkillRegistry,
  entry: SkillEntry,
  { chat }: CommandContext,
  stopped: AbortSignal,
): Promise<Answer> {
  if (!awaitsReview(entry)) return setupPanel(deps, entry);
  const answer = reviewSkill(entry, deps, stopped).then(async (isRead) => {
    const panel = await setupPanel(deps, (await registry.current()).get(entry.id));
    return { ...panel, text: joined([panel.text, !isRead && t("skillSetup.notRead")], "\n\n") };
  });
  const meanwhile = t("skillSetup.reading", { id: entry.id });
  // In a group, others would wait too.
  const waitMs = chat.kind === "private" ? REVIEW_WAIT_MS : 0;
  return answerOrPostLater(deps, answer, { address: chat.address, waitMs, meanwhile, stopped });
}

/** Made before the need is stored, since nothing may scan the skills inside a transaction. */
async function afterSupplying(settings: Settings, entry: SkillEntry, need: MissingRequirement): Promise<Answer> {
  const done = t("skillSetup.granted", { id: entry.id, name: need.name });
  const hadData = !hasConnections(entry.supplied) && namesIn(homeOf(settings.home, OWNER, entry)).length > 0;
  const rest = await setupPanel(
    settings,
    entry,
    needsOf(entry).filter((each) => each !== need),
  );
  return {
    ...rest,
    text: joined([done, hadData && t("skillSetup.freshHome"), rest.text], "\n\n"),
    note: inEnglish(done),
  };
}

export async function pressSetup(
  deps: SetupDeps,
  registry: SkillRegistry,
  key: string,
  context: CommandContext,
  stopped: AbortSignal,
): Promise<Committed<Answer>> {
  requireRole(context.actor, "owner");
  for (const entry of (await registry.current()).entries.values()) {
    if (startKey(entry) === key) return startSetup(deps, registry, entry, context, stopped);
    if (pendingPackages(entry).length > 0 && packagesHash(entry) === key)
      return installFromChat(deps, registry, entry, context, stopped);
    const need = needsOf(entry).find((each) => ["grant", "login"].includes(each.kind) && keyOf(entry, each) === key);
    if (!need) continue;
    const answer = await afterSupplying(deps, entry, need);
    return (tx) => supply(deps, tx, entry, need).then(() => answer);
  }
  throw refusal("skillSetup.changed");
}

async function installFromChat(
  deps: SetupDeps,
  registry: SkillRegistry,
  entry: SkillEntry,
  { chat }: CommandContext,
  stopped: AbortSignal,
): Promise<Answer> {
  const report = installPackages(entry, deps, stopped).then(async ({ installed, failed }): Promise<Answer> => {
    const others = failed.slice(MAX_FAILURES_SHOWN).map(({ name }) => name);
    const outcome = joined([
      installed.length > 0 && t("skillSetup.installed", { names: installed.join(", ") }),
      ...failed
        .slice(0, MAX_FAILURES_SHOWN)
        .map(({ name, why }) => [t("skillSetup.failed", { name }), "\n", codeBlock(why)]),
      others.length > 0 && t("skill.needsFailedPackages", { names: others.join(", "), id: entry.id }),
    ]);
    const rest = await setupPanel(deps, (await registry.current()).get(entry.id));
    const names = (list: string[]) => list.join(", ") || "none";
    const note = `The owner has set up the skill ${entry.id}. Packages that failed: ${names(failed.map(({ name }) => name))}.`;
    return { ...rest, text: joined([outcome, rest.text], "\n\n"), note };
  });
  const meanwhile = t("skillSetup.slow", { id: entry.id });
  return answerOrPostLater(deps, report, { address: chat.address, waitMs: INSTALL_WAIT_MS, meanwhile, stopped });
}

/** A form for each variable and file that a skill lacks. */
export async function keyConnectors(settings: Settings, registry: SkillRegistry): Promise<Connector[]> {
  const connector = (entry: SkillEntry, need: MissingRequirement): Connector => ({
    name: keyOf(entry, need),
    title: literal(shorten(entry.id, 45)),
    fields: [{ name: "value", label: literal(shorten(need.name, 45)) }],
    minRole: "owner",
    unlisted: true,
    async check({ value = "" }) {
      // It is often pasted as the line of a .env file.
      const bare = value
        .replace(`${need.name}=`, "")
        .replace(/^export /, "")
        .replace(/^(["'])(.*)\1$/s, "$2");
      const answer = await afterSupplying(settings, entry, need);
      return {
        ...connectionFor(entry, need, need.kind === "file" ? value : bare),
        saved: async (tx) => (tx.afterCommit(() => markChanged(settings.home)), answer),
      };
    },
  });
  return [...(await registry.current()).entries.values()].flatMap((entry) =>
    needsOf(entry).flatMap((need) => (takesValue(need) ? connector(entry, need) : [])),
  );
}
