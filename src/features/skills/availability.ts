import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Settings } from "../../core/settings.ts";
import { literal } from "../../lib/markdown/literal.ts";
import { isWithin } from "../../lib/processes/paths.ts";
import { findProgram } from "../../lib/processes/programs.ts";
import { joined, type Text, t } from "../../locales/text.ts";
import { accessOf } from "./config.ts";
import type { MissingRequirement, SkillEntry } from "./entry.ts";
import { locateScript, namesIn } from "./folder.ts";
import { fieldsOf } from "./read/values.ts";
import type { Noticed, Package, Skill } from "./skill.ts";
import type { Supplied } from "./supplied.ts";
import { isWithheld, variablesFor } from "./variables.ts";

type Lacks = Pick<SkillEntry, "missing" | "wanted">;

const other = (name: string, remedy: Text): MissingRequirement => ({ name, kind: "other", remedy });
const foreign = (name: string) => other(name, t("skill.needsGateway", { name }));
const absent = (file: string) => other(file, t("skill.needsScript", { file }));

/** Says what a skill lacks on this machine. It remembers the programs that it has looked for, so use it for one scan. */
export function requirementChecker(
  settings: Settings,
): (skill: Skill, folder: string | undefined, supplied: Supplied) => Lacks {
  const programs = new Map<string, boolean>();
  const onHost = (name: string) => {
    if (!programs.has(name)) programs.set(name, findProgram(name, settings.env) !== undefined);
    return programs.get(name) ?? false;
  };
  const inUserHome = new Set(namesIn(homedir()).concat(namesIn(homedir(), ".config/")));
  let modules: Set<string> | undefined;
  // As in the set-up, the host's copy will do unless a version or a command is wanted.
  const hostHas = ({ module, spec, bins }: Package) =>
    !!module && !bins && /^[\w.-]+$/.test(spec) && (modules ??= pythonModules(settings)).has(module);
  return (skill, folder, supplied) => {
    const { id, noticed } = skill;
    const { env, bins, anyBins, os, config } = skill.requires;
    if (os.length > 0 && !os.includes(process.platform)) {
      const remedy = t("skill.needsSystem", { systems: joined(os.map(literal), t("skill.or")) });
      return { missing: [{ name: os.join(" or "), kind: "other", remedy }], wanted: [] };
    }
    const variables = variablesFor(skill, supplied, settings);
    const isUnset = (name: string) => !variables[name]?.trim();
    const has = (name: string) =>
      onHost(/^(python|pip3?)$/.test(name) ? "python3" : name) ||
      supplied.programs.includes(name) ||
      !!noticed?.shipped.some(([own]) => own === name);
    const packages = (noticed?.packages ?? []).filter(
      (each) => !supplied.packages.includes(`${each.manager} ${each.spec}`) && !each.bins?.every(has) && !hostHas(each),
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
      if (folder && "file" in script.code && !locateScript(folder, script)) declared.push(absent(script.code.file));
    }

    const names = [...new Set(packages.map(({ name }) => name))];
    const isLogin = (path: string) => inUserHome.has(path) && !isWithin(join(homedir(), path), settings.home.root);
    const signIn = noticed?.signIn;
    const logins = noticed?.logins.filter(isLogin) ?? [];
    const mayBeSignedIn = logins.length + env.length + (noticed?.env.length ?? 0) > 0;
    const keyFile = mayBeSignedIn || signIn ? undefined : noticed?.keyFile;
    const keys = [...(noticed?.env ?? []), ...(supplied.unreviewed ? skill.optionalEnv : [])];
    const undeclared: MissingRequirement[] = noticed
      ? [
          ...[...new Set(keys)].filter(isUnset).map(variable),
          ...noticed.otherEnv
            .filter(isUnset)
            .map(variable)
            .filter(({ kind }) => kind === "grant"),
          ...noticed.bins
            .filter((name) => !has(name))
            .map(program)
            .filter(({ kind }) => kind !== "package"),
          ...(names.length > 0
            ? [{ name: names.join(", "), kind: "package" as const, remedy: toInstall(names), packages }]
            : []),
          ...obstacles(id, noticed, settings),
          ...(signIn && !mayBeSignedIn ? [other(signIn, t("skill.needsSignIn", { command: signIn, id }))] : []),
          ...(keyFile ? keyFileNeed(id, keyFile, settings) : []),
          ...logins
            .filter((path) => !supplied.logins.includes(path))
            .map((path) => `~/${path}`)
            .map((path) => ({ name: path, kind: "login" as const, remedy: t("skill.needsLogin", { path, id }) })),
        ]
      : [];
    const wanted = undeclared.filter(
      ({ name, kind }) => kind === "package" || kind === "other" || !declared.some((each) => each.name === name),
    );
    return skill.skipsChecks ? { missing: [], wanted: [...declared, ...wanted] } : { missing: declared, wanted };
  };
}

/** The packages in the folders beside the host's Python. Behind a version manager's shim, only the set-up finds them. */
function pythonModules({ env }: Settings): Set<string> {
  const python = findProgram("python3", env);
  if (!python) return new Set();
  const folders = ["python3/dist-packages", `${basename(realpathSync(python))}/site-packages`];
  return new Set(folders.flatMap((folder) => namesIn(join(python, "../../lib", folder))));
}

