import { isSecretName } from "../../lib/secrets.ts";
import { endpointOf } from "../../model/endpoint.ts";
import { keyVariableOf } from "../../model/service.ts";
import type { Draft } from "./draft.ts";
import { ALREADY_THERE, type Plan } from "./plan.ts";
import { providerFor, UNKNOWN_SERVICE } from "./services.ts";
import type { McpServer, Provider, Source } from "./source.ts";

// These would change how Bellhop itself runs, or come with their channel.
const NOT_FOR_SKILLS = /^(OPENCLAW|CLAWDBOT|NANOBOT|BELLHOP|NODE)_|^(PATH|HOME|SHELL|ANTHROPIC_BASE_URL)$/;
const BOT_TOKEN = /^(TELEGRAM|DISCORD)_BOT_TOKEN$/;
// An address with a login or a query, `NAME=value`, a long run with a digit, or what the config's reader would fill in.
const KEPT_OUT_OF_CONFIG = /:\/\/.*[@?]|(key|token|secret|password|authorization)\w*[=:]|(?=[\w-]*\d)[\w-]{20}|[$%]/i;

export function planSettings(source: Source, draft: Draft, plan: Plan): void {
  const { timezone, braveKey, servers, variables } = source;
  if (timezone) draft.set(["timezone"], timezone, `Time zone ${timezone}`);
  planModel(source, draft, plan);
  if (braveKey)
    draft.set(["tools", "search", "brave_api_key"], draft.reference("BRAVE_API_KEY", braveKey), "The search key");
  for (const server of servers) planServer(server, draft, plan);
  for (const [name, value] of Object.entries(variables))
    if (!BOT_TOKEN.test(name)) planVariable(name, value, draft, plan);
}

export function planVariable(name: string, value: string, draft: Draft, plan: Plan): boolean {
  if (!value) return false;
  if (/^[A-Za-z_]\w*$/.test(name) && !NOT_FOR_SKILLS.test(name)) return draft.variable(name, value);
  return plan.skip(`Variable ${name}`, "It steers the program itself, and would mean something else here.") ?? false;
}

function planModel({ program, model, fallback, providers }: Source, draft: Draft, plan: Plan): void {
  const { config } = draft.settings;
  const sectionOf = ({ name, protocol, baseUrl, key }: Provider) => {
    const place = { provider: protocol, base_url: baseUrl };
    const variable = URL.canParse(baseUrl ?? "http://a") && keyVariableOf(place);
    return { ...place, api_key: key && draft.reference(variable || `${name}_API_KEY`, key) };
  };
  const name = model?.provider ?? "anthropic";
  // nanobot's config lists only the providers that were set up.
  const usual = model && program === "nanobot" ? providerFor(name, {}) : undefined;
  const main = providers.find((each) => each.name === name) ?? usual;
  const what = model ? `Model ${model.name}, from ${name}` : "The Anthropic key";
  const own = endpointOf(config, "");
  const wanted = main && endpointOf({ ...config, model: { ...config.model, ...sectionOf(main) } }, "");
  const isSameServer = own.provider === wanted?.provider && own.base_url === wanted.base_url;
  const hasChosen = ["provider", "base_url", "name", "api_key"].some((key) => draft.has("model", key));
  let isMain = false;
  // Without a key of its own, another server that speaks Anthropic's API would be sent the home's.
  if (!main || (main.protocol === "anthropic" && !main.key && !isSameServer)) {
    if (model) plan.skip(what, UNKNOWN_SERVICE);
  } else if (
    (hasChosen && !isSameServer) ||
    (model && draft.has("model", "name") && config.model.name !== model.name)
  ) {
    plan.skip(what, "The home has its own model, which is kept.");
  } else {
    const keepsKey = isSameServer && own.api_key && own.api_key !== main.key;
    if (keepsKey && main.key) plan.skip(`The key of ${name}`, "The home has another, which is kept.");
    const section = { ...sectionOf(main), ...(keepsKey && { api_key: "" }), name: model?.name };
    isMain = !(model || main.key || main.baseUrl) || draft.merge(["model"], section, what);
    if (!main.key && !own.api_key && keyVariableOf(sectionOf(main)))
      plan.skip(`The key of ${name}`, 'None was found. Add one with "bellhop setup".');
  }

  // A provider named `anthropic` would take the model `anthropic/…` away from a router.
  const prefixes = [model?.name, fallback?.name, config.model.name].flatMap(
    (each) => /^(.+?)\//.exec(each ?? "")?.[1] ?? [],
  );
  const sectionName = (provider: string) => (prefixes.includes(provider) ? `${provider}-direct` : provider);
  const usable = new Map(isMain ? [[name, ""]] : []);
  for (const provider of providers.filter((each) => !usable.has(each.name) && (each.key || each.baseUrl))) {
    const key = sectionName(provider.name);
    if (draft.set(["providers", key], sectionOf(provider), `Provider ${key}`)) usable.set(provider.name, `${key}/`);
  }
  if (!fallback) return;
  const prefix = usable.get(fallback.provider);
  const label = `Fallback model ${fallback.name}`;
  if (isMain && prefix !== undefined) draft.set(["model", "fallback"], prefix + fallback.name, label);
  else plan.skip(label, "Its provider or the main model was not brought.");
}

function planServer({ name, entry }: McpServer, draft: Draft, plan: Plan): void {
  const what = `MCP server ${name}`;
  if (draft.has("mcpServers", name) || draft.has("mcp", "mcpServers", name)) return plan.skip(what, ALREADY_THERE);
  const placed = (key: string, value = "", isSecret = isSecretName(key)) =>
    value && (isSecret || KEPT_OUT_OF_CONFIG.test(value)) ? draft.reference(`MCP_${name}_${key}`, value) : value;
  const each = (values: Record<string, string> = {}, isSecret?: true) =>
    Object.fromEntries(Object.entries(values).map(([key, value]) => [key, placed(key, value, isSecret)]));
  const args = entry.args?.map((arg, index, all) => {
    const option = all[index - 1] ?? "";
    return placed(`ARG_${index + 1}`, arg, option.startsWith("-") && isSecretName(option));
  });
  const written = {
    ...entry,
    command: placed("COMMAND", entry.command),
    cwd: placed("CWD", entry.cwd),
    url: placed("URL", entry.url),
    args,
    env: each(entry.env),
    headers: each(entry.headers, true),
    disabled: entry.disabled || undefined,
  };
  draft.set(["mcp", "servers", name], written, what);
}
