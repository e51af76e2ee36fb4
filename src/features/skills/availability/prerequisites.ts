import { t } from "../../../locales/text.ts";
import { other, type SkillEntry } from "../entry.ts";

const skillNeed = (name: string, installed: SkillEntry | undefined) =>
  other(name, t(installed ? "skill.needsSkillAvailable" : "skill.needsSkill", { name }));

/** Makes a skill unavailable while one of its prerequisites is, and reports wanted skills, absent parts and cycles. */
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
      entry.missing.push(skillNeed(name, needed));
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
  for (const entry of entries.values()) {
    const { wantedSkills, noticed, requires } = entry.skill;
    const read = (noticed?.skills ?? []).filter((name) => ![...wantedSkills, ...requires.skills].includes(name));
    const lacking = [...wantedSkills, ...read].filter((name) => find(name)?.status !== "available");
    entry.wanted.push(...lacking.map((name) => skillNeed(name, find(name))));
  }
}
