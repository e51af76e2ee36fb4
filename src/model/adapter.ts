import type { Block, Message } from "../core/message.ts";
import { MINUTE } from "../lib/clock.ts";
import { type Endpoint, isLocal } from "./endpoint.ts";
import { estimatedUse } from "./estimate.ts";
import { alternating, textBlocks } from "./history.ts";
import {
  type Attempt,
  ModelFailure,
  type ModelRequest,
  type ModelResponse,
  type Provider,
  promptTokens,
} from "./model.ts";
import { askServer, type ServerFacts } from "./server-facts.ts";
import { answerIn, thinkTagFilter } from "./think-tags.ts";

// Hanging up would abort the load of a local model. A hosted one may reason for minutes before its first byte.
const LOCAL_TIMEOUT_MS = 10 * MINUTE;
const HOSTED_TIMEOUT_MS = 3 * MINUTE;
const SHARE_FOR_THE_ANSWER = 0.1;
const RATIO_DECAY = 0.98;
const MAX_CALL_RETRIES = 2;
const BAD_TOOL_CALL =
  "[Your tool call did not run: its arguments were not a valid JSON object. Call it again with valid JSON.]";
const UNSEEN = {
  type: "text",
  text: "[A picture stood here. You cannot see pictures, and the person has been told so.]",
} as const;

/** Fits requests to a model other than Claude: its window, its blindness to pictures, and its slow start. */
export class Adapter {
  readonly #endpoint: Endpoint;
  readonly #provider: Provider;
  #facts: ServerFacts | undefined;
  /** The model's count of a prompt's tokens over our estimate: the highest of late, since a silent cut lowers it. */
  #tokenRatio = 1;

  constructor(endpoint: Endpoint, provider: Provider) {
    this.#endpoint = endpoint;
    this.#provider = provider;
  }

  /** A server that cuts prompts at its own limit does so whatever the config says. */
  get contextWindow(): number | undefined {
    const window = Math.min(this.#endpoint.context_window ?? Infinity, this.#facts?.contextWindow ?? Infinity);
    return Number.isFinite(window) ? window : undefined;
  }

  /** Local servers parse a tool call themselves, and send an error in place of one that is not JSON. */
  readonly respond: Provider = async (request, attempt) => {
    for (let retries = 0, { messages } = request; ; retries++) {
      try {
        return await this.#ask({ ...request, messages }, attempt);
      } catch (error) {
        if (!(error instanceof ModelFailure) || !error.isBadToolCall || retries >= MAX_CALL_RETRIES) throw error;
        messages = alternating([...request.messages, { role: "user", content: textBlocks(BAD_TOOL_CALL) }]);
      }
    }
  };

  async #ask(request: ModelRequest, attempt: Attempt): Promise<ModelResponse> {
    attempt.slowStart();
    const timeoutMs = isLocal(this.#endpoint) ? LOCAL_TIMEOUT_MS : HOSTED_TIMEOUT_MS;
    const facts = (this.#facts ??= await askServer(
      this.#endpoint,
      AbortSignal.any([attempt.signal, AbortSignal.timeout(timeoutMs)]),
    ));
    const isFree = facts.runsModels && isLocal(this.#endpoint);
    const used: typeof request.used = (call, use, ended) =>
      request.used?.(call, isFree ? { ...use, dollars: 0 } : use, ended);
    try {
      return await this.#send({ ...request, used }, { ...attempt, timeoutMs });
    } catch (error) {
      const failure = error instanceof ModelFailure ? error : undefined;
      if (failure?.kind === "images" && facts.seesImages !== false) {
        facts.seesImages = false;
        return this.#ask(request, attempt);
      }
      // The server may come back with other settings, or its window may have been changed.
      if (failure?.kind !== "rejected" && failure?.kind !== "thinking") this.#facts = undefined;
      if (failure?.contextWindow) this.#facts = { ...facts, contextWindow: failure.contextWindow };
      throw error;
    }
  }

  async #send(whole: ModelRequest, attempt: Attempt): Promise<ModelResponse> {
    const blind = this.#facts?.seesImages === false;
    const request = blind ? { ...whole, messages: whole.messages.map(withoutImages) } : whole;
    const window = this.contextWindow ?? Infinity;
    const estimate = estimatedUse(request).usage.input;
    // A cautious guess may cost old turns, but never the answer.
    const size = Math.ceil(estimate * (request.canShorten ? this.#tokenRatio : 1));
    const overflow = () =>
      new ModelFailure("overflow", `The prompt does not fit the model's window of ${window} tokens.`);
    // Ollama would cut the prompt without a word.
    if (size >= window * (request.canShorten ? 1 - SHARE_FOR_THE_ANSWER : 1)) throw overflow();

    const maxTokens = Math.min(request.maxTokens, window - size);
    const response = await this.#provider(
      { ...request, maxTokens },
      { ...attempt, text: thinkTagFilter(attempt.text) },
    );
    const counted = promptTokens(response.usage);
    if (request.cache) this.#tokenRatio = Math.max(1, this.#tokenRatio * RATIO_DECAY, counted / estimate);
    if (counted >= window - 1) throw overflow();
    const content = response.content.flatMap((block): Block[] =>
      block.type === "text" ? textBlocks(answerIn(block.text)) : [block],
    );
    return { ...response, content, imagesUnseen: blind && whole.messages.slice(-1).some(hasImages) };
  }
}

const partsOf = (block: Block) =>
  block.type === "tool_result" && Array.isArray(block.content) ? block.content : [block];
const hasImages = ({ content }: Message) =>
  content.flatMap((block): Block[] => partsOf(block)).some(({ type }) => type === "image");

function withoutImages({ role, content }: Message): Message {
  const seen = <Part extends Block>(part: Part) => (part.type === "image" ? UNSEEN : part);
  const blocks = content.map((block) =>
    block.type === "tool_result" && Array.isArray(block.content)
      ? { ...block, content: block.content.map(seen) }
      : seen(block),
  );
  return { role, content: blocks };
}
