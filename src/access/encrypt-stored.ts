import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { findHome } from "../core/home.ts";
import type { Db } from "../core/store.ts";
import { messageOf, rethrowDefect } from "../lib/errors.ts";
import { rollbackCopies } from "../store/rollback-copies.ts";
import { openFile } from "../store/sqlite/addon.ts";
import { databaseFile } from "../store/sqlite/open.ts";
import { SqliteStore } from "../store/sqlite/store.ts";
import { isPlain } from "./connections.ts";
import type { Services } from "./deps.ts";
import { encrypt, type KeyDeps } from "./encryption.ts";

const TABLES = ["connections", "connection_drafts"];

/**
 * Encrypts what was stored in plain text, in the database and in the copies of it that the home holds, and has the
 * space rewritten where it lay. The database comes last, so that after a crash the next start does it all again.
 */
export async function encryptStored(deps: Services<"home" | "secrets" | "store" | "log">): Promise<void> {
  const { home, store } = deps;
  const { files, schemas } = await rollbackCopies(home, store.db, store.dialect);
  const replaced = readdirSync(home.data).filter((name) => name.startsWith("before-restore-"));
  const copies = [
    ...files.map((name) => join(home.data, name)),
    ...replaced.map((name) => databaseFile(findHome(join(home.data, name)))),
    ...(store.dialect === "postgres" ? [databaseFile(home)] : []),
  ];
  for (const path of copies.filter(existsSync)) {
    await encryptFile(deps, path).catch((error: unknown) => {
      rethrowDefect(error);
      deps.log.warn(`[connections] ${path} may hold passwords in plain text (${messageOf(error)}). Delete it.`);
    });
  }
  for (const schema of schemas) {
    const { rows } =
      await sql`select 1 from pg_tables where schemaname = ${schema} and tablename = 'connections'`.execute(store.db);
    if (rows.length === 0) continue;
    await encryptRows(deps, store.db.withSchema(schema));
    for (const table of TABLES) await sql`vacuum full ${sql.id(schema, table)}`.execute(store.db);
  }
  await encryptRows(deps, store.db);
  if (store.dialect === "sqlite") await rewrite(store.db);
  else for (const table of TABLES) await sql`vacuum full ${sql.id(table)}`.execute(store.db);
}

/** Without migrating it: it is a copy of an earlier schema. */
async function encryptFile(deps: KeyDeps, path: string): Promise<void> {
  const copy = new SqliteStore(await openFile(path, { timeout: 10_000 }));
  try {
    const { rows } = await sql`select 1 from sqlite_schema where name = 'connections'`.execute(copy.db);
    if (rows.length === 0) return;
    await encryptRows(deps, copy.db);
    await rewrite(copy.db);
  } finally {
    await copy.close();
  }
}

async function rewrite(sqlite: Db): Promise<void> {
  await sql`vacuum`.execute(sqlite);
  await sql`pragma wal_checkpoint(truncate)`.execute(sqlite);
}

/** A row that another process has changed meanwhile is left as it is. */
async function encryptRows(deps: KeyDeps, db: Db): Promise<void> {
  for (const { chat, answers } of await db.selectFrom("connection_drafts").selectAll().execute()) {
    if (!isPlain(answers)) continue;
    const update = db.updateTable("connection_drafts").set({ answers: encrypt(deps, chat, answers) });
    await update.where((row) => row.and({ chat, answers })).execute();
  }
  for (const { id, secrets } of await db.selectFrom("connections").selectAll().execute()) {
    if (!isPlain(secrets)) continue;
    const update = db.updateTable("connections").set({ secrets: encrypt(deps, id, secrets) });
    await update.where((row) => row.and({ id, secrets })).execute();
  }
}
