import type { Actor } from "../../core/caller.ts";
import type { Action, ToolContext, ToolResult } from "../../core/tool.ts";
import { joined, type Text, t } from "../../locales/text.ts";
import { type Package, type Problem, problemText, type SignIn, type Skill } from "./skill.ts";
import { hasConnections, type Supplied } from "./supplied.ts";

export interface SkillText {
  text: string;
  /** It comes from another machine, so it may carry anyone's instructions. */
  untrusted?: boolean;
}

/** A skill that is no folder, such as an MCP server. Build its `skill` with `plainSkill`. */
export interface ProvidedSkill {
  skill: Skill;
  source: string;
  /** It is the owner's, unless `skills.access` opens it to members. */
  holdsKey: boolean;
  /** The same skill under another id, for when a folder has this one. Without it, the folder takes its place. */
  renamed?(): ProvidedSkill;
  /** Its instructions, or one of its files. */
  load(file: string | undefined, signal: AbortSignal): Promise<SkillText>;
  assess?(tool: string, input: unknown, context: ToolContext): Promise<Action | undefined>;
  run?(tool: string, input: unknown, context: ToolContext): Promise<ToolResult>;
}

declare module "../../core/feature.ts" {
  interface Feature {
    /** Read once, from the features that stand before `skills` in `app/features.ts`. */
    providedSkills?: ProvidedSkill[];
  }
}

export interface MissingRequirement {
  name: string;
  /** An imperative, such as "install jq". */
  remedy: Text;
  /** A `grant` is a variable that is set on this machine, a `variable` one that needs a value, and a `file` needs its content. */
  kind: "grant" | "variable" | "file" | "login" | "package" | "program" | "other";
  /** It stops the skill's main job. */
  fatal?: boolean;
  /** Only a side job needs it. */
  optional?: boolean;
  /** Nothing that the owner supplies will make it work, or make it safe. */
  verdict?: "impossible" | "harmful";
  /** Installs a program on this host. */
  command?: string;
  /** The sign-in that it stands for. */
  signIn?: SignIn;
  /** All that the set-up would install. */
  packages?: Package[];
}

export const other = (name: string, remedy: Text): MissingRequirement => ({ name, kind: "other", remedy });

export function impossible(name: string, reason: Text): MissingRequirement {
  return { ...other(name, t("skill.cannotWork", { reason })), fatal: true, verdict: "impossible" };
}

export type SkillLocation =
  | { folder: string; hasHandler: boolean; provided?: undefined }
  | { provided: ProvidedSkill; folder?: undefined; hasHandler?: undefined };

/** A skill as it stands in this home, on this machine. */
export type SkillEntry = SkillLocation & {
  id: string;
  skill: Skill;
  /** `built-in`, `workspace`, or what its provider says. */
  source: string;
  status: "available" | "unavailable" | "invalid";
  missing: MissingRequirement[];
  /** What it does not declare, but seems to use and does not have. It stays available. */
  wanted: MissingRequirement[];
  supplied: Supplied;
  problems: Problem[];
  always: boolean;
  /** Neither the skill nor the config has turned its scripts and handler off. */
  runsCode: boolean;
  holdsKey: boolean;
  ownerOnly: boolean;
  /** When its file last changed. */
  changedAt: number;
};

export function isOpenTo(entry: SkillEntry, actor: Pick<Actor, "role">): boolean {
  return actor.role === "owner" || !entry.ownerOnly;
}

/** Why this person cannot use the skill now, with the remedy. */
export function whyUnusable(entry: SkillEntry, actor: Pick<Actor, "role">): Text | undefined {
  const { id, status, problems } = entry;
  if (status === "invalid") {
    const errors = problems.filter(({ severity }) => severity === "error");
    const detail = actor.role === "owner" ? joined(errors.map(problemText), " ") : t("skill.ownerSeesWhy");
    return t("skill.unreadable", { id, detail: [detail] });
  }
  if (status === "unavailable") return t("skill.lacks", { id, remedies: remediesFor(entry) });
  return isOpenTo(entry, actor) ? undefined : t("skill.holdsKey", { id });
}

/** For the owner, after an install. */
export function readiness(entry: SkillEntry): Text {
  const { id, wanted } = entry;
  const names = wanted.map(({ name }) => name).join(", ");
  return whyUnusable(entry, { role: "owner" }) ?? (names ? t("skillSetup.next", { id, names }) : t("install.ready"));
}

/** The model has not read this content of the skill in a set-up. */
export function awaitsReview({ skill: { noticed } }: SkillEntry): boolean {
  return !!noticed && !noticed.reviewed;
}

/** Whether to show its set-up before anything has failed. A key in a skill without code may be a mere example. */
export function isWorthOffering({ wanted, skill, supplied }: SkillEntry): boolean {
  // The owner has been through it, and has left the rest out.
  if (hasConnections(supplied) || supplied.packages.length > 0) return false;
  return wanted.some(
    ({ kind, optional }) =>
      kind === "grant" || kind === "login" || (skill.noticed?.hasScripts && kind !== "other" && !optional),
  );
}

/** A skill that looks harmful is offered nothing, so that takes the place of its needs. */
export function harmsOr(needs: MissingRequirement[], all = needs): MissingRequirement[] {
  const harms = all.filter(({ verdict }) => verdict === "harmful");
  return harms.length > 0 ? harms : needs;
}

/** For a list that has no heading for the side jobs. */
export function remedyOf({ remedy, optional }: MissingRequirement): Text {
  return optional ? t("skill.sideJob", { reason: remedy }) : remedy;
}

/** Why nothing that the owner supplies will help, though it is available. */
export const verdictOn = ({ wanted }: Pick<SkillEntry, "wanted">) => wanted.find(({ verdict }) => verdict)?.remedy;

export function remediesFor({ missing, wanted }: SkillEntry): Text {
  return joined(
    harmsOr([...wanted.filter(({ verdict }) => verdict), ...missing], wanted).map(({ remedy }) => remedy),
    "; ",
  );
}
