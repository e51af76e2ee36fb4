import { setImmediate } from "node:timers/promises";
import type { Update } from "grammy/types";
import { DAY, MINUTE, SECOND, sleep } from "../../lib/clock.ts";
import { logDefect } from "../defects.ts";
import { grammySignal, reasonOf, statusOf } from "./client.ts";
import { failureOf } from "./failures.ts";
import { UPDATE_KINDS } from "./inbound.ts";
import type { Connection, Receiver } from "./receiver.ts";

const WINDOW_SECONDS = 30;
const ABANDON_MS = (WINDOW_SECONDS + 10) * SECOND;
// Two pollers take turns at succeeding, so one good poll does not end a conflict.
const CONFLICT_MEMORY_MS = 2 * MINUTE;

export async function poll(connection: Connection, receiver: Receiver, signal: AbortSignal): Promise<void> {
  const { clock, health } = connection;
  let offset: number | undefined;
  let offsetUntil = 0;
  let failures = 0;
  let conflictUntil = 0;
  while (!signal.aborted) {
    // Until a poll has worked, ask for an answer at once, so that the status does not lag by a whole window.
    const timeout = health.status.state === "connected" ? WINDOW_SECONDS : 0;
    try {
      const [updates] = await both(getUpdates(connection, { offset, timeout }, signal), receiver.identify(signal));
      if (!updates) {
        health.report({ state: "disconnected", problem: "Telegram left a poll unanswered. Opening a new one." });
        continue;
      }
      health.heard();
      // Telegram forgets an update once we ask for a later offset, so the offset moves only after the commit.
      await receiver.store(updates, signal);
      const last = updates.at(-1);
      if (last) [offset, offsetUntil] = [last.update_id + 1, clock.now() + DAY];
      // After an idle week Telegram picks its next id at random, which an old offset could hide.
      else if (clock.now() > offsetUntil) offset = undefined;
      health.connected();
      if (clock.now() >= conflictUntil) failures = 0;
      // The turns that were just woken ask the model first, and the next poll goes out while they wait.
      await setImmediate();
    } catch (error) {
      if (signal.aborted) return;
      logDefect(connection.log, error);
      if (failures === 0 && (await removedWebhook(connection, error, signal))) {
        failures++;
        continue;
      }
      const { waitMs, ...failure } = failureOf(error, failures++);
      if (failure.state === "conflict") conflictUntil = clock.now() + CONFLICT_MEMORY_MS;
      health.report(failure);
      await sleep(clock, waitMs, signal);
      await removedWebhook(connection, error, signal);
    }
  }
}

/** Like `Promise.all`, but a failure leaves no request open behind it. */
async function both<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}

/** Nothing, if the connection hung and was abandoned. */
async function getUpdates(
  { slowApi, clock }: Connection,
  range: { offset: number | undefined; timeout: number },
  signal: AbortSignal,
): Promise<Update[] | undefined> {
  const request = new AbortController();
  const abort = () => request.abort();
  // By the wall clock too: a timer stands still while the machine sleeps, and the connection does not survive that.
  const overdueAt = clock.now() + ABANDON_MS;
  const cancels = [
    clock.after(ABANDON_MS, abort),
    clock.everySecond(async () => {
      if (clock.now() > overdueAt) abort();
    }),
  ];
  signal.addEventListener("abort", abort);
  try {
    return await slowApi.getUpdates({ ...range, allowed_updates: UPDATE_KINDS }, grammySignal(request.signal));
  } catch (error) {
    if (request.signal.aborted && !signal.aborted) return undefined;
    throw error;
  } finally {
    for (const cancel of cancels) cancel();
    signal.removeEventListener("abort", abort);
  }
}

/** A webhook left from an earlier set-up blocks polling. Removing it keeps the waiting updates. */
async function removedWebhook({ api, log }: Connection, error: unknown, signal: AbortSignal): Promise<boolean> {
  if (statusOf(error) !== 409 || !/webhook/i.test(reasonOf(error))) return false;
  return api.deleteWebhook({}, grammySignal(signal)).catch((failure) => {
    logDefect(log, failure);
    return false;
  });
}
