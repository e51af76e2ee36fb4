import { lstatSync, readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { type Code, languageOf, type Sources } from "../needs/sources.ts";

const MAX_GUIDES = 8;
const MAX_PAGES = 40;
const MAX_SCRIPTS = 12;
const MAX_BYTES = 200_000;
/** The instructions of a skill that has less are in another page. */
const SHORT_BODY_LENGTH = 500;
const GUIDE =
  /^(Cargo\.toml|go\.mod)$|(install|set-?up|started|quick-?start|auth|config|require|troubleshoot).*\.md$|(env|config|credentials).*[.-](example|sample|template)\b/i;
const NO_GUIDE = /^(skill|readme)\.md$|^tests?\//i;
const TITLE = /^# .*\b(install|set-?up|getting started)/im;

/**
 * The sources with what the patterns leave unread: the pages and sample files about setting the skill up, and the scripts
 * that it calls in folders such as `references/`.
 */
export function withGuides(sources: Sources, folder: string): Sources {
  const named = sources.paths.filter((path) => GUIDE.test(basename(path)));
  const titled = sources.paths
    .filter((path) => path.endsWith(".md") && !named.includes(path) && !NO_GUIDE.test(path))
    .slice(0, MAX_PAGES)
    .flatMap((path) => codeIn(folder, path))
    .filter(({ text }) => sources.body.length < SHORT_BODY_LENGTH || TITLE.test(text.slice(0, 300)));
  const guides = [...named.slice(0, MAX_GUIDES).flatMap((path) => codeIn(folder, path)), ...titled].slice(
    0,
    MAX_GUIDES,
  );
  const scripts = [...sources.scripts, ...calledScripts(sources, folder)];
  return { ...sources, scripts, manifests: [...sources.manifests, ...guides] };
}

/** The unread scripts that `SKILL.md` names, or another script does. */
function calledScripts({ text, scripts, paths, read }: Sources, folder: string): Code[] {
  const unread = new Set(paths.filter((path) => languageAt(path) !== "other" && !read.includes(path)));
  const callers = [text, ...scripts.map((script) => script.text)];
  const called: Code[] = [];
  for (const caller of callers) {
    for (const path of unread) {
      if (called.length >= MAX_SCRIPTS || !caller.includes(basename(path))) continue;
      unread.delete(path);
      const code = codeIn(folder, path);
      called.push(...code);
      callers.push(...code.map((script) => script.text));
    }
  }
  return called;
}

const languageAt = (path: string) => languageOf(extname(path).slice(1));

function codeIn(folder: string, path: string): Code[] {
  const stats = lstatSync(join(folder, path));
  if (!stats.isFile() || stats.size > MAX_BYTES) return [];
  return [{ language: languageAt(path), path, text: readFileSync(join(folder, path), "utf8").replaceAll("\r", "") }];
}
