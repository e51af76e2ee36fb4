import type { Address } from "../../../core/address.ts";
import type { Answer } from "../../../core/feature.ts";
import { sleep } from "../../../lib/clock.ts";
import { Refusal } from "../../../lib/errors.ts";
import { reasonOf, type Text } from "../../../locales/text.ts";
import type { Services } from "../../../sessions/deps.ts";
import { logRetriedFailure } from "../../../store/errors.ts";

/** The chat's other commands and its turns wait for a command's answer, so a slow one comes as a message of its own. */
export async function answerOrPostLater(
  deps: Services<"store" | "outbox" | "clock" | "log" | "home">,
  work: Promise<Answer>,
  { address, waitMs, meanwhile, stopped }: { address: Address; waitMs: number; meanwhile: Text; stopped: AbortSignal },
): Promise<Answer> {
  const waited = new AbortController();
  const answer =
    waitMs > 0 && (await Promise.race([work, sleep(deps.clock, waitMs, waited.signal)]).finally(() => waited.abort()));
  if (answer) return answer;
  work
    .catch((error: unknown) => (error instanceof Refusal ? { text: reasonOf(error) } : Promise.reject(error)))
    .then((late) => deps.store.transaction((tx) => deps.outbox.post(tx, address, late)))
    .catch((error: unknown) => stopped.aborted || logRetriedFailure(deps, error, "setting up a skill"));
  return { text: meanwhile };
}
