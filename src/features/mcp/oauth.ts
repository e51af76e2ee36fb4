import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { connectionsOf, saveConnection } from "../../access/connections.ts";
import { OWNER } from "../../core/caller.ts";
import type { Connection } from "../../core/connector.ts";
import type { Settings } from "../../core/settings.ts";
import type { Db } from "../../core/store.ts";
import { Refusal } from "../../lib/errors.ts";
import { AddressGuard } from "../../lib/http/address-guard.ts";
import { HttpClient } from "../../lib/http/client.ts";
import { refusal } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { connectorName, type Server } from "./servers.ts";

/** All that the SDK keeps between the steps of a sign-in, and afterwards. */
export interface Credentials {
  redirectUrl: string;
  state?: string;
  verifier?: string;
  discovery?: OAuthDiscoveryState;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
}

type AuthOptions = Omit<Parameters<typeof auth>[1], "serverUrl" | "fetchFn">;

/** Takes the SDK's next step, which changes `credentials`. Resolves to the page to open, if it needs the person. */
export async function authorize(
  server: Server,
  credentials: Credentials,
  settings: Settings,
  options: AuthOptions = {},
): Promise<URL | undefined> {
  const { client_id, client_secret, scope } = server.oauth ?? {};
  let page: URL | undefined;
  const provider: OAuthClientProvider = {
    redirectUrl: credentials.redirectUrl,
    clientMetadata: {
      client_name: "Bellhop",
      redirect_uris: [credentials.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: { warn: (message) => settings.log.debug(`[mcp] ${String(message)}`) },
    state: () => credentials.state ?? "",
    clientInformation: () => (client_id ? { ...credentials.client, client_id, client_secret } : credentials.client),
    saveClientInformation: (client) => void (credentials.client = client),
    tokens: () => credentials.tokens,
    saveTokens: (tokens) => void (credentials.tokens = tokens),
    codeVerifier: () => credentials.verifier ?? "",
    saveCodeVerifier: (verifier) => void (credentials.verifier = verifier),
    discoveryState: () => credentials.discovery,
    saveDiscoveryState: (discovery) => void (credentials.discovery = discovery),
    redirectToAuthorization: (url) => void (page = url),
    invalidateCredentials(which) {
      if (which === "tokens" || which === "all") credentials.tokens = undefined;
    },
  };
  const fetchFn = guardedFetch(server, settings);
  await auth(provider, { ...options, scope: scope ?? options.scope, serverUrl: server.url ?? "", fetchFn });
  return page;
}

/** What a server's 401 says about signing in. */
export function challengeOf(response: Response): AuthOptions {
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
  return { resourceMetadataUrl, scope };
}

/** The server names the addresses of its sign-in, so they may be private only on its own host. */
function guardedFetch({ url = "" }: Server, { config, clock }: Settings): FetchLike {
  const guard = new AddressGuard([...config.tools.allow_hosts, new URL(url).hostname]).through(config.proxy);
  return async (address, init = {}) => {
    const { body, status, headers } = await new HttpClient(guard, clock).send({
      url: String(address),
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      body: init.body ? await new Response(init.body).text() : undefined,
      maxBytes: 1_000_000,
      mayFollow: () => false,
    });
    return new Response(body.length > 0 ? new Uint8Array(body) : null, { status, headers: [...headers] });
  };
}

/** The owner's connection, with each secret where the mask and the backup look for it. */
export function connectionFor(server: Server, { redirectUrl, discovery, client, tokens }: Credentials) {
  const { client_secret = "", client_id, issuer } = client ?? {};
  const method = client && "token_endpoint_auth_method" in client ? client.token_endpoint_auth_method : undefined;
  const open = { redirectUrl, discovery, client: { client_id, issuer, token_endpoint_auth_method: method } };
  const { access_token = "", refresh_token = "" } = tokens ?? {};
  return {
    person: OWNER,
    kind: connectorName(server),
    label: server.name,
    settings: { url: addressOf(server), oauth: JSON.stringify(open) },
    secrets: { access_token, refresh_token, client_secret },
  };
}

function credentialsIn({ settings, secrets }: Connection): Credentials {
  const open: Credentials & { client: StoredOAuthClientInformation } = JSON.parse(settings.oauth ?? "{}");
  const { access_token = "", refresh_token, client_secret } = secrets;
  return {
    ...open,
    client: { ...open.client, client_secret: client_secret || undefined },
    tokens: {
      access_token,
      token_type: "Bearer",
      refresh_token: refresh_token || undefined,
      issuer: open.client.issuer,
    },
  };
}

/** Without the query, which may hold a key. */
export function addressOf({ url = "" }: Server): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

/** Gives a transport the stored token, and renews that when the server refuses it. */
export class StoredSignIn implements AuthProvider {
  readonly #server: Server;
  readonly #deps: Settings & Services<"store">;
  #sent: string | undefined;
  #renewing: Promise<void> | undefined;

  constructor(server: Server, deps: Settings & Services<"store">) {
    this.#server = server;
    this.#deps = deps;
  }

  async token(): Promise<string | undefined> {
    return (this.#sent = (await this.#stored())?.secrets.access_token || undefined);
  }

  /** One at a time, since a refresh token may be good only once. */
  onUnauthorized(): Promise<void> {
    return (this.#renewing ??= this.#renew().finally(() => (this.#renewing = undefined)));
  }

  async #renew(): Promise<void> {
    const [server, deps] = [this.#server, this.#deps];
    const stored = await this.#stored();
    if (stored?.locked) throw refusal("connect.locked", { name: server.name });
    // Another process may have renewed it.
    if (stored?.secrets.access_token && stored.secrets.access_token !== this.#sent) return;
    if (!stored?.secrets.refresh_token) throw refusal("mcp.needsSignIn", { server: server.name });
    const credentials = credentialsIn(stored);
    const page = await authorize(server, credentials, deps);
    if (!credentials.tokens) throw refusal("mcp.needsSignIn", { server: server.name });
    if (page) throw new Refusal(`The sign-in to ${server.name} could not be renewed just now. Try again later.`);
    await deps.store.transaction(async ({ db }) => {
      if (await this.#stored(db)) await saveConnection(deps, db, connectionFor(server, credentials));
    });
  }

  /** A token goes only to the address that it was given for. */
  async #stored(db: Db = this.#deps.store.db): Promise<Connection | undefined> {
    const all = await connectionsOf(this.#deps, db, { person: OWNER, kind: connectorName(this.#server) });
    return all.find(({ settings }) => settings.url === addressOf(this.#server));
  }
}
