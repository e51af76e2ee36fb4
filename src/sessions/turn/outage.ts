import type { Scope } from "../../core/caller.ts";
import type { Tx } from "../../core/store.ts";
import { backoff, HOUR, MINUTE, SECOND } from "../../lib/clock.ts";
import { md } from "../../lib/markdown/literal.ts";
import { shorten } from "../../lib/text.ts";
import { type Text, t } from "../../locales/text.ts";
import type { FailureKind, ModelFailure } from "../../model/model.ts";
import { Superseded } from "../../store/inbox.ts";
import { takeConfirmations } from "../../tools/steps.ts";
import { abandonTurn, type EndingDeps, type TurnEvents } from "./ending.ts";

const GIVE_UP_AFTER_MS = HOUR;

export type Delay = { kind: FailureKind | "slow"; message?: string };

const CAUSES = [
  "outage",
  "slow",
  "key",
  "workspace",
  "permission",
  "credit",
  "spend_limit",
  "missing",
  "address",
] as const;

function causeOf({ kind, message }: Delay): Text {
  const cause = t(`outage.${CAUSES.find((each) => each === kind) ?? "outage"}`);
  return message && kind !== "outage" ? [cause, md` (${shorten(message, 300)})`] : cause;
}

export const isTransient = ({ kind }: ModelFailure) => CAUSES.some((each) => each === kind);

/** Tells the chat why its answer is late, once for each cause. A message that comes later hears that it waits too. */
export async function announceDelay(deps: EndingDeps, tx: Tx, [first]: TurnEvents, delay: Delay): Promise<void> {
  const { kind } = delay;
  const open = await deps.inbox.allOpen(tx.db, first.lane);
  const head = open.find(({ id }) => id === first.id);
  if (!head) throw new Superseded();
  // "Cannot reach" adds nothing to a cause that has been named.
  const cause =
    head.delay_cause && head.delay_cause !== "slow" && (kind === "outage" || kind === "slow") ? head.delay_cause : kind;
  const untold = cause === head.delay_cause ? open.findLast(({ delay_cause }) => delay_cause === null) : head;
  if (!untold) return;
  // On PostgreSQL two announcements can overlap, and only one of them changes the row.
  const changed = await deps.inbox.setDelayCause(tx.db, first.lane, open.at(-1)?.id ?? first.id, cause);
  const { work } = untold;
  if (!changed.includes(untold.id) || work.type === "background") return;
  const isOneShot = work.type === "message" && work.oneShot;
  const reason = isOneShot ? causeOf(delay) : t("outage.delayed", { cause: causeOf(delay) });
  const text = untold === head ? reason : t("outage.stillWaiting");
  await deps.outbox.post(tx, work.origin.address, { text }, { event: untold.id, via: work.via });
}

/** Leaves the turn open for another try, and returns when. After an hour of that, its messages are given up. */
export async function postpone(
  deps: EndingDeps,
  tx: Tx,
  events: TurnEvents,
  scope: Scope,
  failure: ModelFailure,
): Promise<number> {
  const [first, ...rest] = events;
  const now = deps.clock.now();
  const deadline = (first.failing_since ?? now) + GIVE_UP_AFTER_MS;
  if (now >= deadline) {
    const overdue = rest.filter(
      ({ state, failing_since }) => state === "running" || (failing_since ?? now) + GIVE_UP_AFTER_MS <= now,
    );
    const text = t(first.work.type === "background" ? "outage.taskFailed" : "outage.givenUp", {
      cause: causeOf(failure),
    });
    const end = { state: "failed" as const, reason: `given up after an hour (${failure.kind})`, scope };
    await abandonTurn(deps, tx, [first, ...overdue], { ...end, text });
    return 0;
  }

  for (const confirmation of await takeConfirmations(tx.db, first.id)) {
    await deps.outbox.post(tx, first.work.origin.address, confirmation, { event: first.id });
  }
  await announceDelay(deps, tx, events, failure.isLoading ? { kind: "slow" } : failure);
  const wait =
    failure.kind === "outage"
      ? backoff(first.attempts, 3 * SECOND, 30 * SECOND)
      : backoff(first.attempts, 15 * SECOND, 2 * MINUTE);
  const not_before = Math.min(now + Math.max(wait, failure.retryAfterMs), deadline);
  const preview = await deps.inbox.postpone(tx.db, first, not_before);
  if (preview) await deps.outbox.remove(tx, first.work.origin.address, preview);
  return not_before;
}
