import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Settings } from "../../core/settings.ts";
import {
  adviceOn,
  leftOutOf,
  locateScript,
  type Problem,
  remedyOf,
  type SkillEntry,
  SkillRegistry,
  type SkillSet,
} from "../../features/skills/index.ts";
import { Refusal } from "../../lib/errors.ts";
import { capitalised, oneLine } from "../../lib/text.ts";
import { inEnglish } from "../../locales/text.ts";
import type { CommonOptions } from "../context.ts";
import { openSkills } from "./open.ts";

export async function check(targets: string[], options: CommonOptions & { strict?: boolean }): Promise<void> {
  const { settings, skillSet } = await openSkills(options);
  const entries = targets.length === 0 ? ownSkills(skillSet) : [];
  for (const target of targets) {
    const named = !/[\\/.]/.test(target) && skillSet.find(target);
    entries.push(
      ...(named || !existsSync(target) ? [named || skillSet.get(target)] : await skillsAt(resolve(target), settings)),
    );
  }
  const findings = entries.flatMap((entry) => problemsOf(entry).map((problem) => ({ id: entry.id, ...problem })));
  if (options.json) console.log(JSON.stringify(findings));
  else
    for (const { file, line, severity, reason } of findings)
      console.log(oneLine(`${file}:${line}: ${severity}: ${reason}`));
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const warnings = findings.filter(({ severity }) => severity === "warning").length;
  console.error(`Skills checked: ${entries.length}. Errors: ${errors}. Warnings: ${warnings}.`);
  if (errors + (options.strict ? warnings : 0) > 0) process.exitCode = 1;
}

function ownSkills(skillSet: SkillSet): SkillEntry[] {
  return skillSet.all.filter(({ source }) => source === "workspace");
}

/** One skill's folder or file, or a folder of skills. */
async function skillsAt(path: string, settings: Settings): Promise<SkillEntry[]> {
  const folder = statSync(path).isDirectory() ? path : dirname(path);
  const entries = ownSkills(await new SkillRegistry(settings, { instead: folder }).current());
  if (entries.length === 0) throw new Refusal(`${path} holds no SKILL.md.`);
  return entries;
}

/** A key or program that this machine lacks is a warning. A script missing from the skill's folder is an error. */
function problemsOf(entry: SkillEntry): (Omit<Problem, "severity"> & { severity: Problem["severity"] | "note" })[] {
  const { skill, folder = "", missing, wanted, problems } = entry;
  const absent = skill.scripts.flatMap((script) =>
    "file" in script.code && !locateScript(folder, script) ? script.code.file : [],
  );
  const lacks = missing.map(({ name, remedy }): Problem => {
    return {
      file: skill.file,
      line: 1,
      reason: `It is unavailable here: ${inEnglish(remedy)}.`,
      severity: absent.includes(name) ? "error" : "warning",
    };
  });
  const noticed = wanted.map((need) => ({
    file: skill.file,
    reason: need.verdict
      ? `${capitalised(inEnglish(need.remedy))}.`
      : `It may not work here: ${inEnglish(remedyOf(need))}.`,
  }));
  const leftOut = (entry.source === "workspace" && !skill.invalid ? leftOutOf(folder) : []).map(({ file, reason }) => ({
    file,
    reason: `It is left out, as a part of the skill ${entry.id}: ${reason}. To make it a skill, move it beside that one.`,
  }));
  const notes = [...noticed, ...leftOut].map((note) => ({ ...note, line: 1, severity: "note" as const }));
  return [...problems, ...lacks, ...adviceOn(entry), ...notes];
}
