import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** Where Bellhop itself is installed, whether this code runs from `src/` or from the bundle. */
export function packageRoot(): string {
  const file = fileURLToPath(import.meta.url);
  return resolve(dirname(file), file.endsWith(".ts") ? "../.." : "..");
}
