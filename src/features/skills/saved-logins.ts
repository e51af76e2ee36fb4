import { lstatSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { OWNER } from "../../core/caller.ts";
import type { Home } from "../../core/home.ts";
import { codeOf } from "../../lib/errors.ts";
import type { SkillEntry } from "./entry.ts";
import { namesIn, realPathIn } from "./folder.ts";
import type { SignIn } from "./skill.ts";
import { copyFolders, copyPlace, homeOf, stateFolder } from "./state-folder.ts";

/** A program makes its folder, and settings in it, before anyone has signed in. */
const LOGIN_FILE = /auth|token|credential|session|cookie|^hosts/i;

/** What the owner's commands have left in the sandbox by these sign-ins. An entered file is a link out of it, and is none. */
export function savedLogins(
  home: Home,
  entry: Pick<SkillEntry, "id" | "supplied" | "folder">,
  signIns: SignIn[] = [],
): string[] {
  return signIns
    .flatMap(({ saved, logins }) => (saved ? [saved] : logins.map((path) => `~/${path}`)))
    .flatMap((place) => {
      const copy = copyFolders(copyPlace(stateFolder(home, OWNER), entry), entry.folder ?? "");
      // A program can replace any folder inside the one that it is given with a link.
      const [root, inside] = place.startsWith("~")
        ? [homeOf(home, OWNER, entry), place.slice(2)]
        : [copy.root, relative(copy.root, join(copy.folder, place))];
      const names = namesIn(root, `${inside}/`).filter((path) => LOGIN_FILE.test(basename(path)));
      return [inside, ...names].flatMap((path) => realPathIn(root, path) ?? []).filter(isFile);
    });
}

function isFile(path: string): boolean {
  try {
    return lstatSync(path).isFile();
  } catch (error) {
    if (codeOf(error)) return false;
    throw error;
  }
}
