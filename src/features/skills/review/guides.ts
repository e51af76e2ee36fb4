import { lstatSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Code, Sources } from "../needs/sources.ts";

const MAX_GUIDES = 8;
const MAX_BYTES = 200_000;
const GUIDE =
  /(install|set-?up|started|quick-?start|auth|config|require).*\.md$|(env|config|credentials).*[.-](example|sample|template)\b/i;

/** The sources with the pages and sample files about setting the skill up. The patterns leave those unread. */
export function withGuides(sources: Sources, folder: string): Sources {
  const guides = sources.paths
    .filter((path) => GUIDE.test(basename(path)))
    .slice(0, MAX_GUIDES)
    .flatMap((path): Code[] => {
      const stats = lstatSync(join(folder, path));
      if (!stats.isFile() || stats.size > MAX_BYTES) return [];
      return [{ language: "other", path, text: readFileSync(join(folder, path), "utf8").replaceAll("\r", "") }];
    });
  return { ...sources, manifests: [...sources.manifests, ...guides] };
}