function keyFileNeed(id: string, file: string, { config }: Settings): MissingRequirement[] {
  const path = `~/${file}`;
  if (!existsSync(join(homedir(), file))) return [other(path, t("skill.needsKeyFile", { path, id }))];
  return accessOf(config.skills, id).read.length > 0 ? [] : [other(path, t("skill.needsRead", { path, id }))];
}

/** What the set-up cannot supply. */
function obstacles(id: string, noticed: Noticed, { config }: Settings): MissingRequirement[] {
  const { skills, tools, mcp, mcpServers } = config;
  const { ofWindows, fixedPath: path, privateHost: host } = noticed;
  const { read, write } = accessOf(skills, id);
  const isAtHand = path && existsSync(path) && (!skills.sandbox || read.length + write.length > 0);
  const servers = Object.keys({ ...mcp.servers, ...mcp.mcpServers, ...mcpServers }).map((name) => name.toLowerCase());
  const isClosed = host && accessOf(skills, id).hosts.length === 0 && !tools.allow_hosts.includes(host);
  const ofSandbox = [
    ...noticed.sockets.map((name) => other(name, t("skill.needsSockets", { name }))),
    ...(noticed.opensWindow ? [other("DISPLAY", t("skill.needsScreen"))] : []),
    ...(noticed.listsProcesses ? [other("/proc", t("skill.needsProcesses"))] : []),
    ...(noticed.usesGpu ? [other("GPU", t("skill.needsGpu"))] : []),
    ...(isClosed ? [other(host, t("skill.needsHost", { host, id }))] : []),
  ];
  return [
    ...(process.platform === "darwin" ? [] : noticed.ofMacos).map((name) =>
      other(name, t("skill.needsMacos", { name })),
    ),
    ...(ofWindows ? [other(ofWindows, t("skill.needsWindows", { name: ofWindows }))] : []),
    ...(noticed.usesProfile ? [other("browser profile", t("skill.needsProfile"))] : []),
    ...(skills.sandbox ? ofSandbox : []),
    ...(path && !isAtHand ? [other(path, t("skill.needsFolder", { path }))] : []),
    ...noticed.ofGateways.map(foreign),
    ...noticed.mcpServers
      .filter((name) => !servers.includes(name.toLowerCase()))
      .map((name) => other(name, t("skill.needsMcp", { name }))),
    ...noticed.absentFiles.filter((file) => !noticed.unpublished.includes(file)).map(absent),
  ];
}

/** With the first command that this host can run. */
function programNeed(name: string, { noticed }: Skill, onHost: (name: string) => boolean): MissingRequirement {
  if (/^(clawdbot|openclaw|moltbot|clawd?hub)$/.test(name)) return foreign(name);
  if (noticed?.unpublished.includes(name)) return other(name, t("skill.needsUnpublished", { name }));
  const all = (noticed?.commands ?? []).filter(({ program }) => program === name);
  const ways = all.filter(({ system }) => !system || system === process.platform);
  const way = ways.find(({ tool }) => onHost(tool)) ?? ways.find(({ tool }) => tool !== "apt-get");
  if (!way) {
    const onlyCask = ways.length < all.length;
    return { name, kind: "program", remedy: t(onlyCask ? "skill.needsCask" : "skill.needsProgram", { name }) };
  }
  const { tool, command } = way;
  const remedy = onHost(tool)
    ? t("skill.needsProgramBy", { name, command })
    : t("skill.needsInstaller", { name, command, tool: tool === "brew" ? "Homebrew" : tool });
  return { name, kind: "program", remedy, command };
}

function isSet(config: unknown, path: string): boolean {
  // A channel's section always exists, and counts once it has a token.
  const keys = (/^channels\.\w+$/.test(path) ? `${path}.token` : path).split(".");
  return Boolean(keys.reduce((section, key) => fieldsOf(section)[key], config));
}

/** Makes a skill unavailable while one of its prerequisites is, and reports absent parts and cycles. */
export function linkSkills(entries: Map<string, SkillEntry>, find: (name: string) => SkillEntry | undefined): void {
  const done = new Set<SkillEntry>();
  const path: SkillEntry[] = [];
  const report = (entry: SkillEntry, reason: string) => {
    entry.problems = [...entry.problems, { file: entry.skill.file, line: 1, reason, severity: "error" }];
  };
  const visit = (entry: SkillEntry) => {
    if (done.has(entry)) return;
    if (path.includes(entry)) {
      const cycle = path.slice(path.indexOf(entry));
      const chain = [...cycle, entry].map(({ id }) => id).join(" -> ");
      return cycle.forEach((member) => report(member, `These skills form a cycle: ${chain}. Remove one link.`));
    }
    path.push(entry);
    for (const name of entry.skill.requires.skills) {
      const needed = find(name);
      if (needed) visit(needed);
      if (needed?.status === "available") continue;
      entry.missing.push({
        name,
        kind: "other",
        remedy: t(needed ? "skill.needsSkillAvailable" : "skill.needsSkill", { name }),
      });
      if (entry.status === "available") entry.status = "unavailable";
    }
    for (const name of entry.skill.composes) {
      const part = find(name);
      if (part) visit(part);
      else report(entry, `It composes ${name}, which is not installed.`);
    }
    path.pop();
    done.add(entry);
  };
  for (const entry of entries.values()) visit(entry);
}
