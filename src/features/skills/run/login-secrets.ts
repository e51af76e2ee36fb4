import { readdir, readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, parse } from "node:path";
import { expandTilde } from "../../../core/home.ts";
import type { Settings } from "../../../core/settings.ts";
import { rethrowDefect } from "../../../lib/errors.ts";
import type { Secrets } from "../../../lib/secrets.ts";
import { accessOf } from "../config.ts";
import type { SkillEntry } from "../entry.ts";
import { savedLogins } from "../saved-logins.ts";
import { enteredPath } from "./entered-files.ts";
import { LoginCopy } from "./login-copy.ts";

const MAX_ENTRIES = 200;
const MAX_BYTES = 256 * 1024;
// `name: value`, `"name": "value"` and `name = value`: YAML, JSON, TOML, INI and .env.
const SETTING = /(?<![\w-])([\w-]{1,80})["']?[ \t]*[:=][ \t]*["']?([^\s"',{}[\]]{6,})(?=["',}]|\s*$)/gm;
// As in .netrc and .git-credentials.
const PASSWORD = /(?:\bpassword[ \t]+|:\/\/[^\s/:@]*:)([^\s@]+)(?=@|\s*$|\s+(?:machine|login|account)\b)/gm;
// As in an MCP server's headers.
const HEADER = /["'](?:Bearer|Basic|Token) ([\w.~+/=:@-]{12,})["']/g;

/**
 * Has the tokens masked in the logins and key files that are open to these skills. A run may have left one in a file,
 * so every process needs them. Programs renew them, so they are also read before and after each run.
 */
export async function maskLogins({ home, config, secrets }: Settings, entries: Iterable<SkillEntry>): Promise<void> {
  for (const entry of entries) {
    const { id, skill, supplied } = entry;
    const named = accessOf(config.skills, id).read.length > 0 ? (skill.noticed?.files ?? []) : [];
    const paths = [
      ...supplied.logins.flatMap((login) => [join(homedir(), login.path), new LoginCopy(home, login).folder]),
      ...supplied.files.map((file) => enteredPath(home, file)),
      ...savedLogins(home, entry, skill.noticed?.signIns),
      ...named.filter((path) => path.startsWith("~")).map(expandTilde),
    ];
    for (const { path, content } of supplied.files) addFrom(secrets, path, content);
    for (const path of paths) await maskLogin(secrets, path);
  }
}

async function maskLogin(secrets: Secrets, login: string): Promise<void> {
  // Breadth first: a login lies near the top, and caches further down.
  const paths = [login];
  for (const path of paths) {
    try {
      const stats = await stat(path);
      if (stats.isDirectory())
        paths.push(...(await readdir(path)).slice(0, MAX_ENTRIES - paths.length).map((name) => join(path, name)));
      else if (stats.isFile() && stats.size <= MAX_BYTES) addFrom(secrets, path, await readFile(path, "utf8"));
    } catch (error) {
      // What cannot be read here cannot be read by the program either.
      rethrowDefect(error);
    }
  }
}

function addFrom(secrets: Secrets, path: string, text: string): void {
  for (const [, name = "", value] of text.matchAll(SETTING)) secrets.addVariable(name, value);
  for (const [, value] of [...text.matchAll(PASSWORD), ...text.matchAll(HEADER)]) secrets.add(value);
  if (/^\S+$/.test(text.trim())) secrets.addVariable(parse(path).name, text.trim());
}
