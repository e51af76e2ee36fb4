import { sql } from "kysely";
import type { Feature } from "../../core/feature.ts";
import type { Tx } from "../../core/store.ts";
import { DAY, MINUTE } from "../../lib/clock.ts";
import { logRetriedFailure } from "../../store/errors.ts";
import { deleteValue, readValue, writeValue } from "../../store/key-values.ts";
import { lastReceivedAt } from "../../store/reports.ts";
import type { Services } from "../deps.ts";

type LeftoversDeps = Services<"home" | "clock" | "log" | "store">;

const VACUUM_DUE = ["vacuum", "owed since"] as const;
/** A database that holds this much is rewritten in some tens of milliseconds. */
const MAX_PROMPT_VACUUM_BYTES = 4_000_000;

/**
 * Clears what an erasure leaves outside every feature's data: a killed backup's scratch folder, the copies made
 * before migrations, and fragments in SQLite's log and pages.
 * Rewriting a large file holds up everyone, so that waits for a quiet minute.
 */
export function leftoversFeature(deps: LeftoversDeps): Feature {
  const { store, clock, home } = deps;
  const copies = () => import("../../store/rollback-copies.ts");
  async function sweep({ db }: Tx): Promise<void> {
    await (await import("../../store/scratch.ts")).removeAbandonedScratch(home);
    await (await copies()).markCopiesOutdated(home, db, store.dialect, clock.now());
  }
  const expire = async (now: number) => (await copies()).removeOutdatedCopies(home, store.db, store.dialect, now);
  if (store.dialect !== "sqlite") return { dataErased: sweep, cleanUp: expire };
  let running: Promise<void> | undefined;
  let checkAt = clock.now() + MINUTE;

  async function scrub(): Promise<void> {
    const since = await readValue(store.db, ...VACUUM_DUE);
    if (!since) return;
    checkAt = clock.now() + MINUTE;
    const isQuiet = (await lastReceivedAt(store.db)) <= clock.now() - MINUTE;
    if ((await isSmall()) || isQuiet || Number(since) < clock.now() - DAY) {
      await sql`vacuum`.execute(store.db);
      await deleteValue(store.db, ...VACUUM_DUE);
    }
    await sql`pragma wal_checkpoint(truncate)`.execute(store.db);
  }

  async function isSmall(): Promise<boolean> {
    const { rows } = await sql<{ bytes: number }>`select (page_count - freelist_count) * page_size as bytes
      from pragma_page_count, pragma_freelist_count, pragma_page_size`.execute(store.db);
    return (rows[0]?.bytes ?? 0) <= MAX_PROMPT_VACUUM_BYTES;
  }

  function start(): Promise<void> {
    checkAt = Number.POSITIVE_INFINITY;
    return (running = scrub().catch((error: unknown) => logRetriedFailure(deps, error, "clearing free space")));
  }

  return {
    async dataErased(tx) {
      await sweep(tx);
      await writeValue(tx.db, ...VACUUM_DUE, String(clock.now()));
      tx.afterCommit(() => void start());
    },
    tick: async (now) => (now >= checkAt ? start() : undefined),
    // A command beside the gateway may have left a vacuum due.
    cleanUp: (now) => start().then(() => expire(now)),
    stop: async () => running,
  };
}
