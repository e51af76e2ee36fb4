import * as z from "zod";
import type { Endpoint } from "./endpoint.ts";
import { probe } from "./http.ts";

export interface ServerFacts {
  contextWindow?: number;
  seesImages?: boolean;
  /** It is llama.cpp or Ollama, and so no gateway to a paid service. */
  runsModels?: boolean;
}

const tokens = z.number().positive().optional().catch(undefined);
const llamaProps = z.object({
  default_generation_settings: z.object({ n_ctx: tokens }),
  modalities: z.object({ vision: z.boolean() }).optional(),
});
const ollamaShow = z.object({ capabilities: z.array(z.string()) });
const ollamaRunning = z.object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) });
const listing = z.object({
  data: z.array(
    z.object({ id: z.string(), loaded_context_length: tokens, max_model_len: tokens, context_length: tokens }),
  ),
});

export const rootOf = ({ base_url }: Endpoint) => base_url.replace(/\/v1$/, "");

/** The server's models, or `undefined` if it has no such list. */
export async function listedModels(
  endpoint: Endpoint,
  url = `${endpoint.base_url}${endpoint.provider === "openai" ? "/models" : "/v1/models?limit=1000"}`,
) {
  const response = await probe(endpoint, url);
  return { ...response, models: listing.safeParse(response.json).data?.data };
}

/** Asks in the ways of llama.cpp, Ollama, LM Studio, and of vLLM and OpenRouter. `signal` ends the wait for a load. */
export async function askServer(endpoint: Endpoint, signal: AbortSignal): Promise<ServerFacts> {
  const { model } = endpoint;
  const root = rootOf(endpoint);
  const props = llamaProps.safeParse((await probe(endpoint, `${root}/props`)).json).data;
  if (props) {
    const { default_generation_settings, modalities } = props;
    return { contextWindow: default_generation_settings.n_ctx, seesImages: modalities?.vision, runsModels: true };
  }

  const running = async () => ollamaRunning.safeParse((await probe(endpoint, `${root}/api/ps`)).json).data?.models;
  if (await running()) {
    const shown = ollamaShow.safeParse((await probe(endpoint, `${root}/api/show`, { model })).json).data;
    // Ollama chooses the window as it loads the model, which a request without a prompt makes it do.
    await probe(endpoint, `${root}/api/generate`, { model }, signal);
    const loaded = (await running())?.find(({ name }) =>
      [model, `${model}:latest`].some((each) => each.toLowerCase() === name.toLowerCase()),
    );
    return {
      contextWindow: loaded?.context_length,
      seesImages: shown?.capabilities.includes("vision"),
      runsModels: true,
    };
  }

  const { models } = await listedModels(endpoint, `${root}/api/v0/models`);
  const listed = (models ?? (await listedModels(endpoint)).models)?.find(({ id }) => id === model);
  return { contextWindow: listed?.loaded_context_length ?? listed?.max_model_len ?? listed?.context_length };
}
