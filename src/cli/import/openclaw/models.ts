import { join } from "node:path";
import { jsonIn } from "../../../lib/json.ts";
import { at, fieldsOf, textOf, textsOf } from "../reader.ts";
import { providerFor, SERVICES, UNKNOWN_SERVICE } from "../services.ts";
import type { ModelName, Provider } from "../source.ts";
import type { Installation } from "./installation.ts";
import { readTables } from "./state.ts";

const OTHER_NAMES: Record<string, string> = { google: "gemini", lmstudio: "lm_studio" };
/** OpenClaw reaches these at another address than nanobot, or at one that depends on the model or the region. */
const ADDRESS_UNKNOWN = /^(opencode|stepfun|novita|longcat)$/;
const PROTOCOLS: Record<string, Provider["protocol"]> = {
  "anthropic-messages": "anthropic",
  "openai-completions": "openai",
  "openai-responses": "openai",
  ollama: "openai",
};

const serviceName = (written: string) => OTHER_NAMES[written.toLowerCase()] ?? written.toLowerCase();

export async function readModels(installation: Installation): Promise<void> {
  const { reader, config, agent, secret } = installation;
  const { source } = reader;
  const aliases = Object.entries(fieldsOf(agent.models));
  // A model's name may end in the login that it is to use, as in openai/gpt@openai:work.
  const pinned: string[] = [];
  const modelIn = (written: string | undefined): ModelName | undefined => {
    const [name, profile] = written?.split(/@(?=[\w-]+:[^/]+$)/) ?? [];
    pinned.push(...textsOf(profile));
    const [first, ...rest] =
      (aliases.find(([, each]) => name && at(each, "alias") === name)?.[0] ?? name)?.split("/") ?? [];
    if (!first) return undefined;
    return rest.length > 0
      ? { provider: serviceName(first), name: rest.join("/") }
      : { provider: "anthropic", name: first };
  };
  const [fallback, ...further] = textsOf(at(agent, "model.fallbacks"));
  source.model = modelIn(reader.filled(at(agent, "model.primary") ?? agent.model, "The model"));
  source.fallback = modelIn(fallback);
  if (further.length > 0) reader.skip(`The fallback models ${further.join(", ")}`, "Bellhop has one fallback.");

  const keys = await storedKeys(installation, [
    ...pinned,
    ...Object.values(fieldsOf(at(config, "auth.order"))).flatMap(textsOf),
  ]);
  const entries = Object.entries(fieldsOf(at(config, "models.providers")));
  const configured = new Map(entries.map(([name, entry]) => [serviceName(name), fieldsOf(entry)]));
  const used = [source.model?.provider ?? "anthropic", ...textsOf(source.fallback?.provider)];
  for (const name of new Set([...used, ...configured.keys(), ...keys.keys()])) {
    const { apiKey, api, ...address } = configured.get(name) ?? {};
    // Anthropic's and OpenAI's libraries read these variables, and the key is then that server's.
    const variable = /^(anthropic|openai)$/.test(name) ? source.variables[`${name.toUpperCase()}_BASE_URL`] : undefined;
    const baseUrl = address.baseUrl ?? address.baseURL ?? variable;
    const what = `The provider ${name}`;
    const written = secret(apiKey, `The key of ${name}`);
    // A key may be given as the bare name of a variable.
    const own =
      written && /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(written)
        ? reader.filled(`\${${written}}`, `The key of ${name}`)
        : written;
    const key = own || keys.get(name) || source.variables[`${name.toUpperCase()}_API_KEY`];
    const protocol = PROTOCOLS[textOf(api) ?? ""];
    const isNative = api !== undefined && !protocol;
    const provider = providerFor(name, { key, protocol, baseUrl: isNative ? undefined : reader.filled(baseUrl, what) });
    const isReachable = ADDRESS_UNKNOWN.test(name) ? baseUrl && !isNative : !isNative || SERVICES[name];
    if (provider && isReachable) source.providers.push(provider);
    else if (key || configured.has(name)) reader.skip(what, UNKNOWN_SERVICE);
  }
}

/** The API keys among the auth profiles: the agent's own, the shared ones, and those in the file of older releases. */
async function storedKeys(
  { reader, tables, agentFolder, secret }: Installation,
  preferred: string[],
): Promise<Map<string, string>> {
  const own = await readTables(reader, join(agentFolder, "openclaw-agent.sqlite"), ["auth_profile_store"]);
  const shared = tables.config_machine_state?.find((row) => row.state_key === "authProfiles.store");
  const stores = [
    ...[...(own.auth_profile_store ?? []).map((row) => row.store_json), shared?.value_json].map((each) =>
      jsonIn(textOf(each) ?? ""),
    ),
    reader.json(join(agentFolder, "auth-profiles.json")),
  ];
  const keys = new Map<string, string>();
  const profiles = stores.flatMap((store) => Object.entries(fieldsOf(at(store, "profiles"))));
  const ordered = new Set([...preferred.flatMap((wanted) => profiles.filter(([id]) => id === wanted)), ...profiles]);
  for (const [id, entry] of ordered) {
    const profile = fieldsOf(entry);
    const [name, what] = [serviceName(textOf(profile.provider) ?? ""), `The login ${id}`];
    const key = profile.type === "api_key" && secret(profile.keyRef ?? profile.key, what);
    if (key === false) reader.skip(what, "It is a sign-in to a subscription, and Bellhop needs an API key.");
    else if (key && !keys.has(name)) keys.set(name, key);
    else if (key && keys.get(name) !== key) reader.skip(what, "Bellhop keeps one key for each provider.");
  }
  return keys;
}
