import * as z from "zod";
import { NotFound } from "../../core/route.ts";
import type { SkillEntry } from "./entry.ts";
import type { SkillRegistry } from "./registry.ts";

/** The input of a route with a skill's id in its path. */
export const named = z.strictObject({ id: z.string().max(200) });

export async function entryOf(skills: SkillRegistry, id: string): Promise<SkillEntry> {
  const entry = (await skills.current()).entries.get(id);
  if (!entry) throw new NotFound("No skill has that id. /api/skills lists them.");
  return entry;
}
