import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { personIdOf } from "../../access/people.ts";
import { type Scope, scopeOf } from "../../core/caller.ts";
import type { OutgoingFile } from "../../core/channel.ts";
import { type Holdings, inChats } from "../../core/erasure.ts";
import type { Settings } from "../../core/settings.ts";
import { DAY, HOUR } from "../../lib/clock.ts";
import { rethrowDefect } from "../../lib/errors.ts";
import { shortHash } from "../../lib/hash.ts";
import { diskOf, MEGABYTE } from "../../lib/processes/disk.ts";
import { refusal } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { chatsAwaitingFile } from "../../store/reports.ts";

type OutgoingDeps = Settings & Services<"store">;

// A turn that waits out an outage holds its files before the outbox knows of them.
const RETENTION_MS = 7 * DAY;
export const RETENTION_WHEN_SHORT_MS = HOUR;

const folderOf = ({ home }: Settings) => join(home.data, "outgoing");

// One copy is made at a time, so that a turn's parallel calls are not all promised the same room.
let lastCopy: Promise<unknown> = Promise.resolve();

/** The outbox reads a file when it sends it, so it gets a copy that no command can change. */
export function holdForSending(
  deps: OutgoingDeps,
  scope: Scope,
  name: string,
  bytes: Uint8Array,
): Promise<OutgoingFile> {
  const copy = lastCopy.then(async () => {
    await mkdir(folderOf(deps), { recursive: true, mode: 0o700 });
    await makeRoom(deps, shortHash(scope), bytes.length);
    const path = join(folderOf(deps), `${deps.clock.now()}-${randomUUID()}.${shortHash(scope)}`);
    await writeFile(path, bytes, { flush: true });
    return { path, name };
  });
  lastCopy = Promise.allSettled([copy]);
  return copy;
}

/** A scope's copies may take as much as its files, and none of the disk's reserve. */
async function makeRoom(deps: OutgoingDeps, tag: string, bytes: number): Promise<void> {
  const folder = folderOf(deps);
  const megabytes = deps.config.skills.limits.files_mb;
  async function lack() {
    if (diskOf(folder).spareBytes < bytes) return refusal("quota.diskFull");
    let total = bytes;
    for (const name of await readdir(folder))
      if (name.endsWith(`.${tag}`)) total += (await stat(join(folder, name)).catch(rethrowDefect))?.size ?? 0;
    return total > megabytes * MEGABYTE ? refusal("quota.sentTooMuch", { megabytes }) : undefined;
  }
  if (!(await lack())) return;
  await pruneOutgoing(deps, deps.clock.now(), RETENTION_WHEN_SHORT_MS);
  const stillLacking = await lack();
  if (stillLacking) throw stillLacking;
}

/** The paths of a person's or group's copies. */
export async function copiesHeldFor(deps: OutgoingDeps, holdings: Holdings): Promise<string[]> {
  const folder = folderOf(deps);
  // An account had a scope of its own before it was linked.
  const tags = [holdings.scope, ...holdings.accounts.map((account) => scopeOf(personIdOf(account)))].map(shortHash);
  const paths: string[] = [];
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    const [, tag] = name.split(".");
    // Release 0.1.0 did not say whose a copy is. Such a copy is included unless it waits to be sent to someone else.
    const waitingIn = tag ? [] : await chatsAwaitingFile(deps.store.db, name, ["waiting", "failed"]);
    if (tag ? tags.includes(tag) : waitingIn.every((chat) => inChats(holdings, chat))) paths.push(join(folder, name));
  }
  return paths;
}

/** Deletes old copies, except those that still wait to be sent or could be retried. */
export async function pruneOutgoing(deps: OutgoingDeps, now: number, retentionMs = RETENTION_MS): Promise<void> {
  const folder = folderOf(deps);
  for (const name of existsSync(folder) ? await readdir(folder) : []) {
    if (Number.parseInt(name) > now - retentionMs) continue;
    if ((await chatsAwaitingFile(deps.store.db, name, ["waiting", "failed"])).length === 0)
      await rm(join(folder, name), { force: true });
  }
}
