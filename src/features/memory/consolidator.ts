import type { Selectable } from "kysely";
import type { Db, Tx } from "../../core/store.ts";
import { backoff, HOUR, MINUTE, withTimeout } from "../../lib/clock.ts";
import { isDefect, messageOf, Refusal } from "../../lib/errors.ts";
import { reasonOf, type Text, t } from "../../locales/text.ts";
import { endpointOf, isClaude, isLocal } from "../../model/endpoint.ts";
import { ModelFailure } from "../../model/model.ts";
import { KEPT_TURNS, offerSummary } from "../../sessions/compaction.ts";
import { conversationIds } from "../../sessions/conversations.ts";
import { logRetriedFailure } from "../../store/errors.ts";
import { type Digest, digest, MAX_MESSAGE_LENGTH } from "./digest.ts";
import { refreshPrompts } from "./facts.ts";
import type { Memory } from "./memory.ts";
import type { MemoryTables } from "./tables.ts";
import type { PendingTurn } from "./turns.ts";

const SWEEP_INTERVAL_MS = MINUTE;
const TIMEOUT_MS = 3 * MINUTE;
const LOCAL_TIMEOUT_MS = 15 * MINUTE;
const MAX_CONCURRENT = 4;
/** One request holds this much, so that it cannot overflow however long the conversation is. */
const BATCH_CHARACTERS = 160_000;
const MIN_BATCH_CHARACTERS = 500;
const BATCH_TURNS = 400;
/** An ended conversation in which less than this was said is not worth a call. */
const MIN_SAID_LENGTH = 20;

type Claim = Selectable<MemoryTables["consolidations"]>;

/**
 * Summarises old turns in the background. A turn stays pending until the transaction that stores its summary, so a
 * failure or a crash loses nothing.
 */
export class Consolidator {
  readonly #memory: Memory;
  readonly #stopping = new AbortController();
  readonly #running = new Set<Promise<void>>();
  #sweepAt = 0;
  #checkRequested = false;

  constructor(memory: Memory) {
    this.#memory = memory;
  }

  /** Has the next tick look for work. */
  requestCheck(): void {
    this.#checkRequested = true;
  }

