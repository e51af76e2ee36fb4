import { type Fields, isFields } from "../lib/json.ts";
import { type FailureKind, ModelFailure } from "./model.ts";

// Images and PDF pages are counted over the whole history, so leaving out old turns cures those too.
const TOO_MUCH =
  /(prompt|input|request).{0,20}too.(long|large)|context.(window|length|limit|size)|too.much.media|too.many.images|many.image|PDF.pages|maximum number of tokens allowed|maximum prompt length|reduce the length of the (messages|prompt)|model token limit|token limit exceeded|too many tokens|prompt (token count.{0,20}exceeds|exceeds max)|range of input length|`inputs` tokens/i;
const NO_IMAGES =
  /(image|vision|multi.?modal).{0,40}(not supported|only supported|not loaded|not enabled|unsupported)|(not|n't|that) (support|accept).{0,20}(image|vision|multi.?modal)|required for image input|unknown variant .image_url|not a multimodal|at most 0 image|\]\.content must be a string/i;
// Local servers answer these with a 500, though the same request would only fail again.
const BAD_REQUEST = /jinja|failed to (load|decode|process) image|image: unknown format/i;
const BAD_TOOL_CALL = /(failed to parse|error parsing).{0,20}tool.call|failed to parse input at pos|tool_use_failed/i;

/** Sorts an error that a server has sent, in a body of any of the usual shapes. Within a stream it has no status. */
export function failureOf(status: number | undefined, body: unknown, headers?: Headers): ModelFailure {
  const outer = Array.isArray(body) ? body[0] : body;
  const inner = isFields(outer) && outer.error ? outer.error : outer;
  const error: Fields = isFields(inner) ? inner : { message: inner };
  const own = [error.message, error.detail].find(isWords) ?? `status ${status}`;
  // OpenRouter says only "Provider returned error", and passes that provider's words on beside it.
  const raw = isFields(error.metadata) ? error.metadata.raw : undefined;
  const message = isWords(raw) ? `${own}: ${raw.slice(0, 500)}` : own;
  const code = isFields(error.details) ? error.details.error_code : error.code;
  const stated = status ?? (typeof code === "number" ? code : undefined);
  const retryAfter = Number(headers?.get("retry-after"));
  const words = `${String(error.type)} ${String(code)} ${message}`;
  // Such a message quotes the model, whose words could pass for any other cause.
  const isBadToolCall = BAD_TOOL_CALL.test(words);
  const kind = isBadToolCall ? "rejected" : kindOf(stated, words);
  const failure = new ModelFailure(kind, message, retryAfter > 0 ? retryAfter * 1000 : 0);
  failure.isBadToolCall = isBadToolCall;
  if (typeof error.n_ctx === "number") failure.contextWindow = error.n_ctx;
  failure.isLoading = stated === 503 && /loading model|model is (currently )?loading/i.test(message);
  return failure;
}

const isWords = (value: unknown): value is string => !!value && typeof value === "string";

function kindOf(status: number | undefined, words: string): FailureKind {
  if (status === 401 || /^authentication_error|API key not valid|(valid|Incorrect) API key/.test(words)) return "key";
  if (/anthropic-workspace-id/.test(words)) return "workspace";
  if (/usage.limits?\b|spend.limit|hard.limit|key limit exceeded/i.test(words)) return "spend_limit";
  if (status === 402 || /^billing_error|credit.balance|insufficient_quota/i.test(words)) return "credit";
  if (NO_IMAGES.test(words)) return "images";
  if (status === 403) return /moderation|flagged/i.test(words) ? "rejected" : "permission";
  if (status === 404 || status === 405 || /not a valid model|model not exist/i.test(words)) return "missing";
  // Larger than a whole minute's allowance of tokens, so waiting would not help.
  if (status === 429 && /request too large/i.test(words)) return "overflow";
  if (status === 408 || status === 409 || status === 429) return "outage";
  if (status === 413 || TOO_MUCH.test(words)) return "overflow";
  if (BAD_REQUEST.test(words)) return "rejected";
  if (status === undefined ? !words.startsWith("invalid_request_error") : status >= 500) return "outage";
  return /thinking|signature|reasoning_content/i.test(words) ? "thinking" : "rejected";
}
