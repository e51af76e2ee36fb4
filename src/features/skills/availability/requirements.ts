import type { Settings } from "../../../core/settings.ts";
import { literal } from "../../../lib/markdown/literal.ts";
import { findProgram } from "../../../lib/processes/programs.ts";
import { joined, t } from "../../../locales/text.ts";
import { harmsOr, impossible, type MissingRequirement, other, type SkillEntry } from "../entry.ts";
import { locateScript } from "../folder.ts";
import { fieldsOf } from "../read/values.ts";
import type { Package, Skill } from "../skill.ts";
import type { Supplied } from "../supplied.ts";
import { isWithheld, variablesFor } from "../variables.ts";
import { programNeed, pythonModules, unpublished } from "./programs.ts";
import type { UndeclaredNeeds } from "./undeclared.ts";

type Lacks = Pick<SkillEntry, "missing" | "wanted">;

const SYSTEM_NAMES = new Map([
  ["darwin", "macOS"],
  ["win32", "Windows"],
  ["linux", "Linux"],
]);

const CHROMES = ["chrome", "google-chrome", "chromium", "chromium-browser"];
/** The sandbox has stand-ins for Python's commands, and libraries find Chrome under any of its names. */
const SERVED_BY = new Map([
  ...["python", "pip", "pip3"].map((name): [string, string[]] => [name, ["python3"]]),
  ["chrome", CHROMES],
]);

const foreign = (name: string) => other(name, t("skill.needsGateway", { name }));

/** A declared script without its file stops the whole skill, unless the model has found that only a side job needs it. */
function absent(file: string, skill: Skill): MissingRequirement[] {
  const { fatal } = unpublished(file, skill) ?? {};
  if (fatal === undefined) return [other(file, t("skill.needsScript", { file }))];
  return fatal ? [impossible(file, t("skill.needsUnpublished", { name: file }))] : [];
}

