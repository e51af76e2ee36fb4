import { existsSync } from "node:fs";
import { json } from "node:stream/consumers";
import { sql } from "kysely";
import { connectionsOf, holdsPlainSecrets } from "../../access/connections.ts";
import { localUrl, WEB_KIND, type WebStart } from "../../api/address.ts";
import { STALLED, STUCK_AFTER_MS, storedProblems } from "../../api/health.ts";
import { keyFile } from "../../core/home.ts";
import { SECOND } from "../../lib/clock.ts";
import { rethrowDefect } from "../../lib/errors.ts";
import { request } from "../../lib/http/request.ts";
import { counted } from "../../lib/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { statusOf } from "../../sessions/overview.ts";
import { stuckChats } from "../../store/health-reports.ts";
import { readValue } from "../../store/key-values.ts";
import { fail, ok, type Verdict, warn } from "./finding.ts";

type StoredDeps = Services<"home" | "config" | "clock" | "store" | "people">;

const ANSWER_TIMEOUT_MS = 5 * SECOND;
const MAX_NAMED = 5;

export async function checkDatabase({ store, home }: StoredDeps): Promise<Verdict[]> {
  if (store.dialect === "postgres") {
    const { rows } = await sql<{ server_version: string }>`show server_version`.execute(store.db);
    return [ok(`PostgreSQL ${rows[0]?.server_version} answers, and its schema is up to date.`)];
  }
  const verdict = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(store.db).then(
    ({ rows }) => rows[0]?.integrity_check,
    (error: unknown) => String(error),
  );
  if (verdict === "ok") return [ok("SQLite finds it whole.")];
  return [fail(`It is damaged (${verdict}). Keep a copy of ${home.data}, then run "bellhop restore" with a backup.`)];
}

export async function checkConnections(deps: Services<"home" | "secrets" | "store">): Promise<Verdict[]> {
  const all = await connectionsOf(deps, deps.store.db);
  const locked = all.filter((each) => each.locked).length;
  const path = keyFile(deps.home);
  if (locked > 0) {
    const cause = existsSync(path) ? "is unreadable, or not the one they were saved with" : "is missing";
    return [
      fail(
        `The secrets of ${counted(locked, "connection", "connections")} cannot be decrypted: ${path} ${cause}. ` +
          "Nothing was deleted. Put its line back from a backup made with --secrets, keep any other line in the " +
          'file, and restart. Or enter them again, with /connect and "bellhop skills setup".',
      ),
    ];
  }
  if (all.length > 0 && (await holdsPlainSecrets(deps.store.db)))
    return [warn(`Some passwords are not encrypted yet. Restart Bellhop, which must be able to write ${path}.`)];
  const hasSecrets = all.some(({ secrets }) => Object.keys(secrets).length > 0);
  return hasSecrets ? [ok(`Their secrets are encrypted, with the key in ${path}.`)] : [];
}

/** While it runs, this finds what the console's Status and /healthz do. */
export async function checkGateway(services: StoredDeps): Promise<Verdict[]> {
  const { running, channels } = await statusOf(services);
  const problems = await storedProblems({
    ...services,
    channelStatuses: async () => new Map(Object.entries(channels)),
  });
  if (!running) {
    const unowned = problems.filter(({ part }) => part === "owner").map(({ message }) => warn(message));
    return [warn('It is not running. Run "bellhop start".'), ...unowned];
  }
  const failing = await askGateway(services);
  if (failing === "frozen") return [fail("It is running, but frozen: it does not answer. Restart it.")];
  // What a listener has published of itself is up to a second old.
  const found = problems.map(({ part, level, message }) => ({
    level: channels[part]?.state === "connecting" ? "warn" : level,
    message,
  }));
  for (const name of failing.filter((each) => !problems.some(({ part }) => part === each)))
    found.push({
      level: "fail",
      message:
        name === STALLED.part ? STALLED.message : `It reports a fault: ${name}. The console's Status has the cause.`,
    });
  return found.some(({ level }) => level === "fail") ? found : [ok("It is running."), ...found];
}

/** The parts that /healthz names; none if it is not served on this machine. */
async function askGateway({ config, store }: StoredDeps): Promise<string[] | "frozen"> {
  const { port, secureUrl }: WebStart = JSON.parse((await readValue(store.db, WEB_KIND, "started")) ?? "{}");
  if (!config.web.enabled || !port) return [];
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  try {
    // The certificate is seldom for the local address, and the question holds no secret.
    const url = `${localUrl(config.web.host, port, !!secureUrl)}healthz`;
    const response = await request(url, { signal, proxy: undefined, anyCertificate: true });
    return ((await json(response)) as { failing?: string[] }).failing ?? [];
  } catch (error) {
    rethrowDefect(error);
    return signal.aborted ? "frozen" : [];
  }
}

export async function checkDeliveries({ store: { db }, clock }: StoredDeps): Promise<Verdict[]> {
  const stuck = await stuckChats(db, clock.now() - STUCK_AFTER_MS, MAX_NAMED);
  const kinds = [
    [fail, "Unanswered for over five minutes", stuck.unanswered],
    [fail, "Unsent for over five minutes", stuck.unsent],
    [warn, "Given up", stuck.failed],
  ] as const;
  const found: Verdict[] = [];
  for (const [level, what, chats] of kinds) {
    for (const { chat, count, reason } of chats)
      found.push(level(`${what}: ${count} in ${chat}${reason ? ` (${reason})` : ""}. Run: bellhop why ${chat}`));
  }
  return found.length > 0 ? found : [ok("Nothing is stuck.")];
}
