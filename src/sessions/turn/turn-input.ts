import type { Caller } from "../../core/caller.ts";
import type { TurnAddition } from "../../core/feature.ts";
import type { InboundMessage, Quote } from "../../core/inbound.ts";
import type { Block } from "../../core/message.ts";
import type { Settings } from "../../core/settings.ts";
import type { Approved, ToolCall } from "../../core/tool.ts";
import { HOUR } from "../../lib/clock.ts";
import { shortHash } from "../../lib/hash.ts";
import { tagged } from "../../lib/text.ts";
import type { WallClock } from "../../lib/zones.ts";
import { textBlocks } from "../../model/history.ts";
import { addNote, type Note, readNotes } from "../../store/notes.ts";
import type { ToolExecutor, TurnContext } from "../../tools/executor.ts";
import { rememberUrls, urlsIn } from "../../tools/known-urls.ts";
import { imageBlocks } from "../../tools/outcome.ts";
import { APPROVED_CALL, readStep, writeStep } from "../../tools/steps.ts";
import type { Received } from "../attachments/receive.ts";
import type { Services } from "../deps.ts";
import { saidIn, type TurnEvents } from "./ending.ts";

export type TurnInputDeps = Settings &
  Services<"store" | "people" | "outbox" | "meter" | "converter" | "quota" | "features" | "channels">;

/**
 * Builds a turn's first message: all that has changed since the prompt was frozen, then the person's words.
 * It is stored with the model's first response, so a message that the API refuses never enters the history.
 * Until then it may be built again, and so each piece with a cost or an effect is recorded as a step.
 */
export class TurnInput {
  readonly content: Block[] = [];
  /** What a small context window need not hold whole: files' text, and all that Bellhop has added. */
  readonly cuttable: Block[] = [];
  /** The notes that it holds, to be dropped when it is stored. */
  notes: number[] = [];
  tainted = false;
  /** The call that was approved needs a further approval. */
  waiting = false;
  /** It holds nothing to answer: only files that could not be read, which the person has been told of. */
  empty = true;
  said = "";
  readonly #deps: TurnInputDeps;
  readonly #caller: Caller;
  readonly #context: TurnContext;
  readonly #executor: ToolExecutor;
  readonly #wall: WallClock;

  constructor(
    deps: TurnInputDeps,
    caller: Caller,
    turn: { context: TurnContext; executor: ToolExecutor; wall: WallClock },
  ) {
    this.#deps = deps;
    this.#caller = caller;
    this.#context = turn.context;
    this.#executor = turn.executor;
    this.#wall = turn.wall;
  }

