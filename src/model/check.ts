import { MINUTE } from "../lib/clock.ts";
import { Refusal } from "../lib/errors.ts";
import { addressProblem } from "./address-check.ts";
import { connect } from "./connect.ts";
import type { Endpoint } from "./endpoint.ts";
import { failureOf } from "./failures.ts";
import { textBlocks } from "./history.ts";
import { probe } from "./http.ts";
import { type FailureKind, ModelFailure } from "./model.ts";
import { listedModels, rootOf } from "./server-facts.ts";

const MIN_WINDOW = 8000;

/** A check's failure, with its cause and remedy in the message. */
export class CheckFailure extends Refusal {
  readonly kind: FailureKind;
  readonly isLoading: boolean;

  constructor({ section, base_url }: Endpoint, { kind, message, isLoading }: ModelFailure) {
    const remedies: Partial<Record<FailureKind, string>> = {
      key: `The API key was refused (${message}). Make a new one${base_url.includes("anthropic.com") ? " at https://platform.claude.com" : ""}.`,
      workspace: `The key needs a workspace (${message}). Set ${section}.workspace_id to its id, from Settings > Workspaces in the console.`,
      permission: `The key lacks a permission (${message}). Grant it in the provider's console.`,
      spend_limit: `A spend limit has been reached (${message}). Raise it in the provider's console.`,
      credit: `The API account is out of credit (${message}). Top it up.`,
      address: `${message}.`,
      outage: isLoading
        ? "The server is still loading the model. Try again in a minute."
        : /wrong version number/.test(message)
          ? `The server does not speak TLS. Set ${section}.base_url to ${base_url.replace(/^https/, "http")}`
          : `The model's API cannot be reached (${message}). Check the network, the proxy and ${section}.base_url.`,
    };
    super(remedies[kind] ?? `The server refused the request (${message}).`);
    this.kind = kind;
    this.isLoading = isLoading;
  }
}

/** The names of the server's models, or `undefined` if it lists none. It costs no tokens. */
export async function modelsOf(endpoint: Endpoint): Promise<string[] | undefined> {
  const { status, json, models } = await listedModels(endpoint);
  await requireApi(endpoint, status, json);
  // Gemini lists its models under a prefix that requests do without.
  return models?.map(({ id }) => id.replace(/^models\//, ""));
}

/** Whether the server has the model. It costs no tokens. */
export async function checkModel(endpoint: Endpoint): Promise<"found" | "missing" | "unlisted"> {
  const { provider, base_url, model } = endpoint;
  if (provider === "anthropic") {
    // Asked by name, since the list leaves out aliases.
    const { status, json } = await probe(endpoint, `${base_url}/v1/models/${encodeURIComponent(model)}`);
    await requireApi(endpoint, status, json);
    if (status === 200 && json) return "found";
  }
  const names = await modelsOf(endpoint);
  if (!names) return "unlisted";
  if (names.includes(model) || names.includes(`${model}:latest`)) return "found";
  // llama-server answers with its one model, whatever the name.
  return (await probe(endpoint, `${rootOf(endpoint)}/props`)).status === 200 && names.length === 1
    ? "found"
    : "missing";
}

async function requireApi(endpoint: Endpoint, status: number, json: unknown): Promise<void> {
  const failure = status === 200 ? undefined : failureOf(status || undefined, json);
  if (failure && failure.kind !== "missing") throw new CheckFailure(endpoint, failure);
  // Both protocols list models under one path, so a list says nothing of which this is.
  const problem = /^https:\/\/api\.anthropic\.com$/.test(endpoint.base_url)
    ? undefined
    : await addressProblem(endpoint);
  if (problem) throw new CheckFailure(endpoint, new ModelFailure("address", problem));
}

/** What to do about a window that leaves a conversation too little room beside the tools and instructions. */
export function windowAdvice(tokens: number | undefined): string | undefined {
  if (!tokens || tokens >= MIN_WINDOW) return undefined;
  return `Its context window of ${tokens} tokens is too small: about 2,500 go to instructions and tools. Give it 16384 or more, with OLLAMA_CONTEXT_LENGTH, llama-server's -c or the server's settings, and in model.context_window if that is set.`;
}

/** Makes one small request, which also loads a local model. */
export async function tryToolCall(endpoint: Endpoint): Promise<{ callsTools: boolean; contextWindow?: number }> {
  const connection = await connect(endpoint);
  const tool = {
    name: "ping",
    description: "Answers with pong.",
    input_schema: { type: "object" as const, properties: {} },
  };
  const messages = [{ role: "user" as const, content: textBlocks("Call the ping tool now.") }];
  const request = {
    model: endpoint.model,
    system: "Use the tool.",
    tools: [tool],
    messages,
    maxTokens: 2000,
  };
  const ignore = () => {};
  const attempt = {
    signal: AbortSignal.timeout(10 * MINUTE),
    timeoutMs: MINUTE,
    started: ignore,
    text: ignore,
    heard: ignore,
    slowStart: ignore,
  };
  try {
    const { content } = await connection.respond(request, attempt);
    return { callsTools: content.some(({ type }) => type === "tool_use"), contextWindow: connection.contextWindow };
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    if (/--[a-z]/.test(error.message) && /tool/i.test(error.message))
      throw new Refusal(`The server takes no tools as it was started (${error.message}). Start it with that option.`);
    if (/support.{0,12}tool|tool.{0,30}(support|require)/i.test(error.message)) return { callsTools: false };
    throw new CheckFailure(endpoint, error);
  }
}
