import type { ToolResultBlock } from "../core/message.ts";
import type { ToolResult } from "../core/tool.ts";
import type { Secrets } from "../lib/secrets.ts";

export const MAX_RESULT_LENGTH = 60_000;
const TAIL = 5000;

/** A tool's result as it is stored. */
export interface Outcome extends Pick<ToolResult, "text" | "failed" | "images" | "untrusted" | "followUps"> {
  /** The call waits for approval. */
  waiting?: boolean;
  /** The call has succeeded and been confirmed by code, and the model has nothing to add. */
  last?: boolean;
}

export const INTERRUPTED: Outcome = {
  text: "Interrupted: the outcome of this call is unknown. Do not repeat it unless the person asks; tell them so.",
  failed: true,
};

export const OVERTAKEN: Outcome = {
  text: "Not run: the person has written again. Read that first, then call again if it still fits.",
  failed: true,
};

export const NOT_RUN: Outcome = { text: "Interrupted: the turn ended before this call had a result.", failed: true };

export function outcomeOf(
  { text, keptEnd, failed, images, untrusted, followUps }: ToolResult,
  secrets: Secrets,
): Outcome {
  return { text: capped(secrets.mask(text), keptEnd).toWellFormed(), failed, images, untrusted, followUps };
}

/** The end is kept too, because that is where a program says what went wrong. */
function capped(text: string, keptEnd = 0): string {
  const excess = text.length - keptEnd - MAX_RESULT_LENGTH;
  if (excess <= 0) return text;
  return `${text.slice(0, MAX_RESULT_LENGTH - TAIL)}\n[… ${excess} characters cut …]\n${text.slice(-TAIL - keptEnd)}`;
}

export function imageBlocks(images: ToolResult["images"] = []) {
  return images.map(({ mediaType, base64 }) => ({
    type: "image" as const,
    source: { type: "base64" as const, media_type: mediaType, data: base64 },
  }));
}

export function resultBlock(callId: string, { text, failed, images }: Outcome): ToolResultBlock {
  const words = text.trim() ? text : "(no output)";
  const content = images?.length ? [{ type: "text" as const, text: words }, ...imageBlocks(images)] : words;
  return { type: "tool_result", tool_use_id: callId, content, ...(failed && { is_error: true }) };
}
