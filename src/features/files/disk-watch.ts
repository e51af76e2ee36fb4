import { OWNER } from "../../core/caller.ts";
import type { Settings } from "../../core/settings.ts";
import { DAY, MINUTE } from "../../lib/clock.ts";
import { shortageOn } from "../../lib/processes/disk.ts";
import { t } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { readValue, writeValue } from "../../store/key-values.ts";
import { pruneOutgoing, RETENTION_WHEN_SHORT_MS } from "./outgoing.ts";

/** Looks once a minute. If deleting the copies of sent files does not help, it tells the owner, at most once a day. */
export function diskWatch(deps: Settings & Services<"store" | "outbox" | "people">): (now: number) => Promise<void> {
  const { home, store, people, outbox } = deps;
  let checkedAt = 0;
  return async (now) => {
    if (Math.abs(now - checkedAt) < MINUTE) return;
    checkedAt = now;
    if (shortageOn(home.data)) await pruneOutgoing(deps, now, RETENTION_WHEN_SHORT_MS);
    const shortage = shortageOn(home.data) ?? shortageOn(home.files);
    if (!shortage) return;
    await store.transaction(async (tx) => {
      const owner = await people.privateOrigin(tx.db, OWNER);
      if (!owner || Math.abs(now - Number((await readValue(tx.db, "disk", "told")) ?? 0)) < DAY) return;
      await writeValue(tx.db, "disk", "told", String(now));
      await outbox.post(tx, owner.address, { text: t("files.diskLow", shortage) });
    });
  };
}
