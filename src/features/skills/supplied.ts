import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Connection } from "../../core/connector.ts";
import type { Home } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import { shortHash } from "../../lib/hash.ts";
import { namesIn, RECORD_FILE, readJson } from "./folder.ts";
import type { Package } from "./skill.ts";

export const CONNECTION_PREFIX = "skill-";

/** What the owner has given a skill in its set-up. */
export interface Supplied {
  /** The kinds of the connections that hold its variables, files and logins. */
  connections: string[];
  /** Variables of the gateway's environment. */
  granted: string[];
  entered: Record<string, string>;
  /** Variables that were entered, and that the key file does not open. */
  locked?: string[];
  /** Each path begins with `~/`, or with `./` for the skill's folder. `connection` is the kind of the one that holds it. */
  files: { path: string; content: string; connection: string }[];
  /** Each path is relative to the owner's home. */
  logins: { path: string; connection: string }[];
  /** Each as `MANAGER SPEC`. */
  packages: string[];
  /** The commands of those packages. */
  programs: string[];
  /** The packages of the interpreters that those commands run on, such as Bun. */
  interpreters?: Package[];
  /** The names of the packages that the last set-up could not install. */
  failed?: string[];
  /** Those of them for which the index had no such name. */
  absent?: string[];
  /** It came inside another skill, so no install has shown the variables that it declares. */
  unreviewed?: boolean;
}

/** Holds `installed.json`, which only the gateway writes, beside the folders `npm` and `pip`. */
export function packagesFolder(home: Home, id: string): string {
  return join(home.data, "packages", id);
}

/** Where the content of an entered file, or the copy of a login, lies for the skill's programs. */
export function enteredFolder(home: Home, connection: string): string {
  return join(home.data, "skill-files", connection);
}

/** Written after each step of a set-up, so that every process looks again. */
export function setupMarker(home: Home): string {
  return join(home.data, "skills-set-up");
}

export function markChanged(home: Home): void {
  writeFileSync(setupMarker(home), randomUUID());
}

/** The names of the variables that were granted or entered. */
export function givenVariables({ granted, entered }: Supplied): string[] {
  return [...granted, ...Object.keys(entered)];
}

export function hasConnections(supplied: Supplied): boolean {
  return givenVariables(supplied).length + supplied.logins.length + supplied.files.length > 0;
}

/** A skill from another source that takes this one's name has not been agreed to. */
export function sourceHash(folder = ""): string {
  return shortHash(readJson<{ source: string }>(join(folder, RECORD_FILE))?.source ?? "");
}

/** For one scan. */
export function suppliedReader({ home }: Settings, connections: Connection[]) {
  const withPackages = new Set(namesIn(packagesFolder(home, "")));
  const ours = connections.filter(({ kind }) => kind.startsWith(CONNECTION_PREFIX));
  return (id: string, folder: string | undefined): Supplied => {
    const supplied: Supplied = {
      connections: [],
      granted: [],
      entered: {},
      files: [],
      logins: [],
      packages: [],
      programs: [],
    };
    for (const { kind: connection, settings, secrets, locked } of ours) {
      const { skill, source, kind, name = "" } = settings;
      if (skill !== id || source !== sourceHash(folder)) continue;
      supplied.connections.push(connection);
      const value = secrets.value ?? settings.value;
      if (kind === "grant") supplied.granted.push(name);
      else if (kind === "login") supplied.logins.push({ path: name.replace("~/", ""), connection });
      else if (value && kind === "file") supplied.files.push({ path: name, content: value, connection });
      else if (value) supplied.entered[name] = value;
      else if (locked) (supplied.locked ??= []).push(name);
    }
    if (!withPackages.has(id)) return supplied;
    return {
      ...supplied,
      ...readJson<Pick<Supplied, "packages" | "programs" | "interpreters" | "failed" | "absent">>(
        join(packagesFolder(home, id), "installed.json"),
      ),
    };
  };
}
