import { describeProblem, listSkills, matchSkills, type SkillRow, whyUnusable } from "../../features/skills/index.ts";
import { oneLine } from "../../lib/text.ts";
import { inEnglish } from "../../locales/text.ts";
import type { CommonOptions } from "../context.ts";
import { printListing } from "../output.ts";
import { openSkills } from "./open.ts";

export async function list(filter: string | undefined, options: CommonOptions): Promise<void> {
  const { skillSet } = await openSkills(options);
  printListing(listSkills(skillSet, filter), options, {
    columns: (row) => ({ id: row.id, status: row.status, source: row.source, about: about(row) }),
    empty: filter ? "No skill fits that." : "There are no skills yet. To start one, run: bellhop skills new NAME",
  });
}

function about({ problems, remedies, mayNeed, cannotWork, description }: SkillRow): string {
  const errors = problems.filter(({ severity }) => severity === "error").map(describeProblem);
  const noticed = cannotWork ? [cannotWork] : mayNeed.length > 0 ? [`may need ${mayNeed.join(", ")}`] : [];
  return [...remedies, ...errors, ...noticed].join("; ") || description.slice(0, 80);
}

export async function match(text: string, options: CommonOptions): Promise<void> {
  const { skillSet, settings } = await openSkills(options);
  printListing(await matchSkills(skillSet, text, settings.config.skills), options, {
    columns: (row) => row,
    empty: "No keyword or pattern of an available skill matches.",
  });
  for (const { entry } of await skillSet.detector.detect(text)) {
    const reason = whyUnusable(entry, { role: "owner" });
    if (reason) console.error(oneLine(inEnglish(reason)));
  }
}
