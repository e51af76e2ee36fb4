import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Settings } from "../../../core/settings.ts";
import { isWithin } from "../../../lib/processes/paths.ts";
import { t } from "../../../locales/text.ts";
import { accessOf } from "../config.ts";
import { type MissingRequirement, other } from "../entry.ts";
import { isOwnKeyFile } from "../needs/logins.ts";
import { exposesPrivateData } from "../sandbox-host.ts";
import { savedLogins } from "../saved-logins.ts";
import type { Noticed, SignIn, Skill } from "../skill.ts";
import { givenVariables, hasConnections, type Supplied } from "../supplied.ts";

/** Variables that do in place of a program's sign-in. */
const TOKENS = new Map([
  ["gh", ["GH_TOKEN", "GITHUB_TOKEN"]],
  ["glab", ["GITLAB_TOKEN"]],
]);

/** The sign-ins, logins and files with keys that a skill lacks. */
export function loginNeeds(
  { id, file: skillFile, requires }: Skill,
  noticed: Noticed,
  supplied: Supplied,
  { home, config }: Settings,
  onHost: (program: string) => boolean,
): MissingRequirement[] {
  const canBeOpened = (path: string) =>
    existsSync(join(homedir(), path)) && !exposesPrivateData(home, join(homedir(), path));
  const logins = noticed.logins.filter(canBeOpened);
  // The patterns cannot tell a second way to sign in from a second need.
  const hasOtherWay =
    !noticed.reviewed && (hasConnections(supplied) || logins.length + requires.env.length + noticed.env.length > 0);
  const folder = dirname(skillFile);
  const given = givenVariables(supplied);
  const isDone = (each: SignIn) =>
    given.some((name) => TOKENS.get(each.program)?.includes(name)) ||
    each.logins.some(canBeOpened) ||
    savedLogins(home, { id, supplied, folder }, [each]).length > 0;
  const signIns = hasOtherWay ? [] : noticed.signIns.filter((each) => !isDone(each));
  const files = hasOtherWay || (!noticed.reviewed && signIns.length > 0) ? [] : noticed.files;
  const login = (path: string): MissingRequirement[] =>
    supplied.logins.some((each) => each.path === path)
      ? []
      : [{ name: `~/${path}`, kind: "login", remedy: t("skill.needsLogin", { path: `~/${path}`, id }) }];
  const file = (name: string): MissingRequirement[] => {
    const path = name.slice(2);
    if (supplied.files.some((each) => each.path === name)) return [];
    if (!name.startsWith("~") || !isOwnKeyFile(name) || !canBeOpened(path) || !statSync(join(homedir(), path)).isFile())
      return [{ name, kind: "file", remedy: t("skill.needsKey", { name, id }) }];
    const isCovered = logins.some((each) => isWithin(each, path));
    return isCovered || accessOf(config.skills, id).read.length > 0 ? [] : login(path);
  };
  const signIn = (each: SignIn): MissingRequirement => {
    const need = { ...signInNeed(id, folder, each), signIn: each, optional: each.optional };
    const giving = noticed.packages.find(({ bins }) => bins?.includes(each.program));
    if (!giving || onHost(each.program)) return need;
    // The set-up installs it only into the sandbox.
    const command = `${giving.manager === "npm" ? "npm install -g" : "pipx install"} ${giving.name}`;
    return { ...need, remedy: [need.remedy, " ", t("skill.installToSignIn", { command })] };
  };
  return [...signIns.map(signIn), ...files.flatMap(file), ...logins.flatMap(login)];
}

function signInNeed(
  id: string,
  folder: string,
  { program, command: written, quoted, logins }: SignIn,
): MissingRequirement {
  const command = written?.replaceAll("{baseDir}", () => folder);
  const name = command ?? `${program} sign-in`;
  if (logins.length === 0 && /^\w+$/.test(program))
    return other(name, t("skill.needsSignInHere", { command: command ?? program }));
  if (!command) return other(name, t("skill.needsAccount", { name: program, id }));
  return other(command, t(quoted ? "skill.needsOwnSignIn" : "skill.needsSignIn", { command, id }));
}
