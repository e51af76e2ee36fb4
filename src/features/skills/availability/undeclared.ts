import type { Settings } from "../../../core/settings.ts";
import { type Text, t } from "../../../locales/text.ts";
import { impossible, type MissingRequirement, other } from "../entry.ts";
import type { Noticed, Package, Skill } from "../skill.ts";
import type { Supplied } from "../supplied.ts";
import { loginNeeds } from "./logins.ts";
import { hostNeed, obstacleNeed } from "./obstacles.ts";

export { savedLogins } from "../saved-logins.ts";

/** The checks of one skill that its declared needs get too. */
interface Checks {
  variables: Record<string, string>;
  isUnset: (name: string) => boolean;
  variable: (name: string) => MissingRequirement;
  onHost: (program: string) => boolean;
  /** On the host, or among the skill's own files and packages. */
  has: (program: string) => boolean;
  program: (name: string) => MissingRequirement;
  /** Those that are not installed yet. */
  packages: Package[];
  toInstall: (names: string[]) => Text;
}

export type UndeclaredNeeds = typeof undeclaredNeeds;

/** What a skill lacks of the things that were noticed in its text and files. */
export function undeclaredNeeds(
  skill: Skill,
  noticed: Noticed,
  supplied: Supplied,
  settings: Settings,
  { variables, isUnset, variable, onHost, has, program, packages, toInstall }: Checks,
): MissingRequirement[] {
  const { id } = skill;
  const names = [...new Set(packages.map(({ name }) => name))];
  const keys = [...noticed.env, ...(supplied.unreviewed ? skill.optionalEnv : [])];
  const isForSideJob = (name: string) => !!noticed.forSomeJobs?.includes(name) && !skill.requires.bins.includes(name);
  const marked = (need: MissingRequirement) => (isForSideJob(need.name) ? { ...need, optional: true } : need);
  const isSidePackage = ({ name, bins }: Package) =>
    !bins?.some((each) => skill.requires.bins.includes(each)) && (isForSideJob(name) || !!bins?.every(isForSideJob));
  const installation = { name: names.join(", "), kind: "package" as const, packages };
  return [
    ...[...new Set(keys)].filter(isUnset).map(variable),
    ...noticed.otherEnv
      .filter(isUnset)
      .map(variable)
      .map(marked)
      .filter(({ kind, optional }) => kind === "grant" || optional),
    ...noticed.bins
      .filter((name) => !has(name) && !isOutOfReach(name, noticed, settings))
      .map(program)
      .map(marked)
      .filter(({ kind }) => kind !== "package"),
    ...(names.length > 0
      ? [{ ...installation, remedy: toInstall(names), optional: packages.every(isSidePackage) }]
      : []),
    ...packages
      .filter(({ name, guessed }) => guessed && !supplied.absent?.includes(name))
      .map(({ name }) => other(name, t("skill.packageGuessed", { name }))),
    ...packages
      .filter(({ name }) => supplied.absent?.includes(name))
      .map((each) => absentPackage(each, skill, isSidePackage(each))),
    ...noticed.obstacles.flatMap((each) =>
      each.kind === "host" || each.kind === "database"
        ? hostNeed(id, each, variables, supplied, settings.config)
        : obstacleNeed(id, each, settings.config).map(marked),
    ),
    ...loginNeeds(skill, noticed, supplied, settings, onHost),
  ];
}

/** Installing a program is no use if the sandbox keeps it from what it works on. */
function isOutOfReach(program: string, { obstacles, requiredBins }: Noticed, { config }: Settings): boolean {
  const blocked = obstacles.filter(({ kind }) => config.skills.sandbox && ["device", "gpu", "sockets"].includes(kind));
  const stillUsed = (fatal?: boolean) => fatal === false && requiredBins?.includes(program);
  return blocked.some(({ name, fatal }) => name.split(" ")[0] === program && !stillUsed(fatal));
}

/** Without scripts of its own, a skill is nothing but the command that its one package gives. */
function absentPackage(
  { name, bins = [] }: Package,
  { requires, noticed }: Skill,
  optional: boolean,
): MissingRequirement {
  const reason = t("skill.packageAbsent", { name });
  if (optional) return { ...other(name, reason), optional };
  const required = [...requires.bins, ...(noticed?.requiredBins ?? [])];
  const isAll = !noticed?.hasScripts && noticed?.packages.length === 1;
  const isMain = bins.some((each) => isAll || required.includes(each));
  return isMain ? impossible(name, reason) : { ...other(name, reason), fatal: true };
}
