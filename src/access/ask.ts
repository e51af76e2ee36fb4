import type { Actor } from "../core/caller.ts";
import type { ToolDefinition } from "../core/message.ts";
import type { Config } from "../core/settings.ts";
import type { Store } from "../core/store.ts";
import type { Clock } from "../lib/clock.ts";
import { ChatRefusal } from "../locales/text.ts";
import { textBlocks } from "../model/history.ts";
import { missingKey } from "../model/missing-key.ts";
import { type Model, type ModelResponse, textOf } from "../model/model.ts";
import type { Meter } from "./meter.ts";
import { UsageRecorder } from "./usage-recorder.ts";

export interface Question {
  /** Whose budget pays. */
  payer: Pick<Actor, "id" | "role">;
  model: "fast" | "main";
  system: string;
  prompt: string;
  maxTokens: number;
  webSearch?: boolean;
  /** For an answer with a structure. Calls of them are not run. */
  tools?: ToolDefinition[];
}

/**
 * One model call outside any conversation, metered like a turn's. It rejects if there is no key, the budget is spent or
 * the call fails. Check `stop` before trusting the text.
 */
export type Ask = (question: Question, signal: AbortSignal) => Promise<ModelResponse & { text: string }>;

export function createAsk(deps: {
  model: Model | undefined;
  config: Config;
  meter: Meter;
  store: Store;
  clock: Clock;
}): Ask {
  const { model, config, meter, store } = deps;
  return async ({ payer, system, prompt, maxTokens, webSearch, tools, model: which }, signal) => {
    if (!model) throw missingKey(config);
    const spent = await meter.spent(store.db, payer);
    if (spent) throw new ChatRefusal(spent);
    const name = which === "fast" ? config.model.fast : config.model.name;
    const messages = [{ role: "user" as const, content: textBlocks(prompt) }];
    const usage = new UsageRecorder(deps, payer);
    const request = { model: name, system, messages, maxTokens, webSearch, tools, used: usage.used };
    const response = await model.respond(request, signal).finally(() => usage.flush());
    return { ...response, text: textOf(response.content) };
  };
}
