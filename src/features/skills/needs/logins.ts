import { unique } from "../read/values.ts";
import type { SignIn } from "../skill.ts";
import { found } from "./sources.ts";

/** Where a login is kept, if that is not under the program's name. */
const LOGINS = new Map([
  ["kubectl", ".kube"],
  ["az", ".azure"],
  ["glab", ".config/glab-cli"],
  ["gog", ".config/gogcli"],
  ["jira", ".config/.jira"],
]);
// These hold far more than one program's login.
const NEVER_OFFERED =
  /^(\.config\/)?\.?(ssh|gnupg|gpg|git|config|local|cache|npm|node|python3?|bun|uv|pnpm|cargo|docker|tmux|bellhop|clawdbot|openclaw|moltbot|claude|clawd\w*|nvm|pyenv|venvs?|Trash)$/;
// A skill that starts one has not asked for the owner's profile, which holds every site's cookies.
const BROWSERS = ["chromium", "google-chrome", "firefox"];
const NO_KEY_FILE = /^~\/\.(ssh|gnupg|git-credentials|\w*_history|(ba|z)shrc|\w*profile)(\/|$)|bellhop/i;
// Many programs' keys lie in each of these, as in ~/.openclaw/openclaw.json.
const SHARED_FILE =
  /^~\/\.(env|netrc|(\w+)\/(\2\.json|\.env)|(clawdbot|openclaw|moltbot)\/(config|auth[\w-]*|clawdbot|moltbot)\.json)$/i;
// Skills take these sign-ins for granted.
const SIGN_INS = ["gh auth login", "glab auth login", "az login"];

/** Where these programs may keep a login, relative to the owner's home. */
export function loginsOf(programs: string[], body: string, more: string[] = []): string[] {
  const named = found(body, /(?:~|\$HOME)\/(\.config\/\w[\w.-]*\w|\.\w[\w-]*(?=\/))/g);
  const usual = programs
    .filter((name) => !BROWSERS.includes(name))
    .flatMap((name) => LOGINS.get(name) ?? [`.config/${name}`, `.${name}`]);
  return [
    ...unique([...usual, ...named]).filter((path) => /^\.[\w-]+(\/\.?\w[\w.-]*)?$/.test(path)),
    ...more.filter((path) => path.startsWith(".") && isOwnKeyFile(`~/${path}`) && !/^\.local\/\w+$/.test(path)),
  ].filter((path) => !NEVER_OFFERED.test(path));
}

/** Whether the owner may be asked for this file, which is in their home (`~/`) or the skill's folder (`./`). */
export function isKeyFile(path: string): boolean {
  return /^[~.](\/\.?\w[\w.-]{0,60}){1,6}$/.test(path) && !NO_KEY_FILE.test(path);
}

/** Whether the file of that name on this machine may be offered too, and not only one that the owner enters. */
export function isOwnKeyFile(path: string): boolean {
  return isKeyFile(path) && !SHARED_FILE.test(path);
}

/** A file in the owner's home that the text has them fill with a key. */
export function keyFilesIn(body: string): string[] {
  const told = /(?:\b(?:create|store|save|put|add)\b[^\n]{0,80}?|> ?)(?:~|\$HOME)\/(\.[\w./-]{1,120}\w)([^]{0,300})/gi;
  for (const [, path = "", after = ""] of body.matchAll(told)) {
    const isForKey = /(credential|secret|token|key)s?(\b|_)/i.test(path);
    const showsKey = /\.(json|ya?ml|toml|env)$/.test(path) && /(key|token|password|secret)"? ?[:=]/i.test(after);
    const isFile = /\.\w+$|(key|token|secret)$/.test(path.slice(1));
    if ((isForKey || showsKey) && isFile && !/^\.claude\b/.test(path) && isOwnKeyFile(`~/${path}`))
      return [`~/${path}`];
  }
  return [];
}

/** The first command with which a person signs one of these programs in. */
export function signInsOf(programs: string[], body: string): SignIn[] {
  const commands = found(
    body,
    /(?:^(?:\$ )?|`)([a-z][\w-]{1,40} (?:auth login|auth add|login|signin|auth(?=[`\n])))\b/gm,
  );
  return [...commands, ...SIGN_INS]
    .map((command) => ({ program: command.split(" ", 1)[0] ?? "", command }))
    .filter(({ program }) => programs.includes(program))
    .slice(0, 1)
    .map((each) => ({ ...each, logins: loginsOf([each.program], body) }));
}