  async tick(now: number): Promise<void> {
    const sweep = now >= this.#sweepAt;
    if (!sweep && !this.#checkRequested) return;
    this.#checkRequested = false;
    await this.#memory.turns.catchUp();
    if (sweep) {
      this.#sweepAt = now + SWEEP_INTERVAL_MS;
      await this.#markEnded();
    }
    await this.#startDue();
  }

  /** Starts what is due now, without waiting for a tick. */
  startDueNow(): void {
    this.#inBackground(this.#startDue());
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  #inBackground(work: Promise<void>): void {
    const running = work
      .catch((error: unknown) => logRetriedFailure(this.#memory.deps, error, "consolidating memory"))
      .finally(() => this.#running.delete(running));
    this.#running.add(running);
  }

  async #markEnded(): Promise<void> {
    const { db } = this.#memory.deps.store;
    await db
      .updateTable("consolidations")
      .set({ due_at: 0 })
      .where((row) => row.or([row("due_at", "is", null), row("due_at", ">", 0)]))
      .where("conversation", "not in", conversationIds(db))
      .execute();
  }

  async #startDue(): Promise<void> {
    const { store, clock, model } = this.#memory.deps;
    if (!model || this.#stopping.signal.aborted) return;
    const now = clock.now();
    const due = store.db.selectFrom("consolidations").select(["conversation", "epoch"]).where("due_at", "<=", now);
    for (const { conversation, epoch } of await due.where("not_before", "<=", now).limit(MAX_CONCURRENT).execute()) {
      if (this.#running.size > MAX_CONCURRENT) return this.requestCheck();
      const claim = await ifCurrent(store.db, { conversation, epoch })
        .set({ epoch: epoch + 1, not_before: now + this.#timeoutMs + MINUTE })
        .returningAll()
        .executeTakeFirst();
      if (claim) this.#inBackground(this.#consolidate(claim));
    }
  }

  /** A local model may have to load first, and then write a few words a second. */
  get #timeoutMs(): number {
    const { config } = this.#memory.deps;
    const endpoint = endpointOf(config, config.model.fast);
    return !isClaude(endpoint) && isLocal(endpoint) ? LOCAL_TIMEOUT_MS : TIMEOUT_MS;
  }

  async #consolidate(claim: Claim, atMost = BATCH_CHARACTERS): Promise<void> {
    const { store, clock, model, config } = this.#memory.deps;
    const maxLength = Math.min(atMost, model?.contextWindow(config.model.fast) ?? Infinity);
    try {
      const batch = await nextBatch(store.db, claim, maxLength);
      const said = batch.turns.reduce((sum, turn) => sum + turn.said.length, 0);
      const worthIt = batch.ended ? said >= MIN_SAID_LENGTH : batch.turns.length > 0;
      const limit = {
        ms: this.#timeoutMs,
        signal: this.#stopping.signal,
        reason: () => new Error("the model took too long"),
      };
      const result = worthIt
        ? await withTimeout(clock, limit, (signal) =>
            digest(this.#memory, { ...claim, turns: batch.turns, maxLength }, signal),
          )
        : undefined;
      // A large file takes a while to edit, which must not hold the database. Writing twice does no harm.
      const last = batch.turns.at(-1);
      if (last && result && (await isCurrent(store.db, claim))) await this.#write(store.db, claim.scope, last, result);
      await store.transaction((tx) => this.#store(tx, claim, batch, result));
      this.startDueNow();
    } catch (error) {
      // The same batch would overflow again at every later try.
      if (error instanceof ModelFailure && error.kind === "overflow" && maxLength >= 2 * MIN_BATCH_CHARACTERS)
        return this.#consolidate(claim, maxLength >> 1);
      await store.transaction((tx) => this.#postpone(tx, claim, error));
    }
  }

  async #store(tx: Tx, claim: Claim, { turns, more, ended }: Batch, result: Digest | undefined): Promise<void> {
    const { conversation } = claim;
    const progress = { summary: result?.summary ?? claim.summary, least_tokens: null, not_before: 0, failures: 0 };
    const row = await ifCurrent(tx.db, claim)
      .set({ ...progress, due_at: more ? 0 : null })
      .returning("report_to")
      .executeTakeFirst();
    if (!row) return;
    const last = turns.at(-1);
    if (last && result) await offerSummary(tx.db, conversation, result.summary, last.turn);
    const done = tx.db.deleteFrom("pending_turns").where("archived", "=", 1).where("conversation", "=", conversation);
    await done.where("turn", "<=", last?.turn ?? 0).execute();
    if (more) return;
    await this.#report(tx, conversation, row.report_to, t("memory.compacted"));
    if (ended) await tx.db.deleteFrom("consolidations").where("conversation", "=", conversation).execute();
  }

  async #write(db: Db, scope: string, last: PendingTurn, { log, facts }: Digest): Promise<void> {
    const { files, wall, deps } = this.#memory;
    for (const fact of facts) {
      if ((await this.#memory.facts.save(scope, fact)).replaced) await refreshPrompts(db, scope);
    }
    const line = `[${wall.dayAndTime(last.at, last.zone)}] ${deps.secrets.mask(log)}`;
    await files.edit(scope, "history", (lines) => {
      if (lines.entries.at(-1)?.text !== line) lines.append(line);
    });
  }

  async #postpone(tx: Tx, claim: Claim, error: unknown): Promise<void> {
    const { clock, log } = this.#memory.deps;
    if (this.#stopping.signal.aborted) {
      await ifCurrent(tx.db, claim).set({ not_before: 0 }).execute();
      return;
    }
    if (isDefect(error)) log.error({ err: error }, "[memory] Summarising a conversation failed");
    else log.warn(`[memory] A conversation could not be summarised (${messageOf(error)}). It will be tried again.`);
    const row = await ifCurrent(tx.db, claim)
      .set({ failures: claim.failures + 1, not_before: clock.now() + backoff(claim.failures, 2 * MINUTE, 6 * HOUR) })
      .returning("report_to")
      .executeTakeFirst();
    const why = error instanceof Refusal ? reasonOf(error) : t("memory.noSummary");
    const text = t("memory.compactFailed", { why });
    await this.#report(tx, claim.conversation, row?.report_to, text);
  }

  async #report(tx: Tx, conversation: number, address: string | null | undefined, text: Text): Promise<void> {
    if (!address) return;
    await tx.db
      .updateTable("consolidations")
      .set({ report_to: null })
      .where("conversation", "=", conversation)
      .execute();
    await this.#memory.deps.outbox.post(tx, JSON.parse(address), { text });
  }
}

function ifCurrent(db: Db, { conversation, epoch }: Pick<Claim, "conversation" | "epoch">) {
  return db.updateTable("consolidations").where("conversation", "=", conversation).where("epoch", "=", epoch);
}

async function isCurrent(db: Db, { conversation, epoch }: Claim): Promise<boolean> {
  const row = db.selectFrom("consolidations").select("epoch").where("conversation", "=", conversation);
  return (await row.executeTakeFirst())?.epoch === epoch;
}

type Batch = Awaited<ReturnType<typeof nextBatch>>;

/** A character may be a whole token, so `maxLength` is at most the summariser's window. */
async function nextBatch(db: Db, { conversation, report_to, due_at }: Claim, maxLength: number) {
  const live = await conversationIds(db).where("id", "=", conversation).executeTakeFirst();
  const archived = db.selectFrom("pending_turns").selectAll().where("archived", "=", 1);
  const pending = await archived.where("conversation", "=", conversation).orderBy("turn").limit(BATCH_TURNS).execute();
  // One that is due at a time has been idle, and is not going on.
  const keep = live && !report_to && due_at === 0;
  const wanted = keep ? pending.slice(0, -KEPT_TURNS) : pending;
  let size = 0;
  const turns = wanted.filter(({ said, replied }, at) => {
    size += Math.min(said.length, MAX_MESSAGE_LENGTH) + Math.min(replied.length, MAX_MESSAGE_LENGTH) + 100;
    return at === 0 || size <= maxLength;
  });
  return { turns, ended: !live, more: turns.length < wanted.length || pending.length === BATCH_TURNS };
}
