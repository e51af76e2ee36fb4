import type { Block, Message, ToolDefinition } from "../core/message.ts";

export interface ModelRequest {
  model: string;
  system: string;
  tools?: ToolDefinition[];
  messages: Message[];
  maxTokens: number;
  /** Given for the requests of a turn, whose prefix may be sent again. */
  cache?: CachePlan;
  /** The caller can answer an `overflow` with a shorter request. */
  canShorten?: boolean;
  /** The tools stay listed, but none may be called. */
  answerNow?: boolean;
  /** Lets the provider search the web itself. */
  webSearch?: boolean;
  /** Told what each try has used so far, also one that is stopped or breaks. `call` identifies the try. */
  used?(call: object, use: Use, ended: boolean): void;
}

export type CacheLifetime = "5m" | "1h";

/** A read, and a write of each lifetime, as multiples of the price of input. */
export const CACHE_PRICES = { read: 0.1, "5m": 1.25, "1h": 2 };

/** For a provider that caches only what it is asked to. Without a lifetime, that part is not cached. */
export interface CachePlan {
  /** How much of the system text is the same in other chats. */
  sharedLength: number;
  /** The tools and that much of the system text. */
  shared?: CacheLifetime;
  /** The whole request. */
  history?: CacheLifetime;
}

/** In tokens, except `searches`. `input` leaves out what was read from or written to the cache. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that lasts an hour. */
  cacheWriteHour?: number;
  searches: number;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, searches: 0 };

export const promptTokens = ({ input, cacheRead, cacheWrite }: Usage) => input + cacheRead + cacheWrite;

export interface Use {
  model: string;
  usage: Usage;
  /** The cost, where the server states it or is local. */
  dollars?: number;
}

/** `paused`: the model wants to be asked again, to go on. */
export type StopReason = "answered" | "paused" | "cut_off" | "declined" | "malformed";

export interface WebSource {
  url: string;
  title: string | null;
}

export interface ModelResponse extends Use {
  content: Block[];
  stop: StopReason;
  /** The newest message held pictures, which this model cannot see. */
  imagesUnseen?: boolean;
  /** Present if the provider searched the web. */
  search?: { found: WebSource[]; cited: WebSource[]; error?: string };
}

export interface Progress {
  /** The response has begun. After a broken stream it begins again. */
  started(): void;
  text(delta: string): void;
  /** When the person began to wait, if that was before this request. */
  since?: number;
  /** The response is overdue. It is called repeatedly for as long as that lasts. */
  stalled?(cause: "outage" | "slow"): void;
}

export interface Model {
  /** Rejects with a `ModelFailure`, unless `signal` aborted. */
  respond(request: ModelRequest, signal: AbortSignal, progress?: Progress): Promise<ModelResponse>;
  /** In tokens, if it is set or has been learnt. */
  contextWindow(model: string): number | undefined;
}

/** One try at a request, as a provider sees it. */
export interface Attempt extends Pick<Progress, "started" | "text"> {
  signal: AbortSignal;
  /** For the response to begin. */
  timeoutMs: number;
  /** The stream is alive. With `working`, the model is on thinking or a tool's input, which may come late. */
  heard(working: boolean): void;
  /** This model may be slow to begin, without any fault. */
  slowStart(): void;
}

/** One protocol's client. It makes one try, and rejects with a `ModelFailure`. */
export type Provider = (request: ModelRequest, attempt: Attempt) => Promise<ModelResponse>;

/**
 * `overflow`, `thinking` and `images` are cured by changing the request, and `rejected` is final.
 * The rest pass with time or with the owner's help, so the message waits.
 */
export type FailureKind =
  | "outage"
  | "key"
  | "workspace"
  | "permission"
  | "credit"
  | "spend_limit"
  | "missing"
  | "address"
  | "overflow"
  | "thinking"
  | "images"
  | "rejected";

export class ModelFailure extends Error {
  readonly kind: FailureKind;
  readonly retryAfterMs: number;
  /** The window that an overflow has named. */
  contextWindow?: number;
  /** An outage that lasts only until the server has loaded the model. */
  isLoading = false;
  /** The server could not parse the tool call that its model wrote. */
  isBadToolCall = false;

  constructor(kind: FailureKind, message: string, retryAfterMs = 0) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

export function textOf(content: string | Block[]): string {
  if (typeof content === "string") return content;
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}
