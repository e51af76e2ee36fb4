import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { PSEUDO_LANGUAGE, readPseudo } from "../support/pseudo-language.ts";

export interface SayOptions {
  /** The sender's id. Default "1001". */
  from?: string;
  name?: string;
  /** The language of their app. Discord names it only in an interaction. */
  language?: string;
  /** A group's id, or `true` for `groupId`. Without it the chat is private. */
  group?: string | boolean;
  thread?: string;
  /** Puts the bot's mention before the text. */
  mention?: boolean;
  /** The sender is a bot. */
  bot?: boolean;
  replyTo?: Sent | Said;
  /** The text is forwarded from this person. */
  forwardedFrom?: string;
  file?: { kind?: "image" | "voice" | "file"; name?: string; mediaType?: string; data: Buffer };
  /** Telegram's media group. */
  album?: string;
  /** When it was written, in milliseconds. Default: the real time. */
  at?: number;
  /** Fields to lay over the platform's own message object. */
  raw?: object;
}

/** A person's message. */
export interface Said {
  id: string;
  chat: string;
  thread?: string;
  raw: any;
}

/** A message of the bot's that the platform accepted. Edits change it in place. */
export interface Sent extends Said {
  /** What a reader sees, without markup. */
  text: string;
  buttons: { label: string; data: string }[];
  file?: { name: string; data: Buffer };
  /** The addresses behind link texts. */
  links: string[];
  /** Whom it notified: ids, user names or "everyone". */
  pinged: string[];
  /** Only the asker sees it. */
  ephemeral?: boolean;
  /** The length of a voice message. */
  voiceSeconds?: number;
  removed: boolean;
}

export interface Call {
  /** Telegram's method, or the name of a Discord route in discord.ts. */
  method: string;
  body: any;
  chat?: string;
  /** Unset until it is answered. */
  status?: number;
  /** The bot gave up on a call that hung. */
  abandoned?: boolean;
}

export type Fault =
  | { status: number; description?: string /** Seconds. */; retryAfter?: number; code?: number }
  /** The connection breaks before, or after, the call takes effect. */
  | "drop-before"
  | "drop-after"
  | "hang"
  /** Answered with exactly this, as by a server that knows less of the API. */
  | { answer: Answer };

export interface Answer {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

/** Thrown by a fake's handlers to refuse a call. */
export class Refused extends Error {
  status: number;
  details: any;

  constructor(status: number, description: string, details = {}) {
    super(description);
    this.status = status;
    this.details = details;
  }
}

/** What both platform fakes offer, so that one test runs on either. Start one with `await FakeTelegram.start()`. */
export abstract class FakePlatform {
  abstract readonly name: "telegram" | "discord";
  abstract readonly token: string;
  /** A group id of the platform's usual form. */
  abstract readonly groupId: string;
  /** The longest message. */
  abstract readonly limit: number;
  readonly sent: Sent[] = [];
  readonly calls: Call[] = [];
  /** In the pseudo-language, all that was shown, as it came. */
  readonly shown: string[] = [];
  /** The published command menu. */
  menu: { name: string; description: string }[] = [];
  /** The menus in other languages: by Telegram's code or `chat <id>`, or by Discord's locale. */
  menus: Record<string, FakePlatform["menu"]> = {};
  url = "";

