import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join, resolve } from "node:path";
import { findHome } from "../../core/home.ts";
import { markChanged } from "../../features/skills/index.ts";
import { Refusal } from "../../lib/errors.ts";
import { oneLine } from "../../lib/text.ts";
import { backUp } from "../backup/back-up.ts";
import { restoreBackup } from "../backup/restore.ts";
import { type CommonOptions, settingsFor } from "../context.ts";
import { moveToPostgres } from "../database/move-database.ts";
import { confirm } from "../input.ts";
import { printListing, runnable } from "../output.ts";

/** By default a signal skips the exit handler that removes the working copy, and could split a restore's moves. */
function exitOnSignal(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

export async function backup(given: string | undefined, options: CommonOptions & { secrets?: boolean }): Promise<void> {
  exitOnSignal();
  const settings = await settingsFor(options);
  const place = resolve(given ?? ".");
  const time = new Date(settings.clock.now()).toISOString().replace(/:|\.\d+/g, "");
  const isFolder = given?.endsWith("/") || existsSync(`${place}/.`);
  const made = await backUp(settings, isFolder ? join(place, `bellhop-${time}.tgz`) : place, options.secrets ?? false);
  if (options.json) return console.log(JSON.stringify(made));
  console.log(made.file);
  const secrets = made.secrets
    ? "It holds your tokens and keys."
    : "Tokens and keys are left out; --secrets adds them.";
  const notes = made.notes.map((note) => runnable(options, oneLine(note)));
  console.error(
    [`${made.files} files, ${Math.max(0.1, made.bytes / 1e6).toFixed(1)} MB. ${secrets}`, ...notes].join("\n"),
  );
}

export async function restore(file: string, options: CommonOptions & { force?: boolean }): Promise<void> {
  exitOnSignal();
  const home = findHome(options.home);
  const agree = async (replaced: string[]) => {
    if (options.force) return;
    const question = `This would replace ${replaced.join(", ")} in ${home.root}.`;
    if (!process.stdin.isTTY) throw new Refusal(`${question} Nothing was changed. To agree, add --force.`);
    await confirm(`${question} Go on?`);
  };
  const { manifest, kept } = await restoreBackup(resolve(file), { home, env: process.env, agree });
  // The backup may hold what skills were given, which the command line looks for only behind this marker.
  markChanged(home);
  console.log(`Restored ${home.root} as it was at ${manifest.createdAt}.`);
  for (const note of manifest.notes) console.log(runnable(options, oneLine(note)));
  if (kept) console.log(`What it replaced is kept in ${kept}.`);
  if (!manifest.secrets)
    console.log(
      runnable(
        options,
        `The backup holds no tokens. "bellhop setup" asks for them, and "bellhop doctor" says what else ${home.envFile} lacks.`,
      ),
    );
}

export async function migrate(options: CommonOptions & { to: string }): Promise<void> {
  exitOnSignal();
  const settings = await settingsFor(options);
  const counts = await moveToPostgres(settings, options.to);
  const tables = Object.entries(counts).map(([table, rows]) => ({ table, rows }));
  printListing(tables, options, { columns: (row) => row, empty: "" });
  console.error(
    "Every count is the same on both sides, and the SQLite file is as it was. Before the next start, put the " +
      `address in ${settings.home.envFile} as DATABASE_URL, and add this line to config.yml:\n\ndatabase: \${DATABASE_URL}`,
  );
}
