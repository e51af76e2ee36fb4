import { randomBytes } from "node:crypto";
import { requireRole } from "../../access/authorize.ts";
import { decrypted, encrypted, saveConnection } from "../../access/connections.ts";
import { type Connector, connectButton } from "../../core/connector.ts";
import type { Answer, CommandContext } from "../../core/feature.ts";
import type { Origin } from "../../core/inbound.ts";
import type { Settings } from "../../core/settings.ts";
import type { Committed } from "../../core/store.ts";
import { HOUR, SECOND, withTimeout } from "../../lib/clock.ts";
import { rethrowDefect } from "../../lib/errors.ts";
import { isSameSecret } from "../../lib/hash.ts";
import { ChatRefusal, inEnglish, joined, refusal, t } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { deleteValue, readValues, writeValue } from "../../store/key-values.ts";
import { causeOf } from "./connection.ts";
import { serverFetch } from "./fetch.ts";
import { addressOf, authorize, type Credentials, challengeOf, connectionFor } from "./oauth.ts";
import { connectorName, type Server } from "./servers.ts";

export type SignInDeps = Settings & Services<"store" | "outbox">;

/** The kind of key-value that holds the sign-in under way, for each server. */
const PENDING = "mcp-sign-in";
const FINISH_WITHIN_MS = HOUR;

interface Pending {
  credentials: Credentials;
  url: string;
  origin: Origin;
  at: number;
}

export function connectorsFor(deps: SignInDeps, servers: Server[]): Connector[] {
  return servers.map((server) => ({
    name: connectorName(server),
    title: t("mcp.signIn", { server: server.name }),
    minRole: "owner",
    firstStep: `mcp:${connectorName(server)}`,
    fields: [{ name: "address", label: t("mcp.address") }],
    async check({ address = "" }) {
      const { connection, confirmation } = await finish(deps, [server], address);
      return { ...connection, saved: async () => confirmation };
    },
  }));
}

/** Answers with the link to the server's sign-in page. */
export async function begin(
  deps: SignInDeps,
  servers: Server[],
  name: string,
  context: CommandContext,
): Promise<Committed<Answer>> {
  requireRole(context.actor, "owner");
  if (context.chat.kind !== "private") throw refusal("connect.privateOnly");
  const server = servers.find((each) => connectorName(each) === name);
  if (!server) throw refusal("connect.gone");
  const { tls, port, url = `${tls ? "https" : "http"}://127.0.0.1:${port || 8787}` } = deps.config.web;
  const redirectUrl = `${url.replace(/\/$/, "")}/oauth/callback`;
  const credentials: Credentials = { redirectUrl, state: randomBytes(24).toString("base64url") };
  const page = await explaining(server, async () => {
    const challenge = challengeOf(await probe(deps, server, context.signal));
    return authorize(server, credentials, deps, challenge).catch((error: unknown) => {
      const metadata = credentials.discovery?.authorizationServerMetadata;
      if (credentials.discovery && !metadata) throw refusal("mcp.noSignIn", { server: server.name });
      if (!metadata || metadata.registration_endpoint || server.oauth?.client_id) throw error;
      throw refusal("mcp.needsClient", { server: server.name, address: redirectUrl });
    });
  });
  if (!page || !/^https?:$/.test(page.protocol)) throw refusal("mcp.noSignIn", { server: server.name });
  // A configured secret is read from the config each time.
  if (server.oauth?.client_id && credentials.client) credentials.client.client_secret = undefined;
  const pending: Pending = { credentials, url: addressOf(server), origin: context.origin, at: deps.clock.now() };
  return async ({ db }) => {
    await writeValue(db, PENDING, connectorName(server), await encrypted(deps, PENDING, pending));
    return {
      text: joined([t("mcp.openLink", { server: server.name }), `<${page.href}>`], "\n\n"),
      buttons: [[connectButton(connectorName(server), t("mcp.paste"))]],
    };
  };
}

/** A request without a token. Its refusal says where to sign in, and for what. */
function probe(deps: SignInDeps, { url = "", type, headers }: Server, outer: AbortSignal): Promise<Response> {
  return withTimeout(deps.clock, { ms: 30 * SECOND, signal: outer }, async (signal) => {
    const response = await serverFetch(deps)(url, {
      ...(type !== "sse" && { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }) }),
      headers: { ...headers, accept: "application/json, text/event-stream", "content-type": "application/json" },
      redirect: "error",
      signal,
    });
    await response.body?.cancel();
    return response;
  });
}

/** Trades the code in the address that the browser was sent to for tokens. Each sign-in gets one try. */
async function finish(deps: SignInDeps, servers: Server[], address: string) {
  const answer = new URLSearchParams(/\?([^#\s>]*)/.exec(address)?.[1]);
  const underWay = await readValues(deps.store.db, PENDING);
  for (const server of servers) {
    const stored = underWay.get(connectorName(server));
    const pending = stored && (await decrypted<Pending>(deps, PENDING, stored));
    if (!pending) continue;
    const { credentials, url, origin, at } = pending;
    if (!isSameSecret(answer.get("state") ?? "", credentials.state ?? "")) continue;
    const isFirst = await deleteValue(deps.store.db, PENDING, connectorName(server));
    if (!isFirst || url !== addressOf(server) || deps.clock.now() - at > FINISH_WITHIN_MS) break;
    await explaining(server, async () => {
      const authorizationCode = answer.get("code");
      if (!authorizationCode) throw new Error(answer.get("error") ?? "the address holds no code");
      await authorize(server, credentials, deps, { authorizationCode, iss: answer.get("iss") ?? undefined });
    });
    const confirmation = { text: t("mcp.signedIn", { server: server.name }) };
    return { connection: connectionFor(server, credentials), confirmation, origin };
  }
  throw refusal("mcp.staleSignIn");
}

/** The browser has reached Bellhop itself, so nothing needs pasting. Resolves to the text of the page. */
export async function callBack(deps: SignInDeps, servers: Server[], address: string): Promise<string> {
  const { connection, confirmation, origin } = await finish(deps, servers, address);
  await deps.store.transaction(async (tx) => {
    await saveConnection(deps, tx.db, connection);
    await deps.outbox.post(tx, origin.address, confirmation);
  });
  return `${inEnglish(confirmation.text)} You can close this page.`;
}

async function explaining<Result>({ name }: Server, step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    rethrowDefect(error);
    throw error instanceof ChatRefusal ? error : refusal("mcp.signInFailed", { server: name, reason: causeOf(error) });
  }
}