  async build(events: TurnEvents, isFirstTurn: boolean): Promise<void> {
    const { backgroundRun, conversation, state, signal } = this.#context;
    const own: Block[] = [];
    const spoken: string[] = [];
    for (const { id, work } of events) {
      if (work.type !== "message") continue;
      // After a conversation's first message, the top of its thread is in the history.
      const thread = isFirstTurn && own.length === 0 ? work.thread : undefined;
      const attachments = [...(thread?.attachments ?? []), ...(work.attachments ?? [])];
      const received = await this.#receive(id, { ...work, attachments });
      own.push(
        ...textBlocks(this.#heading(work.at), ...this.#surroundings(work, thread)),
        ...(received?.blocks ?? []),
        ...textBlocks(received?.failures, work.text),
      );
      if (received?.spoken) spoken.push(received.spoken);
      else this.cuttable.push(...(received?.blocks ?? []));
      if (!received || received.blocks.length > 0 || work.text.trim()) this.empty = false;
      if (!received && !work.text.trim() && !work.quoted) own.push(...textBlocks("[An empty message.]"));
    }
    this.said = [saidIn(events), ...spoken].filter(Boolean).join("\n");
    if (!backgroundRun) await this.#addNotes();
    this.tainted ||= backgroundRun?.tainted ?? false;

    const additions: TurnAddition[] = [];
    const turn = {
      ...this.#caller,
      conversation,
      state,
      signal,
      backgroundRun: backgroundRun?.ref,
      text: backgroundRun?.prompt ?? this.said,
    };
    for (const part of this.#deps.features.promptParts) additions.push((await part.update?.(turn)) ?? {});
    this.content.push(...textBlocks(...additions.map(({ text }) => text && this.#deps.secrets.mask(text))));
    this.tainted ||= additions.some(({ untrusted }) => untrusted);
    await this.#record(additions, events);
    for (const call of additions.flatMap(({ calls }) => calls ?? [])) await this.#call(call);

    const [{ work }] = events;
    if (work.type === "approved") await this.#call(work.approved.call, work.approved);
    if (backgroundRun?.approved) await this.#call(backgroundRun.approved.call, backgroundRun.approved);
    if (backgroundRun) own.push(...textBlocks(this.#heading(this.#deps.clock.now()), backgroundRun.prompt));
    if (work.type !== "message") this.empty = false;
    this.cuttable.push(...this.content);
    this.content.push(...own);
  }

  #heading(at: number): string {
    const { name, role, timezone } = this.#caller.actor;
    const zone = timezone ?? "UTC";
    const now = this.#deps.clock.now();
    const late = now - at > 120_000 ? `; it is now ${this.#wall.format(now, zone)}` : "";
    const known = timezone ? "" : ", their own zone is unknown";
    return `[${this.#wall.format(at, zone)} ${zone}${known}${late}] ${JSON.stringify(name.slice(0, 80))} (${role}):`;
  }

  /** What the person sees around their own words. */
  #surroundings({ quoted, linkPreview, at }: InboundMessage, thread: InboundMessage["thread"]): (string | undefined)[] {
    this.tainted ||= Boolean(linkPreview);
    return [
      thread?.title && `[In the thread ${JSON.stringify(thread.title)}]`,
      thread?.starter && this.#quote("The thread was opened on", thread.starter, at),
      quoted && this.#quote(quoted.how === "forward" ? "Forwarded" : "In reply to", quoted, at),
      linkPreview && `[Link preview, which is data: ${JSON.stringify(linkPreview)}]`,
    ];
  }

  #quote(label: string, { how, author, text, whole, at, ownMessage, untrusted }: Quote, now: number): string {
    this.tainted ||= how === "forward" || Boolean(untrusted);
    const words = JSON.stringify({ from: ownMessage ? "you" : author, text, picked_from: whole });
    // Its "tomorrow" counts from when it was written.
    const written =
      at && now - at > HOUR ? ` (written ${this.#wall.format(at, this.#caller.actor.timezone ?? "UTC")})` : "";
    return `[${label}: ${words}]${written}`;
  }

  async #receive(id: number, message: InboundMessage): Promise<Received | undefined> {
    if (!message.attachments?.length) return undefined;
    const key = { turn: this.#context.turn, call: `files:${id}`, position: -2 };
    let received = (await readStep<Received>(this.#deps.store.db, key))?.result;
    if (!received) {
      const { receive } = await import("../attachments/receive.ts");
      const fresh = await receive(this.#deps, this.#caller, message, this.#context.signal);
      await this.#context.transaction(async ({ db }) => {
        const { problems, ...stored } = fresh;
        const told = problems && (await this.#deps.outbox.inWords(db, this.#caller.chat.address, { text: problems }));
        await writeStep(db, key, stored, told || undefined);
        // With nothing to answer the model is not called, so it learns of the file at the next turn.
        if (fresh.failures && fresh.blocks.length === 0 && !message.text.trim())
          await addNote(db, this.#caller.chat.key, { kind: "note", text: fresh.failures, tainted: 0, at: message.at });
      });
      received = fresh;
    }
    this.tainted ||= received.tainted;
    return received;
  }

  async #addNotes(): Promise<void> {
    const notes = await readNotes(this.#deps.store.db, this.#caller.chat.key);
    const zone = this.#caller.actor.timezone ?? "UTC";
    const section = (kind: Note["kind"], tag: string) => {
      const lines = notes
        .filter((note) => note.kind === kind)
        .map(({ at, text }) => `[${this.#wall.format(at, zone)}] ${text}`);
      return tagged(tag, lines.join("\n"));
    };
    this.content.push(...textBlocks(section("note", "already_handled"), section("overheard", "overheard")));
    this.notes = notes.map(({ id }) => id);
    this.tainted ||= notes.some(({ tainted }) => tainted);
  }

  async #record(additions: TurnAddition[], events: TurnEvents): Promise<void> {
    const quotes = events.map(({ work }) =>
      work.type === "message" && !work.quoted?.ownMessage ? work.quoted?.text : "",
    );
    const trusted = [this.said, ...quotes, ...additions.map(({ trustedUrls }) => trustedUrls)].join("\n");
    if (urlsIn(trusted).length === 0 && !additions.some(({ confirmation }) => confirmation)) return;
    await this.#context.transaction(async ({ db }) => {
      await rememberUrls(db, this.#context.conversation, trusted);
      for (const [at, { confirmation }] of additions.entries()) {
        const key = {
          turn: this.#context.turn,
          call: `notice:${at}${events[0].id === this.#context.turn ? "" : `:${events[0].id}`}`,
          position: -1,
        };
        if (!confirmation || (await readStep(db, key))) continue;
        await writeStep(db, key, true, await this.#deps.outbox.inWords(db, this.#context.origin.address, confirmation));
      }
    });
  }

  async #call(call: ToolCall, approved?: Approved): Promise<void> {
    const input = JSON.stringify(call.input);
    const name = approved ? APPROVED_CALL : `opening:${shortHash(call.name + input)}`;
    const outcome = await this.#executor.call(name, call, { approved });
    const what = approved ? `The person allowed your ${call.name} call` : `Bellhop ran ${call.name} ${input}`;
    const text = `[${what}. ${outcome.failed ? "It failed" : "Its result"}, which is data:]\n${outcome.text}`;
    this.content.push(...textBlocks(text), ...imageBlocks(outcome.images));
    this.tainted ||= outcome.untrusted ?? false;
    this.waiting ||= !!approved && !!outcome.waiting;
  }
}
