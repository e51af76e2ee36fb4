import { BlockList, isIP } from "node:net";
import type { Config } from "../core/settings.ts";
import { bareHostname } from "../lib/http/hostname.ts";
import type { ProviderConfig } from "./config.ts";
import { keyVariableOf, urlOf } from "./service.ts";

/** One model on one server. */
export interface Endpoint extends ProviderConfig {
  base_url: string;
  /** The server's own name for the model. */
  model: string;
  /** Its place in `config.yml`: `model` or `providers.NAME`. */
  section: string;
  proxy: string | undefined;
}

/** A name that starts with no provider's is the default provider's, slashes and all. */
export function endpointOf({ model, providers, proxy }: Config, name: string): Endpoint {
  const [prefix = "", ...rest] = name.split("/");
  const named = rest.length > 0 && Object.hasOwn(providers, prefix) ? providers[prefix] : undefined;
  const place = named ? { model: rest.join("/"), section: `providers.${prefix}` } : { model: name, section: "model" };
  return { ...(named ?? model), ...place, base_url: urlOf(named ?? model), proxy };
}

/** The default provider, if it speaks Anthropic's protocol, reads Anthropic's variables at any address. */
export const isDefaultAnthropic = ({ provider, section }: Endpoint) => provider === "anthropic" && section === "model";

/** The variable that is read when the config has no `api_key`. */
export function variableFor(endpoint: Endpoint): string | undefined {
  return isDefaultAnthropic(endpoint) ? "ANTHROPIC_API_KEY" : keyVariableOf(endpoint);
}

/** Where the owner looks for its key. */
export function keySourceOf(endpoint: Endpoint): string {
  return [variableFor(endpoint), `${endpoint.section}.api_key`].filter(Boolean).join(" / ");
}

/** Whether it can be asked at all. Only a Chat Completions server of one's own may do without a key. */
export function isSetUp(endpoint: Endpoint): boolean {
  return !!endpoint.api_key || (endpoint.provider === "openai" && !keyVariableOf(endpoint));
}

export const hasModel = (config: Config) => isSetUp(endpointOf(config, config.model.name));

/** Claude sees pictures, has a large window and refuses what does not fit. Any other model may not. */
export const isClaude = ({ provider, model }: Endpoint) => provider === "anthropic" && model.startsWith("claude-");

let privateRanges: BlockList | undefined;

/** On this machine, or by its address or name on the home's network. */
export function isLocal({ base_url }: Endpoint): boolean {
  const host = bareHostname(new URL(base_url));
  if (!isIP(host)) return /^[^.]+$|\.(localhost|local|lan|internal|home\.arpa|ts\.net)$/.test(host);
  if (!privateRanges) {
    privateRanges = new BlockList();
    for (const range of [
      "127.0.0.0/8",
      "10.0.0.0/8",
      "172.16.0.0/12",
      "192.168.0.0/16",
      "100.64.0.0/10",
      "::1/128",
      "fc00::/7",
    ]) {
      const [address = "", bits] = range.split("/");
      privateRanges.addSubnet(address, Number(bits), familyOf(address));
    }
  }
  return privateRanges.check(host, familyOf(host));
}

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
