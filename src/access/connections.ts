import type { ChatKey } from "../core/address.ts";
import type { Connection } from "../core/connector.ts";
import type { Db } from "../core/store.ts";
import { shortHash } from "../lib/hash.ts";
import { prepared } from "../store/prepared.ts";
import type { KeyDeps as Deps } from "./encryption.ts";

const EMPTY = "{}";
const encryption = () => import("./encryption.ts");

const isEncrypted = (stored: string) => stored.startsWith('{"aes-256-gcm":');

/** Whether it was stored before such values were encrypted. */
export const isPlain = (stored: string) => stored !== EMPTY && !isEncrypted(stored);

/** For the database. It can be read back only with the key file, and for the same `place`. */
export async function encrypted(deps: Deps, place: string, value: object): Promise<string> {
  const json = JSON.stringify(value);
  return json === EMPTY ? json : (await encryption()).encrypt(deps, place, json);
}

/** `undefined` if the key file does not open it. */
export async function decrypted<Value>(deps: Deps, place: string, stored: string): Promise<Value | undefined> {
  const json = isEncrypted(stored) ? (await encryption()).decrypter(deps)(place, stored) : stored;
  return json === undefined ? undefined : JSON.parse(json);
}

/** A form that is being filled in. A skipped field has an empty answer. */
export interface Draft {
  chat: ChatKey;
  person: string;
  kind: string;
  answers: Record<string, string>;
  askedAt: number;
}

const selectDraft = prepared((db, { chat }: { chat: ChatKey }) =>
  db.selectFrom("connection_drafts").selectAll().where("chat", "=", chat),
);

const selectAny = prepared((db, { person, kind }: { person: string; kind: string }) =>
  db.selectFrom("connections").select("id").where("person", "=", person).where("kind", "=", kind).limit(1),
);

export async function hasConnection(db: Db, person: string, kind: string): Promise<boolean> {
  return (await selectAny(db, { person, kind })).rows.length > 0;
}

/** Whether any secret still lies in the database in plain text. */
export async function holdsPlainSecrets(db: Db): Promise<boolean> {
  const drafts = db.selectFrom("connection_drafts").select("answers as secrets");
  const rows = await db.selectFrom("connections").select("secrets").unionAll(drafts).execute();
  return rows.some(({ secrets }) => isPlain(secrets));
}

/**
 * Reading a connection makes its secrets known to the mask. It has none after a restore without secrets, and while it
 * is `locked`.
 */
export async function connectionsOf(
  deps: Deps,
  db: Db,
  which: { person?: string; kind?: string; id?: string } = {},
): Promise<Connection[]> {
  const rows = await db
    .selectFrom("connections")
    .selectAll()
    .where((row) => row.and(which))
    .orderBy("label")
    .execute();
  const decrypt = rows.some(({ secrets }) => isEncrypted(secrets)) ? (await encryption()).decrypter(deps) : undefined;
  return rows.map((row) => {
    const json = isEncrypted(row.secrets) ? decrypt?.(row.id, row.secrets) : row.secrets;
    const connection: Connection = { ...row, settings: JSON.parse(row.settings), secrets: JSON.parse(json ?? EMPTY) };
    for (const value of Object.values(connection.secrets)) deps.secrets.add(value);
    return json === undefined ? { ...connection, locked: true } : connection;
  });
}

/** Adds it, or replaces the person's connection of that kind and label. */
export async function saveConnection(deps: Deps, db: Db, given: Omit<Connection, "id">): Promise<Connection> {
  const { person, kind, label } = given;
  const same = await db
    .selectFrom("connections")
    .select("id")
    .where((row) => row.and({ person, kind, label }))
    .executeTakeFirst();
  const id = same?.id ?? shortHash(JSON.stringify([person, kind, label])).slice(0, 12);
  for (const value of Object.values(given.secrets)) deps.secrets.add(value);
  const values = { settings: JSON.stringify(given.settings), secrets: await encrypted(deps, id, given.secrets) };
  await db
    .insertInto("connections")
    .values({ id, person, kind, label, ...values })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(values))
    .execute();
  return { ...given, id };
}

export async function deleteConnection(db: Db, id: string): Promise<void> {
  await db.deleteFrom("connections").where("id", "=", id).execute();
}

export async function handOverConnections(db: Db, from: string, into: string): Promise<void> {
  await db.updateTable("connections").set({ person: into }).where("person", "=", from).execute();
}

export async function draftIn(deps: Deps, db: Db, chat: ChatKey): Promise<Draft | undefined> {
  const [row] = (await selectDraft(db, { chat })).rows;
  return row && { ...row, answers: (await decrypted(deps, chat, row.answers)) ?? {}, askedAt: row.asked_at };
}

export async function saveDraft(deps: Deps, db: Db, { chat, person, kind, answers, askedAt }: Draft): Promise<void> {
  const row = { person, kind, answers: await encrypted(deps, chat, answers), asked_at: askedAt };
  await db
    .insertInto("connection_drafts")
    .values({ chat, ...row })
    .onConflict((conflict) => conflict.column("chat").doUpdateSet(row))
    .execute();
}

export async function dropDrafts(
  db: Db,
  which: { chat: ChatKey } | { person: string } | { before: number },
): Promise<void> {
  const drafts = db.deleteFrom("connection_drafts");
  await ("before" in which
    ? drafts.where("asked_at", "<", which.before)
    : drafts.where((row) => row.and(which))
  ).execute();
}