  protected readonly server = createServer((request, response) => void this.#serve(request, response));
  /** Those who have written in a group. */
  protected readonly inGroups = new Set<string>();
  protected readonly blocked = new Set<string>();
  #faults: { method: string; fault: Fault; times: number; chat?: string }[] = [];
  #listeners = new Set<(sent: Sent) => void>();

  /** What goes under `channels.<name>`. */
  abstract get config(): { token: string; api_root: string };
  /** Resolves once the bot listens. Discord loses what is said in an unknown chat before then. */
  abstract ready(): Promise<void>;
  abstract chatOf(userId: string): string;
  abstract say(text: string, options?: SayOptions): Said;
  abstract edit(said: Said, text: string): void;
  /** A person leaves the groups. */
  leave(userId: string): void {
    this.inGroups.delete(userId);
  }
  abstract react(sent: Sent, emoji: string, options?: { from?: string }): void;
  /** Taps the button with this label. `data` forges what the button sends. */
  abstract tap(sent: Sent, label: string, options?: { from?: string; data?: string }): void;

  protected abstract route(
    request: IncomingMessage,
    body: any,
  ): Call & { sends?: boolean; run: (response: ServerResponse) => unknown };
  protected abstract success(result: unknown): Answer;
  protected abstract failure(refused: Refused): Answer;

  /** The texts that stand in a chat or thread, or in all of them. */
  texts(chat?: string): string[] {
    const here = (sent: Sent) => chat === undefined || sent.chat === chat || sent.thread === chat;
    return this.sent.filter((sent) => !sent.removed && here(sent)).map((sent) => sent.text);
  }

  callsTo(method: string): Call[] {
    return this.calls.filter((call) => call.method === method);
  }

  /** Returns a function that ends the listening. */
  onSent(listener: (sent: Sent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  nextSent(): Promise<Sent> {
    return new Promise((resolve) => {
      const stop = this.onSent((sent) => {
        stop();
        resolve(sent);
      });
    });
  }

  /**
   * Spoils the next `times` calls (default 1; `Infinity` for all) of a method, of "send" (any call that makes a
   * message), of "upload", "download" or "*". `fail("send", undefined)` lets one call through before the next fault.
   */
  fail(method: string, fault: Fault | undefined, { times = 1, chat }: { times?: number; chat?: string } = {}): void {
    this.#faults.push({ method, fault: fault!, times, chat });
  }

  /** Sends to this chat get the platform's 403, until someone writes in it. */
  block(chat: string): void {
    this.blocked.add(chat);
  }

  /** Ends all faults and blocks. */
  heal(): void {
    this.#faults = [];
    this.blocked.clear();
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }

  protected async open(): Promise<this> {
    this.server.keepAliveTimeout = 0;
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  protected record(sent: Sent): void {
    this.sent.push(sent);
    for (const listener of this.#listeners) listener(sent);
  }

  protected groupOf({ group, from = "1001" }: SayOptions): string | undefined {
    if (group) this.inGroups.add(from);
    return group === true ? this.groupId : group || undefined;
  }

  protected buttonData(sent: Sent, label: string): string {
    const button = sent.buttons.find((each) => each.label === label);
    if (!button) throw new Error(`No button "${label}" among ${JSON.stringify(sent.buttons)}`);
    return button.data;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const read = await readBody(request).catch(() => undefined);
    if (!read) return void response.destroy();
    const body = PSEUDO_LANGUAGE && !Array.isArray(read) ? readPseudo(read, this.shown) : read;
    const { run, sends, ...call } = this.route(request, body);
    this.calls.push(call);
    const fault = this.#takeFault(call, sends);
    if (fault === "hang") return void response.once("close", () => (call.abandoned = true));
    if (fault === "drop-before") return void response.destroy();
    const answer = typeof fault === "object" ? this.#spoiled(fault) : await this.#answer(() => run(response));
    call.status = answer.status;
    if (fault === "drop-after") return void response.destroy();
    const type = answer.body === undefined ? {} : { "content-type": "application/json" };
    response.writeHead(answer.status, { ...type, ...answer.headers });
    response.end(Buffer.isBuffer(answer.body) ? answer.body : JSON.stringify(answer.body));
  }

  async #answer(run: () => unknown): Promise<Answer> {
    try {
      const result = await run();
      return Buffer.isBuffer(result) ? { status: 200, body: result } : this.success(result);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      return this.failure(error);
    }
  }

  #spoiled(fault: Exclude<Fault, string>): Answer {
    if ("answer" in fault) return fault.answer;
    return this.failure(new Refused(fault.status, fault.description ?? "Injected fault", fault));
  }

  #takeFault(call: Call, sends = false): Fault | undefined {
    const found = this.#faults.find(
      ({ method, times, chat }) =>
        times > 0 &&
        [call.method, "*", sends && "send", call.body?.upload && "upload"].includes(method) &&
        (chat === undefined || chat === call.chat),
    );
    if (found) found.times--;
    return found?.fault;
  }
}

/** JSON, or a form's fields with its file as `upload`. */
async function readBody(request: IncomingMessage): Promise<any> {
  const chunks: Buffer[] = [];
  await new Promise((resolve, reject) =>
    request
      .on("data", (chunk) => chunks.push(chunk))
      .on("end", resolve)
      .on("error", reject),
  );
  const bytes = Buffer.concat(chunks);
  const boundary = /boundary=(.+)/.exec(request.headers["content-type"] ?? "")?.[1];
  if (!boundary) return bytes.length > 0 ? JSON.parse(bytes.toString()) : {};
  const body: any = {};
  for (const part of bytes.toString("latin1").split(`--${boundary}`).slice(1, -1)) {
    const headEnd = part.indexOf("\r\n\r\n");
    const head = Buffer.from(part.slice(0, headEnd), "latin1").toString();
    const data = Buffer.from(part.slice(headEnd + 4, -2), "latin1");
    const name = /filename="?([^"\r\n]*)/.exec(head)?.[1];
    if (name === undefined) body[/\bname="([^"]*)"/.exec(head)![1]] = data.toString();
    else body.upload = { name, data };
  }
  return body;
}
