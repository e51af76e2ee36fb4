import { catalogueOf, ENGLISH, type Key } from "../../locales/catalogue.ts";
import { localize } from "../../locales/localize.ts";
import { inEnglish, type Text, t } from "../../locales/text.ts";
import type { SkillsConfig } from "./config.ts";
import { capped, withParts } from "./detect/choose.ts";
import type { Match } from "./detect/detector.ts";
import { type SkillEntry, verdictOn } from "./entry.ts";
import type { SkillSet } from "./skill-set.ts";

export type SkillRow = ReturnType<typeof rowOf>;

export function rowOf({ id, skill, source, status, always, missing, wanted, problems, ownerOnly }: SkillEntry) {
  const { name, description, version, author, tags, file } = skill;
  const { env, bins, anyBins } = skill.requires;
  const verdict = verdictOn({ wanted });
  return {
    id,
    name,
    description,
    source,
    status,
    always,
    requires: { env, bins, anyBins },
    missing: missing.map((lack) => lack.name),
    remedies: missing.map((lack) => inEnglish(lack.remedy)),
    mayNeed: wanted.map((lack) => lack.name),
    cannotWork: verdict && inEnglish(verdict),
    problems,
    version,
    author,
    tags,
    file,
    ownerOnly,
  };
}

export function listSkills(skillSet: SkillSet, filter = ""): SkillRow[] {
  return skillsFitting(skillSet, filter).map(rowOf);
}

/** The skills whose id, name, description, tags or status hold all of the words of `filter`. */
export function skillsFitting(skillSet: SkillSet, filter: string, language = ENGLISH): SkillEntry[] {
  const words = filter
    .toLowerCase()
    .split(/[\s#]+/)
    .filter(Boolean);
  const fits = (entry: SkillEntry) => {
    const { id, skill, status } = entry;
    const translated = localize(builtInDescription(entry) ?? "", language, "plain");
    const statuses = [status, localize(t(`skill.${status}`), language, "plain")];
    const text = [id, skill.name, skill.description, translated, ...skill.tags].join(" ").toLowerCase();
    return words.every((word) => statuses.includes(word) || text.includes(word));
  };
  return skillSet.all.filter(fits);
}

/** A built-in skill's description is a sentence of the catalogue: `rss-reader` has `builtIn.rssReader`. */
export function builtInDescription({ id, source }: SkillEntry): Text | undefined {
  const key = `builtIn.${id.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())}`;
  return source === "built-in" && key in catalogueOf(ENGLISH) ? { key: key as Key } : undefined;
}

export type MatchRow = { id: string } & Pick<Match, "trigger" | "priority">;

/** The skills that this text would trigger for the owner, in activation order. Intents need the model and are left out. */
export async function matchSkills(skillSet: SkillSet, text: string, config: SkillsConfig): Promise<MatchRow[]> {
  const available = (entry: SkillEntry) => entry.status === "available";
  const found = await skillSet.detector.detect(text);
  const matches = capped(
    found.filter(({ entry }) => available(entry)),
    config.max_auto_skills,
  );
  return withParts(
    matches.map(({ entry }) => entry),
    skillSet,
    available,
  ).map((entry) => {
    const { trigger = "composed", priority = 0 } = matches.find((match) => match.entry === entry) ?? {};
    return { id: entry.id, trigger, priority };
  });
}
