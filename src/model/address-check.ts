import type { Endpoint } from "./endpoint.ts";
import { probe } from "./http.ts";

const PATHS = { anthropic: "/v1/messages", openai: "/chat/completions" };

/** What is wrong with a `base_url`, if the same server has an API at a nearby address or in the other protocol. */
export async function addressProblem(endpoint: Endpoint): Promise<string | undefined> {
  const { base_url, provider, section } = endpoint;
  // An API refuses an empty request in JSON, and a web page or an unknown path answers otherwise.
  const serves = async (url: string) => {
    const { status, json } = await probe(endpoint, url, {});
    return status >= 400 && status !== 404 && status !== 405 && json !== undefined;
  };
  if (await serves(base_url + PATHS[provider])) return undefined;

  const root = base_url.replace(/(\/v1)*(\/messages|\/chat\/completions)?$/, "");
  const basesAt = (root: string) => ({ anthropic: root, openai: `${root}/v1` });
  const bases = basesAt(root);
  // Ollama's own API is under /api, and OpenRouter's compatible one too.
  const { origin } = new URL(base_url);
  for (const own of new Set([root, origin, `${origin}/api`].map((each) => basesAt(each)[provider]))) {
    if (own === base_url || !(await serves(own + PATHS[provider]))) continue;
    const isDoubled = (base_url + PATHS[provider]).includes("/v1/v1/");
    return `${section}.base_url ${isDoubled ? "leads to a doubled /v1" : "is not the API's address"}. Set it to ${own}`;
  }
  const other = provider === "openai" ? "anthropic" : "openai";
  if (!(await serves(bases[other] + PATHS[other]))) {
    const { status, json } = await probe(endpoint, base_url + PATHS[provider], {});
    const isPage = status === 200 && json === undefined;
    return isPage
      ? `${section}.base_url leads to a web page, not to an API. Set it to the model server's own address`
      : undefined;
  }
  const protocol =
    other === "openai" ? "Chat Completions, not the Messages API" : "the Messages API, not Chat Completions";
  return `The server speaks another protocol: ${protocol}. Set ${section}.provider to ${other} and ${section}.base_url to ${bases[other]}`;
}
