import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeAtomically from "write-file-atomic";
import type { Home } from "../../../core/home.ts";
import { enteredFile, type Supplied } from "../supplied.ts";

/** Puts the files that the owner has entered where a sandbox can be given them. Resolves to their paths. */
export function writeEnteredFiles(home: Home, files: Supplied["files"]): Promise<string[]> {
  const written = files.map(async ({ connection, content }) => {
    const path = enteredFile(home, connection);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    await writeAtomically(path, `${content}\n`, { mode: 0o600, fsync: false });
    return path;
  });
  return Promise.all(written);
}
