import { type RawBuilder, sql } from "kysely";
import { connectionsOf } from "../../access/connections.ts";
import type { KeyDeps } from "../../access/encryption.ts";
import type { Store } from "../../core/store.ts";
import { Analyser, Archive } from "../../features/memory/index.ts";
import type { Secrets } from "../../lib/secrets.ts";
import { sharedTables } from "../database/copy-database.ts";

// The tables and columns whose text may quote an invitation or link code.
const HOLD_CODES = [
  ["web_messages", "text"],
  ["outbox", "payload"],
];

/** Takes open codes and secrets out of a SQLite copy, and nothing else. Resolves to the tables that held a secret. */
export async function dropSecrets(store: Store, deps: KeyDeps): Promise<string[]> {
  const { db } = store;
  const { secrets } = deps;
  await dropCodes(store);
  // Reading them adds their secrets to those that the rest of the backup is searched for.
  const connected = (await connectionsOf(deps, db)).some((each) => each.locked || Object.keys(each.secrets).length > 0);
  await db.updateTable("connections").set({ secrets: "{}" }).execute();
  await db.deleteFrom("connection_drafts").execute();
  const held = [...(connected ? ["connections"] : []), ...((await maskPassages(store, secrets)) ? ["passages"] : [])];
  for (const name of await sharedTables(db)) if (await maskTable(store, name, secrets)) held.push(name);
  // Pages keep old copies of their rows. After a split, even secure_delete leaves them.
  await sql`vacuum`.execute(db);
  return [...new Set(held)];
}

/** Whoever reads an open code can join with it. */
async function dropCodes({ db }: Store): Promise<void> {
  const codes = await db.deleteFrom("codes").returning(["code", "kind"]).execute();
  for (const { code } of codes.filter(({ kind }) => kind !== "pairing")) {
    for (const [table, column] of HOLD_CODES.map((names) => names.map((name) => sql.id(name))))
      await sql`update ${table} set ${column} = replace(${column}, ${code}, '[secret]')
        where instr(${column}, ${code})`.execute(db);
  }
}

function mayHoldSecret(column: RawBuilder<unknown>, secrets: Secrets) {
  return sql<boolean>`typeof(${column}) = 'text' and exists (
    select 1 from json_each(${JSON.stringify(secrets.spellings)}) as spelling where instr(${column}, spelling.value))`;
}

/** The search index holds their words too. */
async function maskPassages({ db }: Store, secrets: Secrets): Promise<boolean> {
  const found = await db.selectFrom("passages").selectAll().where(mayHoldSecret(sql`passages.text`, secrets)).execute();
  const holding = found.filter(({ text }) => secrets.mask(text) !== text);
  const archive = new Archive("sqlite", new Analyser());
  await archive.remove(db, holding);
  for (const passage of holding) {
    const masked = { ...passage, text: secrets.mask(passage.text) };
    await db.insertInto("passages").values(masked).execute();
    await archive.index(db, [masked]);
  }
  return holding.length > 0;
}

/** What was said before a value became a secret is stored as it was said. */
async function maskTable({ db }: Store, name: string, secrets: Secrets): Promise<boolean> {
  const table = sql.id(name);
  const { rows: columns } = await sql<{ name: string }>`select name from pragma_table_info(${name})`.execute(db);
  let held = false;
  for (const column of columns.map((each) => sql.id(each.name))) {
    const { rows } = await sql<{ id: number; text: string }>`
      select rowid as id, ${column} as text from ${table} where ${mayHoldSecret(sql`${table}.${column}`, secrets)}`.execute(
      db,
    );
    for (const { id, text } of rows) {
      const masked = secrets.mask(text);
      if (masked === text) continue;
      await sql`update ${table} set ${column} = ${masked} where rowid = ${id}`.execute(db);
      held = true;
    }
  }
  return held;
}
