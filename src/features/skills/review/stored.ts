import { join } from "node:path";
import type { Home } from "../../../core/home.ts";
import { namesIn, readJson } from "../folder.ts";
import { unique } from "../read/values.ts";
import type { Noticed, Skill } from "../skill.ts";

/** What the model has found in a skill, as far as its files bear that out. */
export type Review = Omit<Noticed, "hasScripts" | "logins" | "serves" | "foreignSettings" | "reviewed"> & {
  /** The names of the patterns' false alarms. */
  dismissed: string[];
};

const folderIn = (home: Home) => join(home.data, "skill-reviews");

export const reviewFile = (home: Home, id: string) => join(folderIn(home), `${id}.json`);

export function storedReview(home: Home, id: string, hash: string): Review | undefined {
  const review = readJson<Review>(reviewFile(home, id));
  return review?.hash === hash ? review : undefined;
}

/** For one scan. Gives each skill with what the model has found in its present content. */
export function reviewReader(home: Home): (skill: Skill) => Skill {
  const files = new Set(namesIn(folderIn(home)));
  return (skill) => {
    const { id, noticed } = skill;
    const review = noticed && files.has(`${id}.json`) && storedReview(home, id, noticed.hash);
    return review ? { ...skill, noticed: combined(noticed, review, skill) } : skill;
  };
}

function combined(noticed: Noticed, { dismissed, ...review }: Review, { requires }: Skill): Noticed {
  const declared = [...requires.env, ...requires.bins, ...requires.anyBins, ...requires.config];
  const stands = (...names: (string | undefined)[]) =>
    names.some((name) => name && declared.includes(name)) || !names.some((name) => name && dismissed.includes(name));
  const isNeeded = (name: string) => declared.includes(name) || (stands(name) && !review.otherEnv.includes(name));
  const env = unique([...noticed.env.filter(isNeeded), ...review.env]).filter((name) => !requires.env.includes(name));
  const packages = noticed.packages.filter(
    ({ name, spec, module, bins = [] }) => stands(name, spec, module) || bins.some((each) => declared.includes(each)),
  );
  for (const each of review.packages) {
    const at = packages.findIndex(({ manager, name }) => manager === each.manager && name === each.name);
    const known = packages[at];
    // The patterns take a module's name for its package's.
    const guessed = packages.findIndex(({ spec, module }) => module && module === each.module && spec === module);
    if (known) {
      const bins = each.bins ? unique([...(known.bins ?? []), ...each.bins]) : known.bins;
      packages[at] = { ...known, bins, spec: /.[<>=~@[]/.test(known.spec) ? known.spec : each.spec };
    } else packages[guessed < 0 ? packages.length : guessed] = each;
  }
  // The patterns know the commands that a skill takes for granted, and so cannot be quoted for.
  const signIns = review.signIns.map((each) => {
    const known = !each.command && noticed.signIns.find(({ program }) => program === each.program);
    return known ? { ...known, logins: each.logins, saved: each.saved, optional: each.optional } : each;
  });
  return {
    ...noticed,
    ...review,
    reviewed: true,
    env,
    otherEnv: unique([...noticed.otherEnv.filter((name) => stands(name)), ...review.otherEnv]).filter(
      (name) => !env.includes(name) && !requires.env.includes(name),
    ),
    bins: unique([...noticed.bins.filter((name) => stands(name)), ...review.bins]),
    shipped: [...new Map([...review.shipped, ...noticed.shipped])],
    packages,
    commands: [...review.commands, ...noticed.commands.filter(({ command }) => !dismissed.includes(command))],
    logins: unique([...noticed.logins, ...signIns.flatMap(({ logins }) => logins)]),
    signIns:
      signIns.length > 0
        ? signIns
        : noticed.signIns.filter(({ program, command }) => stands(command) && stands(program)),
    files: unique([...noticed.files.filter((path) => stands(path)), ...review.files]),
    obstacles: [
      ...review.obstacles,
      ...noticed.obstacles.filter(
        ({ kind, name }) =>
          !dismissed.includes(name) &&
          !(["unpublished", "script"].includes(kind) && review.shipped.some(([program]) => program === name)) &&
          !review.obstacles.some(
            (each) => (each.fatal && each.kind === kind) || each.name.toLowerCase().includes(name.toLowerCase()),
          ),
      ),
    ],
  };
}
