import type { ProviderConfig } from "./config.ts";

const DEFAULT_URLS = { anthropic: "https://api.anthropic.com", openai: "https://api.openai.com/v1" };

const KEY_VARIABLES: Record<string, string> = {
  "api.anthropic.com": "ANTHROPIC_API_KEY",
  "api.openai.com": "OPENAI_API_KEY",
  "openrouter.ai": "OPENROUTER_API_KEY",
  "api.deepseek.com": "DEEPSEEK_API_KEY",
  "generativelanguage.googleapis.com": "GEMINI_API_KEY",
};

export const urlOf = ({ provider, base_url }: ProviderConfig) =>
  (base_url ?? DEFAULT_URLS[provider]).replace(/\/+$/, "");

/** A service's usual variable is read only for that service's own address, so that no key goes to another. */
export function keyVariableOf(provider: ProviderConfig): string | undefined {
  return KEY_VARIABLES[new URL(urlOf(provider)).hostname];
}
