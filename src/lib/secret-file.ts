import { randomBytes } from "node:crypto";
import { closeSync, fsyncSync, linkSync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "./errors.ts";

/** A line of 256 random bits. */
export const randomLine = () => `${randomBytes(32).toString("base64url")}\n`;

/**
 * Makes a private file that holds a `randomLine`, unless there is one. It is written aside and then hard-linked, so
 * that processes that start together all read the same.
 */
export function createSecretFile(path: string): void {
  const draft = `${path}.${randomBytes(6).toString("hex")}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, randomLine(), { mode: 0o600, flush: true });
    linkSync(draft, path);
    flushFolder(dirname(path));
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Or a power cut could keep what was encrypted with the file, and lose its name. */
function flushFolder(path: string): void {
  if (process.platform === "win32") return;
  const folder = openSync(path, "r");
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}
