import { ConversationState } from "../../core/conversation-state.ts";
import type { Block, Message, TextBlock, ToolResultBlock } from "../../core/message.ts";
import type { Db } from "../../core/store.ts";
import type { ToolCall } from "../../core/tool.ts";
import { shorten } from "../../lib/text.ts";
import { alternating, overBudget, withoutThinking } from "../../model/history.ts";
import { textOf } from "../../model/model.ts";
import { prepared } from "../../store/prepared.ts";
import type { Exchange } from "../../tools/consent.ts";
import { directCall } from "../../tools/definitions.ts";
import {
  appendMessage,
  type ConversationRow,
  dropMessages,
  type MessageRow,
  type StoredMessage,
  stripThinking,
} from "../conversations.ts";
import type { Prompt } from "../prompts.ts";

const MIN_CUT_LENGTH = 500;

const touch = prepared((db, row: { id: number; revision: number; state: string; tokens: number; now: number }) =>
  db
    .updateTable("conversations")
    .set({ state: row.state, tokens: row.tokens, active_at: row.now })
    .where("id", "=", row.id)
    .where("revision", "=", row.revision),
);

/** A conversation during one turn: what is stored, and what the turn has added since. */
export class Transcript {
  readonly id: number;
  readonly prompt: Prompt;
  readonly state: ConversationState;
  tokens: number;
  readonly #revision: number;
  readonly #turn: number;
  #earlier: MessageRow[];
  #own: StoredMessage[];
  #saved: number;
  /** Repairs are stored with the response that proves them right, so that a hopeless request costs no history. */
  #leftOut: MessageRow[] = [];
  #thinkingLeftOut = false;
  readonly #cuttable = new Set<Block>();

  constructor(row: ConversationRow, prompt: Prompt, stored: MessageRow[], turn: number) {
    this.id = row.id;
    this.prompt = prompt;
    this.state = new ConversationState(row.state);
    this.tokens = row.tokens;
    this.#revision = row.revision;
    this.#turn = turn;
    const start = stored.findLastIndex((message) => message.turn !== turn) + 1;
    this.#earlier = stored.slice(0, start);
    this.#own = stored.slice(start);
    this.#saved = this.#own.length;
  }

  /** Whether the turn's first message is there, which after a crash it may be. */
  get opened(): boolean {
    return this.#own.length > 0;
  }

  get isFirstTurn(): boolean {
    return this.#earlier.length === 0;
  }

  get tainted(): boolean {
    return this.#own.some(({ tainted }) => tainted) || this.#earlier.some(({ tainted }) => tainted);
  }

  get said(): string {
    return this.#own[0]?.said ?? "";
  }

  /** The model's responses in this turn. */
  get responses(): Message[] {
    return this.#own.flatMap(({ message }) => (message.role === "assistant" ? message : []));
  }

  last(): Message | undefined {
    return this.#own.at(-1)?.message;
  }

  add(message: Message, more: Partial<Pick<StoredMessage, "said" | "account" | "tainted">> = {}): void {
    this.#own.push({ turn: this.#turn, message, said: null, account: null, tainted: 0, ...more });
  }

  messages(): Message[] {
    return alternating([...this.#earlier, ...this.#own].map(({ message }) => message));
  }

  exchanges(): Exchange[] {
    const blocks = this.messages().flatMap(({ content }) => content);
    // A local server may give the calls of different responses one id.
    const calls = new Map<string, ToolCall>();
    return blocks.flatMap((block) => {
      if (block.type === "tool_use") calls.set(block.id, directCall(block));
      if (block.type !== "tool_result" || block.is_error) return [];
      const call = calls.get(block.tool_use_id);
      return call ? { call, result: textOf(block.content) } : [];
    });
  }

  async save(db: Db, now: number): Promise<void> {
    await touch(db, { id: this.id, revision: this.#revision, state: this.state.serialise(), tokens: this.tokens, now });
    const [first, last] = [this.#leftOut[0], this.#leftOut.at(-1)];
    if (first && last) await dropMessages(db, this.id, first.id, last.id);
    if (this.#thinkingLeftOut) await stripThinking(db, this.id);
    for (const message of this.#own.slice(this.#saved)) await appendMessage(db, this.id, message);
    this.#saved = this.#own.length;
    this.#leftOut = [];
    this.#thinkingLeftOut = false;
  }

  /** Leaves out the older turns, down to a third of their size. Without any, cuts the longest result or addition. Returns whether it could. */
  shorten(): boolean {
    // A summary, which nobody said, stands for more than any turn does. So it goes last.
    const kept = this.#earlier.length > 1 && this.#earlier[0]?.said === null ? 1 : 0;
    const turns = this.#earlier.slice(kept);
    const budget = turns.reduce((sum, { weight }) => sum + weight, 0) / 3;
    const dropped = this.#earlier.splice(kept, overBudget([...turns, { turn: this.#turn, weight: 0 }], budget));
    if (dropped.length === 0 && !this.#halveLongest()) return false;
    this.#leftOut = [...this.#leftOut, ...dropped].sort((a, b) => a.id - b.id);
    this.forgetThinking();
    return true;
  }

  get canShorten(): boolean {
    return this.#earlier.length > 0 || !!this.#longestCuttable();
  }

  /** These came with the person's words, and may be cut like a tool's result. */
  allowCutting(blocks: Block[]): void {
    for (const block of blocks) this.#cuttable.add(block);
  }

  #longestCuttable() {
    const blocks = this.#own
      .flatMap(({ message }) => message.content)
      .filter((block) => block.type === "tool_result" || block.type === "text")
      .filter((block) => block.type === "tool_result" || this.#cuttable.has(block));
    const [longest] = blocks.toSorted((a, b) => textIn(b).length - textIn(a).length);
    return longest && textIn(longest).length >= MIN_CUT_LENGTH ? longest : undefined;
  }

  #halveLongest(): boolean {
    const longest = this.#longestCuttable();
    if (!longest) return false;
    const text = halved(textIn(longest));
    const cut = longest.type === "text" ? { ...longest, text } : { ...longest, content: text };
    this.#cuttable.add(cut);
    this.#own = this.#own.map((row) => {
      const content = row.message.content.map((block) => (block === longest ? cut : block));
      return { ...row, message: { ...row.message, content } };
    });
    return true;
  }

  forgetThinking(): void {
    this.#thinkingLeftOut = true;
    const without = <Row extends StoredMessage>(row: Row): Row => ({ ...row, message: withoutThinking(row.message) });
    this.#earlier = this.#earlier.map(without);
    this.#own = this.#own.map(without);
  }
}

const textIn = (block: TextBlock | ToolResultBlock) => (block.type === "text" ? block.text : textOf(block.content));

/** A closing tag stays, or what follows would seem to stand within it. */
function halved(text: string): string {
  const closing = /\n<\/\w+>$/.exec(text)?.[0] ?? "";
  return `${shorten(text, text.length >> 1)}\n[Cut to fit your context window.]${closing}`;
}
