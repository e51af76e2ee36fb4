import { join } from "node:path";
import { addressOf, splitAccount } from "../core/address.ts";
import { OWNER, scopeOf } from "../core/caller.ts";
import type { Db, Tx } from "../core/store.ts";
import { moveFiles } from "../lib/move-files.ts";
import { refusal, type Text, t } from "../locales/text.ts";
import { type Code, issueCode, takeCode } from "./codes.ts";
import type { Services } from "./deps.ts";
import { CLAIMED, type Person, personIdOf } from "./people.ts";
import { preferencesOf } from "./preferences.ts";

type MembershipDeps = Services<"home" | "config" | "clock" | "outbox" | "people" | "features">;

const MAX_NAME_LENGTH = 80;

type Deps = Services<"people" | "outbox" | "clock">;

export async function admitMember(
  deps: Deps,
  tx: Tx,
  who: { account: string; name: string; chat: string; app_language?: string | null },
): Promise<void> {
  const { account, name, chat, app_language } = who;
  const row = { chat, seen_at: deps.clock.now() };
  const { person } = await tx.db
    .insertInto("accounts")
    .values({ account, person: personIdOf(account), ...row })
    .onConflict((conflict) => conflict.column("account").doUpdateSet(row))
    .returning("person")
    .executeTakeFirstOrThrow();
  await deps.people.setStanding(tx.db, { id: person === OWNER ? personIdOf(account) : person, name }, "member");
  if (app_language) await tx.db.updateTable("people").set({ app_language }).where("id", "=", person).execute();
  // Someone who was erased has only their id for a name.
  await tx.db.updateTable("people").set({ name }).where("id", "=", person).where("name", "=", person).execute();
  await dropPairingRequest(tx.db, account);
}

/** Left over, it would list them as waiting, and its Approve button would bring them back after a removal. */
function dropPairingRequest(db: Db, account: string) {
  return db.deleteFrom("codes").where("kind", "=", "pairing").where("subject", "=", account).execute();
}

/** Lets in whoever asked with this pairing code, and tells them. */
export async function approvePairing(deps: Deps, tx: Tx, code: string): Promise<{ account: string; name: string }> {
  const asked = await takeCode(tx.db, deps.clock.now(), code, "pairing");
  if (!asked) throw refusal("pairing.nobodyWaits");
  const address = addressOf(asked.chat);
  await admitMember(deps, tx, { ...asked, account: asked.subject, chat: address.chat });
  await deps.outbox.post(tx, address, { text: t("pairing.welcome") });
  return { account: asked.subject, name: asked.name };
}

/** They are told nothing, and cannot ask again for a day. An invitation still lets them in. */
export async function declinePairing(
  { clock }: Deps,
  { db }: Tx,
  code: string,
): Promise<{ account: string; name: string }> {
  const asked = await takeCode(db, clock.now(), code, "pairing");
  if (!asked) throw refusal("pairing.nobodyWaits");
  await issueCode(db, clock.now(), { kind: "declined", subject: asked.subject });
  return { account: asked.subject, name: asked.name };
}

export async function findOne(
  { people }: Services<"people">,
  db: Db,
  who: string,
  among: { removed?: boolean; guests?: boolean } = {},
): Promise<Person> {
  const [person, ...others] = await people.find(db, who, among);
  if (!person) throw refusal("people.unknown", { who });
  const last = others.pop()?.id;
  if (last) throw refusal("people.ambiguous", { who, ids: [person, ...others].map(({ id }) => id).join(", "), last });
  return person;
}

export async function renamePerson(deps: Services<"people">, tx: Tx, who: string, name: string): Promise<Person> {
  if (!name.trim() || name.length > MAX_NAME_LENGTH) throw refusal("people.badName", { max: MAX_NAME_LENGTH });
  const person = await findOne(deps, tx.db, who);
  await deps.people.rename(tx.db, person.id, name.trim());
  return { ...person, name: name.trim() };
}

/** Ends their access and their work everywhere. Their memory and files stay, for the day that they are invited back. */
export async function removePerson(deps: Services<"people" | "features">, tx: Tx, who: string): Promise<Person> {
  const person = await findOne(deps, tx.db, who, { guests: true });
  if (person.id === OWNER) throw refusal("people.ownerStays");
  await endAccess(deps, tx, person);
  return person;
}

/** Makes someone who was removed a member again. */
export async function restorePerson(deps: Services<"people">, tx: Tx, who: string): Promise<Person> {
  const person = await findOne(deps, tx.db, who, { removed: true });
  if (person.role !== "removed") return person;
  await deps.people.setStanding(tx.db, person, "member");
  return { ...person, role: "member" };
}

export async function endAccess(deps: Services<"people" | "features">, tx: Tx, person: Person): Promise<void> {
  await deps.people.setStanding(tx.db, person, "removed");
  await tx.db.deleteFrom("codes").where("subject", "=", person.id).execute();
  await deps.features.each((feature) => feature.personRemoved?.(tx, person.id));
}

/** Why this account cannot be linked with the code. A second account on one platform would be a way round the owner. */
export async function linkObstacle({ people }: Deps, db: Db, code: Code, account: string): Promise<Text | undefined> {
  const channel = splitAccount(account).channel;
  if (addressOf(code.chat).channel === channel) return t("link.samePlatform");
  const [person] = await people.find(db, code.subject);
  if (person?.id !== code.subject || (await people.isRemoved(db, account))) return t("pairing.codeFailed");
  if (person.id !== OWNER && person.accounts.some((each) => splitAccount(each).channel === channel))
    return t("link.hasAccount");
  return undefined;
}

/** Tells the chat in which the code was made, since whoever holds a code can use it. */
export async function linkAccount(
  deps: MembershipDeps,
  tx: Tx,
  code: Code,
  { account, from }: Record<"account" | "from", string>,
) {
  await joinAccount(deps, tx, { account, from, into: code.subject });
  await deps.outbox.post(tx, addressOf(code.chat), { text: t("link.linkedToYours", { account }) });
  return t("link.linked", { name: code.name });
}

/** Makes an account, and all that its person had, part of another person. */
export async function joinAccount(
  deps: MembershipDeps,
  tx: Tx,
  { account, from, into }: { account: string; from: string; into: string },
) {
  const joined = { person: into, vouched_by: into === OWNER ? (deps.config.owner[0] ?? CLAIMED) : null };
  await tx.db
    .insertInto("accounts")
    .values({ account, ...joined, seen_at: deps.clock.now() })
    .onConflict((conflict) => conflict.column("account").doUpdateSet(joined))
    .execute();
  await dropPairingRequest(tx.db, account);
  if (from === into) return;
  await tx.db.deleteFrom("codes").where("subject", "=", from).execute();
  await tx.db.updateTable("accounts").set(joined).where("person", "=", from).execute();
  const brought = await preferencesOf(tx.db, from);
  const kept: Record<string, unknown> = (await preferencesOf(tx.db, into)) ?? {};
  const old = await tx.db.deleteFrom("people").where("id", "=", from).returningAll().executeTakeFirst();
  // Where both have a setting, that of the person who is joined stands.
  const missing = Object.entries(brought ?? {}).filter(
    ([key, value]) => value !== null && (kept[key] ?? null) === null,
  );
  if (old && missing.length > 0)
    await deps.people.setPreferences(tx.db, { id: into, name: old.name }, Object.fromEntries(missing));
  await deps.features.each((feature) => feature.peopleMerged?.(tx, from, into));
  moveFiles(join(deps.home.files, scopeOf(from)), join(deps.home.files, scopeOf(into)), from);
}
