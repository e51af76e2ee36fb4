import * as z from "zod";
import { type Route, route } from "../../../core/route.ts";
import type { Settings } from "../../../core/settings.ts";
import { Refusal } from "../../../lib/errors.ts";
import type { Services } from "../../../sessions/deps.ts";
import type { SkillEntry } from "../entry.ts";
import { entryOf, named } from "../named-skill.ts";
import type { SkillRegistry } from "../registry.ts";
import { reviewSkill } from "../review/review.ts";
import * as shapes from "../shapes.ts";
import { packagesHash } from "./chat.ts";
import { installPackages, pendingPackages } from "./packages.ts";
import { namedNeed, needRows, supply } from "./supply.ts";

export function setupRoutes(deps: Settings & Services<"store" | "ask">, registry: SkillRegistry): Route[] {
  const describe = (entry: SkillEntry) => ({
    status: entry.status,
    needs: needRows(entry),
    packages: pendingPackages(entry),
    seal: packagesHash(entry),
  });
  return [
    route("get", "/api/skills/{id}/needs", {
      summary: "What a skill lacks, declared or not, and the packages that its set-up would install",
      input: named,
      output: shapes.needs,
      answer: async ({ id }) => describe(await entryOf(registry, id)),
    }),
    route("post", "/api/skills/{id}/review", {
      summary: "Have the model read a skill for its needs, unless it has read this content. That can take minutes",
      input: named,
      output: shapes.review,
      async answer({ id }, { signal }) {
        const reviewed = await reviewSkill(await entryOf(registry, id), deps, signal);
        return { reviewed, ...describe(await entryOf(registry, id)) };
      },
    }),
    route("post", "/api/skills/{id}/grants", {
      summary: "Give a skill a variable, a file or a login",
      input: named.extend({
        name: z.string().max(200).describe("Of a need of the kind grant, login, variable or file"),
        value: z
          .string()
          .trim()
          .min(1)
          .max(4000)
          .optional()
          .describe("For a file, or a variable that is not set on this machine"),
      }),
      output: shapes.needs,
      async answer({ id, name, value }) {
        const entry = await entryOf(registry, id);
        const need = namedNeed(entry, name, value !== undefined);
        await deps.store.transaction((tx) => supply(deps, tx, entry, need, value));
        return describe(await entryOf(registry, id));
      },
    }),
    route("post", "/api/skills/{id}/setup", {
      summary: "Install the packages that a skill's needs listed. It answers when they are in, which can take minutes",
      input: named.extend({ seal: z.string().max(100).describe("From its needs") }),
      output: shapes.setUp,
      async answer({ id, seal }, { signal }) {
        const entry = await entryOf(registry, id);
        if (seal !== packagesHash(entry)) throw new Refusal("Its packages have changed since. Read its needs again.");
        return { ...(await installPackages(entry, deps, signal)), ...describe(await entryOf(registry, id)) };
      },
    }),
  ];
}
