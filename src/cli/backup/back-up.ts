import * as fs from "node:fs";
import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import { connectionsOf } from "../../access/connections.ts";
import { openSqliteIn } from "../../app/database.ts";
import { OWNER } from "../../core/caller.ts";
import type { Connection } from "../../core/connector.ts";
import type { Home } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import { maskLogins, SkillRegistry } from "../../features/skills/index.ts";
import { fileMember, type Member, NoRoom, partialOf, writeArchive } from "../../lib/archive/write.ts";
import { savedVariables } from "../../lib/config/environment.ts";
import { messageOf, Refusal, rethrowDefect } from "../../lib/errors.ts";
import { diskOf } from "../../lib/processes/disk.ts";
import type { Secrets } from "../../lib/secrets.ts";
import { readTextFile } from "../../lib/text-file.ts";
import { noteUnfinished } from "../../store/scratch.ts";
import { databaseFile } from "../../store/sqlite/open.ts";
import { connect, snapshotPostgres, snapshotSqlite, withScratchHome, withStore } from "../database/snapshot.ts";
import { Collector } from "./collector.ts";
import { dropSecrets } from "./database.ts";
import { DATABASE, HOME_ENTRIES, MANIFEST, type Manifest, SECRET_ENTRIES } from "./layout.ts";

// Shorter values from the environment are rarely keys, and taking them for secrets would leave people's files out.
const MIN_INHERITED_LENGTH = 16;

/** Writes the home to a new archive. A gateway may be running. `notes` says what was left out or masked. */
export async function backUp(settings: Settings, file: string, withSecrets: boolean) {
  const { home, config, clock } = settings;
  if (fs.existsSync(file)) throw new Refusal(`${file} exists already. Choose another name.`);
  if (![home.configFile, home.envFile, databaseFile(home)].some((path) => fs.existsSync(path)))
    throw new Refusal(`${home.root} holds nothing to back up. Name the right home with --home.`);
  requireRoomForSnapshot(home);
  return withScratchHome(home, async (copy) => {
    // The database goes first: a turn that is resumed from it finds its facts saved already, and never misses one.
    if (config.database) await withStore(connect(config.database, settings), (store) => snapshotPostgres(store, copy));
    else if (fs.existsSync(databaseFile(home))) await snapshotSqlite(home, copy);
    const secrets = withSecrets ? undefined : allSecrets(settings);
    const collector = new Collector(secrets);
    const { contents } = collector;
    const tables = await withStore(openSqliteIn(copy), async (store) => {
      const connections = await connectionsOf(settings, store.db);
      if (secrets) await learnLogins(settings, connections);
      if (connections.some(({ locked }) => locked))
        contents.notes.push('data/secrets.key does not open some connections\' secrets. Run "bellhop doctor".');
      return secrets ? dropSecrets(store, { home, secrets }) : [];
    });
    if (tables.length > 0)
      contents.notes.push(`The database holds a secret in ${tables.join(", ")}, which is masked in the backup.`);

    async function* members(): AsyncGenerator<Member> {
      yield* collector.add(databaseFile(copy), DATABASE);
      for (const entry of [...HOME_ENTRIES, ...(withSecrets ? SECRET_ENTRIES : [])])
        yield* collector.add(join(home.root, entry), entry);
      const mtime = new Date(clock.now());
      const about = { version: manifest.version, createdAt: mtime.toISOString(), secrets: withSecrets };
      const format = contents.packed.length > 0 ? 2 : 1;
      const json = Buffer.from(JSON.stringify({ format, ...about, ...contents } satisfies Manifest));
      yield { ...fileMember(MANIFEST, { mode: 0o600, mtime, size: json.length }), content: [json] };
    }
    noteUnfinished(copy, partialOf(file));
    await writeArchive(file, members()).catch((error: unknown) => {
      rethrowDefect(error);
      const remedy =
        error instanceof NoRoom
          ? "Free some, or choose a folder on another disk."
          : "Choose a folder that is writable and has room, and check that the home can be read.";
      throw new Refusal(`${file} cannot be written (${messageOf(error)}). ${remedy}`);
    });
    const files = Object.keys(contents.files).length + contents.packed.filter((each) => "sameAs" in each).length;
    return { file, bytes: fs.statSync(file).size, files, secrets: withSecrets, notes: contents.notes };
  });
}

/** The copy is short-lived, so it may take half of the disk's reserve: a nearly full disk can still be backed up. */
function requireRoomForSnapshot(home: Home): void {
  const bytes = fs.statSync(databaseFile(home), { throwIfNoEntry: false })?.size ?? 0;
  const { spareBytes, freeBytes } = diskOf(home.data);
  if (bytes > Math.max(spareBytes, freeBytes / 2))
    throw new Refusal(
      `A copy of the database needs ${Math.ceil(bytes / 1e6)} MB in ${home.data}. Free some space first.`,
    );
}

/** A skill may have left a token from a login in a file. */
async function learnLogins(settings: Settings, connections: Connection[]): Promise<void> {
  const owners = connections.filter(({ person }) => person === OWNER);
  if (owners.length === 0 && Object.keys(settings.config.skills.access).length === 0) return;
  const { entries } = await new SkillRegistry(settings, { connections: async () => owners }).current();
  await maskLogins(settings, entries.values());
}

function allSecrets({ secrets, env, home }: Settings): Secrets {
  for (const [name, value] of savedVariables(home, env)) secrets.addVariable(name, value);
  for (const [name, value = ""] of Object.entries(env))
    if (value.length >= MIN_INHERITED_LENGTH) secrets.addVariable(name, value);
  secrets.add(readTextFile(join(home.data, "web-token"))?.trim());
  return secrets;
}
