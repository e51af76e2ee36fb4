import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { getPriority, setPriority } from "node:os";
import { fileURLToPath } from "node:url";

export type { ChildProcess };

/** The `*.entry` program of this name in a module's folder, as source or as built. */
export function entryBeside(module: string, name: string): URL {
  return new URL(`${name}.entry.${module.endsWith(".ts") ? "ts" : "js"}`, module);
}

/** Starts one of Bellhop's own `*.entry` programs, with a channel for messages and none of the gateway's secrets. */
export async function forkEntry(entry: URL, nodeFlags: string[]): Promise<ChildProcess> {
  const { spawn } = await import("node:child_process");
  const path = fileURLToPath(entry);
  const quoted = JSON.stringify(path);
  // Run from source, it needs a TypeScript loader.
  const program = path.endsWith(".ts")
    ? ["-e", `require(${JSON.stringify(createRequire(entry).resolve("jiti"))}).createJiti(${quoted}).import(${quoted})`]
    : [path];
  const { HOME, LD_LIBRARY_PATH, TMPDIR } = process.env;
  const child = spawn(process.execPath, [...nodeFlags, ...program], {
    env: { TZ: "UTC", HOME, LD_LIBRARY_PATH, TMPDIR },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
  });
  await once(child, "spawn");
  // On a busy machine, answering comes first.
  if (child.pid) setPriority(child.pid, Math.min(19, getPriority() + 5));
  return child;
}
