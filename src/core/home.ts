import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

import { Refusal } from "../lib/errors.ts";

/** The folder that holds one installation's settings and data. All paths are absolute. */
export interface Home {
  root: string;
  configFile: string;
  envFile: string;
  /** The database and caches; mode 0700. */
  data: string;
  memory: string;
  skills: string;
  /** Holds one folder for each scope. */
  files: string;
  /** Holds one folder for each scope, with what skills keep for it. */
  state: string;
  /** Holds one folder for each scope, with its calendar. Backups hold it, and no tool or program can reach it. */
  calendars: string;
}

/** No shell expands a ~ in --home=~/x, a unit file or another program's settings. */
export const expandTilde = (path: string) => path.replace(/^~(?=$|\/)/, () => homedir());

/** A path as the config gives it: from the home, unless it is absolute or starts with a ~. */
export const pathIn = (home: Home, path: string) => resolve(home.root, expandTilde(path));

export function findHome(given: string | undefined, env: NodeJS.ProcessEnv = process.env): Home {
  const named = given || env.BELLHOP_HOME || (existsSync("config.yml") ? "." : join(homedir(), ".bellhop"));
  const root = resolve(expandTilde(named));
  return {
    root,
    configFile: join(root, "config.yml"),
    envFile: join(root, ".env"),
    data: join(root, "data"),
    memory: join(root, "memory"),
    skills: join(root, "workspace", "skills"),
    files: join(root, "workspace", "files"),
    state: join(root, "workspace", "state"),
    calendars: join(root, "workspace", "calendars"),
  };
}

/** Holds a folder for each of a scope's chats, with the /tmp of its conversation. Backups leave it out. */
export function temporaryFolder(home: Home, scope: string): string {
  return join(home.data, "tmp", encodeURIComponent(scope));
}

/** Holds the key with which connections' secrets are encrypted in the database. */
export function keyFile(home: Home): string {
  return join(home.data, "secrets.key");
}

/** Settings under a name that is nearly right would be passed over, and the defaults used in silence. */
export function refuseMisnamedConfig({ root, configFile }: Home): void {
  if (existsSync(configFile) || !existsSync(`${root}/.`)) return;
  const near = readdirSync(root).find((name) => /^config\.ya?ml(\.txt|\.yml)?$/i.test(name));
  if (near) throw new Refusal(`${join(root, near)} is not read under that name. Rename it to config.yml.`);
}
