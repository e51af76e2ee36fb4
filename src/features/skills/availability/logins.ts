import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { OWNER } from "../../../core/caller.ts";
import type { Home } from "../../../core/home.ts";
import type { Settings } from "../../../core/settings.ts";
import { isWithin } from "../../../lib/processes/paths.ts";
import { t } from "../../../locales/text.ts";
import { accessOf } from "../config.ts";
import type { MissingRequirement, SkillEntry } from "../entry.ts";
import { namesIn } from "../folder.ts";
import { isOwnKeyFile } from "../needs/logins.ts";
import { exposesPrivateData } from "../sandbox-host.ts";
import type { Noticed, SignIn, Skill } from "../skill.ts";
import { copyFolder, copyPlace, homeOf, stateFolder } from "../state-folder.ts";
import { hasConnections, type Supplied } from "../supplied.ts";
import { other } from "./obstacles.ts";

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
  const isDone = (each: SignIn) => each.logins.some(canBeOpened) || isSignedIn(home, { id, supplied, folder }, each);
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

/** Whether one of the owner's commands has left the login in the sandbox. */
export function isSignedIn(
  home: Home,
  entry: Pick<SkillEntry, "id" | "supplied" | "folder">,
  { saved, logins }: SignIn,
): boolean {
  const [state, copy] = [homeOf(home, OWNER, entry), copyPlace(stateFolder(home, OWNER), entry)];
  if (saved?.startsWith("./")) return holdsLogin(join(copyFolder(copy, entry.folder ?? ""), saved));
  return (saved ? [saved.slice(2)] : logins).some((path) => holdsLogin(join(state, path)));
}

/** A program makes its folder, and settings in it, before anyone has signed in. */
function holdsLogin(path: string): boolean {
  const names = namesIn(path);
  if (names.length > 0) return names.some((name) => /auth|token|credential|session|cookie|^hosts/i.test(name));
  return existsSync(path) && statSync(path).isFile();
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
