import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { packageRoot } from "../lib/package-root.ts";
import { shellWord } from "../lib/text.ts";
import { findHome, type Home } from "./home.ts";

// In quotes, or after "run:" up to the end of the line.
const SUGGESTED = /(?<=["`])bellhop ([a-z][^"`\n]*)|(?<=[Rr]un: )bellhop ([a-z].*)/g;

/** How this program is called in its user's shell. A clone or a local package puts nothing on PATH. */
export function programName(): string {
  const { PATH = "" } = process.env;
  // npm and npx add folders to PATH that the shell does not have.
  const folders = PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  if (folders.some((folder) => existsSync(join(folder, "bellhop")))) return "bellhop";
  return PATH.includes("node_modules") || existsSync(join(packageRoot(), "src/cli.ts")) ? "npx bellhop" : "bellhop";
}

/** A command that reaches this home, when it is typed where Bellhop was started. */
export function ownCommand({ root }: Home, words: string): string {
  // A service's BELLHOP_HOME need not be set in its owner's shell.
  if (findHome(undefined, {}).root === root) return `${programName()} ${words}`;
  return `${programName()} ${words} --home ${shellWord(root)}`;
}

/** Makes each `bellhop …` that a sentence suggests work as written. */
export const withOwnCommands = (home: Home, sentence: string) =>
  sentence.replace(SUGGESTED, (_, quoted?: string, last = "") => ownCommand(home, quoted ?? String(last)));
