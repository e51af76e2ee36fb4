import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "../../../core/home.ts";
import { shortHash } from "../../../lib/hash.ts";
import { enteredFolder, type Supplied } from "../supplied.ts";

type EnteredFile = Supplied["files"][number];

export function enteredPath(home: Home, { connection, content }: EnteredFile): string {
  return join(enteredFolder(home, connection), shortHash(content));
}

/** mcporter looks for its config in the folder where a command starts, and skills keep it in many other places. */
export function configVariables(home: Home, files: EnteredFile[]): Record<string, string> {
  const config = files.find(({ path }) => path.endsWith("/mcporter.json"));
  return config ? { MCPORTER_CONFIG: enteredPath(home, config) } : {};
}

/**
 * Puts a file that the owner has entered where a sandbox can be given it, and returns that path. It is written once,
 * since a program may renew its token in it.
 */
export function placeEnteredFile(home: Home, file: EnteredFile): string {
  const path = enteredPath(home, file);
  if (existsSync(path)) return path;
  rmSync(dirname(path), { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `${file.content}\n`, { mode: 0o600 });
  return path;
}