/** Says what a skill lacks on this machine. It remembers the programs that it has looked for, so use it for one scan. */
export function requirementChecker(
  settings: Settings,
  undeclaredNeeds: UndeclaredNeeds | undefined,
): (skill: Skill, folder: string | undefined, supplied: Supplied) => Lacks {
  const programs = new Map<string, boolean>();
  const onHost = (name: string) => {
    if (!programs.has(name)) programs.set(name, findProgram(name, settings.env) !== undefined);
    return programs.get(name) ?? false;
  };
  let modules: Set<string> | undefined;
  // As in the set-up, the host's copy will do unless a version or a command is wanted.
  const hostHas = ({ module, spec, bins }: Package) =>
    !!module && !bins && /^[\w.-]+$/.test(spec) && (modules ??= pythonModules(settings)).has(module);
  return (skill, folder, supplied) => {
    const { id, noticed } = skill;
    const { env, bins, anyBins, os, config } = skill.requires;
    if (os.length > 0 && !os.includes(process.platform)) {
      const remedy = t("skill.needsSystem", {
        systems: joined(
          os.map((name) => literal(SYSTEM_NAMES.get(name) ?? name)),
          t("skill.or"),
        ),
      });
      return { missing: [{ ...other(os.join(" or "), remedy), fatal: true, verdict: "impossible" }], wanted: [] };
    }
    const variables = variablesFor(skill, supplied, settings);
    const isUnset = (name: string) => !variables[name]?.trim();
    const isInstalled = ({ manager, spec }: Package) => supplied.packages.includes(`${manager} ${spec}`);
    // Some skills declare among their programs a Python library that they import.
    const isLibrary = (name: string) =>
      !!noticed?.packages.some((each) => each.module && each.name === name && isInstalled(each));
    const has = (name: string) =>
      isLibrary(name) ||
      (SERVED_BY.get(name) ?? [name]).some(onHost) ||
      supplied.programs.includes(name) ||
      !!noticed?.shipped.some(([own]) => own === name);
    // Then the skill's own way to that program is all that is left.
    const isWrongGuess = ({ name, guessed, bins = [] }: Package) =>
      guessed && supplied.absent?.includes(name) && noticed?.commands.some(({ program }) => bins.includes(program));
    const packages = withProxySupport([...(noticed?.packages ?? []), ...(supplied.interpreters ?? [])]).filter(
      (each) => !isInstalled(each) && !isWrongGuess(each) && !each.bins?.every(has) && !hostHas(each),
    );
    const toInstall = (names: string[]) => {
      const hasFailed = names.every((name) => supplied.failed?.includes(name));
      return t(hasFailed ? "skill.needsFailedPackages" : "skill.needsPackages", { names: names.join(", "), id });
    };
    const program = (name: string): MissingRequirement => {
      const giving = packages.find(({ bins }) => bins?.includes(name));
      return giving ? { name, kind: "package", remedy: toInstall([giving.name]) } : programNeed(name, skill, onHost);
    };
    const variable = (name: string): MissingRequirement => {
      const canBeGranted = !!settings.env[name]?.trim() && !isWithheld(name, id, settings);
      const cause = supplied.locked?.includes(name) && t("skill.keyLocked");
      const remedy = t("skill.needsKey", { name, id });
      return { name, kind: canBeGranted ? "grant" : "variable", remedy: cause ? [remedy, " ", cause] : remedy };
    };

    const declared = env.filter(isUnset).map((name) => {
      const need = variable(name);
      if (need.kind === "grant" || supplied.unreviewed || supplied.locked?.includes(name)) return need;
      const isGateways = settings.env[name]?.trim() || isWithheld(name, id, settings);
      if (!isGateways) return { ...need, remedy: t("skill.needsVariable", { name }) };
      return settings.env[name] ? { ...need, remedy: t("skill.needsGrant", { name, id }) } : need;
    });
    const scripts = settings.config.skills.scripts_enabled ? skill.scripts : [];
    for (const name of new Set([...bins, ...scripts.map(({ interpreter }) => interpreter)])) {
      if (!has(name)) declared.push(program(name));
    }
    // An item can also be a setting that names the program.
    const hasAny = anyBins.some((name) => has(name) || (name.includes(".") && isSet(settings.config, name)));
    if (anyBins.length > 0 && !hasAny) {
      const guided = anyBins.map(program).find(({ kind, command }) => kind === "package" || command);
      const remedy = t("skill.needsAnyProgram", { names: anyBins.join(", ") });
      declared.push({ kind: "program", remedy, ...guided, name: anyBins.join(" or ") });
    }
    for (const path of config.filter((each) => !isSet(settings.config, each) && !noticed?.env.includes(each))) {
      declared.push(
        noticed?.foreignSettings.includes(path) ? foreign(path) : other(path, t("skill.needsSetting", { path })),
      );
    }
    for (const script of scripts) {
      if (folder && "file" in script.code && !locateScript(folder, script))
        declared.push(...absent(script.code.file, skill));
    }

    const checks = { variables, isUnset, variable, onHost, has, program, packages, toInstall };
    const undeclared = (noticed && undeclaredNeeds?.(skill, noticed, supplied, settings, checks)) || [];
    // The patterns, the model and its declarations may each have named one need.
    const all = [...declared, ...undeclared];
    const isFirst = (need: MissingRequirement) =>
      need === all.find(({ name, kind }) => name === need.name && (kind === "other") === (need.kind === "other"));
    const wanted = harmsOr(undeclared.filter((need) => need.kind === "package" || isFirst(need)));
    return skill.skipsChecks ? { missing: [], wanted: [...declared, ...wanted] } : { missing: declared, wanted };
  };
}

/** Google's API client runs on httplib2, whose newer versions ignore the sandbox's proxy without PySocks. */
function withProxySupport(packages: Package[]): Package[] {
  const has = (...names: string[]) => packages.some(({ manager, name }) => manager === "pip" && names.includes(name));
  if (!has("httplib2", "google-api-python-client") || has("pysocks")) return packages;
  return [...packages, { manager: "pip", name: "pysocks", spec: "PySocks" }];
}

function isSet(config: unknown, path: string): boolean {
  // A channel's section always exists, and counts once it has a token.
  const keys = (/^channels\.\w+$/.test(path) ? `${path}.token` : path).split(".");
  return Boolean(keys.reduce((section, key) => fieldsOf(section)[key], config));
}
