import { existsSync, lstatSync, mkdirSync, readlinkSync, renameSync, rmSync } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { accessOf, type SkillEntry, SkillRegistry } from "../../features/skills/index.ts";
import { unlessRefused } from "../../lib/errors.ts";
import { isWithin } from "../../lib/processes/paths.ts";
import { readTextFile } from "../../lib/text-file.ts";
import type { Draft } from "./draft.ts";
import type { Plan } from "./plan.ts";
import { planVariable } from "./settings.ts";
import type { Source } from "./source.ts";

export async function planSkills(source: Source, draft: Draft, plan: Plan): Promise<void> {
  const { settings } = draft;
  const skillsIn = async (instead: string) => {
    const { all } = await new SkillRegistry(settings, { instead }).current();
    return all.filter((entry) => entry.source === "workspace");
  };
  const present = new Set((await skillsIn(settings.home.skills)).map(({ id }) => id));
  const copied = new Map<string, string>();
  // One of these may lie inside a folder that is copied.
  const turnedOff = new Set<string>();
  const unclaimed = new Map(Object.entries(source.skills));
  for (const root of source.skillFolders) {
    const found = await skillsIn(root);
    for (const entry of found.sort((a, b) => (a.folder?.length ?? 0) - (b.folder?.length ?? 0))) {
      const { id, skill, folder = "" } = entry;
      const what = `Skill ${id}`;
      const header = await headerOf(entry);
      const key = [header.skillKey, skill.name, id].find((each) => each && each in source.skills) ?? id;
      const { disabled, apiKey, env } = source.skills[key] ?? {};
      unclaimed.delete(key);
      if (disabled) turnedOff.add(folder);
      const target = join(settings.home.skills, id);
      const isInCopy = [...copied.values()].some((each) => isWithin(each, folder));
      const why =
        (!existsSync(skill.file) && entry.problems[0]?.reason) ||
        (disabled && "It is turned off there.") ||
        (copied.has(id) && `${copied.get(id)} has the same name, and comes first.`);
      if (why) {
        plan.skip(`${what} in ${root}`, why);
        continue;
      }
      if (present.has(id) || existsSync(target)) plan.skip(what, "The home has a skill of that name, which is kept.");
      else {
        const state = entry.status === "invalid" ? ' (it cannot be read: see "bellhop skills check")' : "";
        plan.add(what + state, isInCopy ? undefined : () => copySkill(folder, target, turnedOff, plan));
        copied.set(id, folder);
      }

      const declared = [...skill.requires.env, ...skill.optionalEnv];
      const primary = header.primaryEnv ?? (skill.requires.env.length === 1 ? skill.requires.env[0] : undefined);
      if (apiKey && !primary) plan.skip(`The key of the skill ${id}`, "The skill names no variable for it.");
      const given = Object.entries({ ...(apiKey && primary && { [primary]: apiKey }), ...env });
      const names = given.filter(([name, value]) => planVariable(name, value, draft, plan)).map(([name]) => name);
      for (const name of skill.requires.env.filter((each) => copied.has(id) && !draft.hasVariable(each)))
        plan.skip(
          `${name} for the skill ${id}`,
          `It is in none of the files. Give it with "bellhop skills setup ${id}".`,
        );
      // What the source gave to its skill is not granted to another of that name.
      const undeclared = copied.has(id) ? names.filter((name) => !declared.includes(name)) : [];
      const granted = accessOf(settings.config.skills, id).env;
      draft.append(["skills", "access", id, "env"], granted, undeclared, (name) => `${name} for the skill ${id}`);
    }
  }
  for (const [key, { disabled, apiKey, env = {} }] of unclaimed) {
    if (disabled) continue;
    for (const [name, value] of Object.entries(env)) planVariable(name, value, draft, plan);
    const what = `Skill ${key}${apiKey ? " and its key" : ""}`;
    plan.skip(
      what,
      `It is in none of your folders, so it comes with ${source.program}. Add it with "bellhop skills install".`,
    );
  }
}

/** The two fields by which OpenClaw ties a skill to its config. */
async function headerOf({ skill }: SkillEntry): Promise<{ skillKey?: string; primaryEnv?: string }> {
  const text = await Promise.resolve(skill.file).then(readTextFile).catch(unlessRefused);
  const fields = (text ?? "").slice(0, skill.bodyOffset).matchAll(/\b(skillKey|primaryEnv)["']?\s*:\s*["']?([\w.-]+)/g);
  return Object.fromEntries(Array.from(fields, ([, name, value]) => [name, value]));
}

/** It appears whole or not at all. A link that leads out of it would lead somewhere else from its new place. */
async function copySkill(folder: string, target: string, without: Set<string>, plan: Plan): Promise<void> {
  const staged = join(dirname(target), `.importing-${process.pid}`);
  const filter = (path: string) => {
    if (without.has(path)) return false;
    const stats = lstatSync(path);
    const link = stats.isSymbolicLink() && readlinkSync(path);
    const isInner = link && !isAbsolute(link) && isWithin(folder, resolve(dirname(path), link));
    if (stats.isFile() || stats.isDirectory() || isInner) return true;
    return plan.skip(path, "It is a link out of its skill, or no plain file.") ?? false;
  };
  mkdirSync(dirname(target), { recursive: true });
  try {
    await cp(folder, staged, { recursive: true, verbatimSymlinks: true, filter });
    renameSync(staged, target);
  } finally {
    rmSync(staged, { recursive: true, force: true });
  }
}
