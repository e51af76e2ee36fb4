import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Home } from "../core/home.ts";
import { DAY, systemClock } from "../lib/clock.ts";
import { codeOf, rethrowDefect } from "../lib/errors.ts";

/** The start of the name of this process's scratch folders in `data/`. */
export const SCRATCH_PREFIX = `scratch-${process.pid}-`;

const UNFINISHED = "unfinished-file";

/** Has a file elsewhere go with this scratch folder, should the command be killed. */
export function noteUnfinished(scratch: Home, file: string): void {
  writeFileSync(join(scratch.root, UNFINISHED), resolve(file));
}

/** A command that was killed leaves a copy of everyone's data, which nothing else would erase. */
export async function removeAbandonedScratch({ data }: Home): Promise<void> {
  for (const name of existsSync(data) ? readdirSync(data) : []) {
    if (!name.startsWith("scratch-")) continue;
    const path = join(data, name);
    // After a day, a live process with that id is another one.
    const recent = (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > systemClock.now() - DAY;
    const pid = Number(/^scratch-(\d+)-/.exec(name)?.[1]);
    if (recent && pid && isAlive(pid)) continue;
    // There may be none, or its disk may be gone.
    await readFile(join(path, UNFINISHED), "utf8").then(rm).catch(rethrowDefect);
    await rm(path, { recursive: true, force: true });
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) === "EPERM") return true;
    if (codeOf(error) === "ESRCH") return false;
    throw error;
  }
}
