import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import type { Home } from "../core/home.ts";
import type { Db, SqlDialect } from "../core/store.ts";
import { DAY } from "../lib/clock.ts";
import { addValue, deleteValue, readValues } from "./key-values.ts";

/** The kind of key-value that holds, for a copy, when something in it was first erased. */
const OUTDATED_COPY = "outdated copy";
const KEEP_OUTDATED_MS = 30 * DAY;

/** The copies of the database that were made before migrations: files in `data/`, and schemas on PostgreSQL. */
export async function rollbackCopies(home: Home, db: Db, dialect: SqlDialect) {
  const files = (await readdir(home.data)).filter((name) => /^before-migration-\d+\.db$/.test(name));
  if (dialect === "sqlite") return { files, schemas: [] };
  const { rows } = await sql<{ name: string }>`select nspname as name from pg_namespace
    where nspname ~ '^before_migration_[0-9]+$' and pg_has_role(nspowner, 'usage')`.execute(db);
  return { files, schemas: rows.map(({ name }) => name) };
}

/** They still hold what has just been erased. They are the way back from an upgrade, so they do not go at once. */
export async function markCopiesOutdated(home: Home, db: Db, dialect: SqlDialect, now: number): Promise<void> {
  const { files, schemas } = await rollbackCopies(home, db, dialect);
  for (const name of [...files, ...schemas]) await addValue(db, OUTDATED_COPY, name, String(now));
}

export async function removeOutdatedCopies(home: Home, db: Db, dialect: SqlDialect, now: number): Promise<void> {
  const { files, schemas } = await rollbackCopies(home, db, dialect);
  for (const [name, since] of await readValues(db, OUTDATED_COPY)) {
    if (now - Number(since) < KEEP_OUTDATED_MS) continue;
    if (schemas.includes(name)) await sql`drop schema if exists ${sql.id(name)} cascade`.execute(db);
    if (files.includes(name))
      for (const suffix of ["", "-wal", "-shm"]) await rm(join(home.data, name + suffix), { force: true });
    await deleteValue(db, OUTDATED_COPY, name);
  }
}
