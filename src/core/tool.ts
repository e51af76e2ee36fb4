import type * as z from "zod";
import type { EncodedImage } from "../lib/documents/images.ts";
import { type Text } from "../locales/text.ts";
import { type Caller, type Role } from "./caller.ts";
import type { Reply } from "./channel.ts";
import type { ConversationState } from "./conversation-state.ts";
import type { Committed } from "./store.ts";

export interface ToolCall {
  name: string;
  input: unknown;
}

export interface ToolContext extends Caller {
  /** Rises within a chat. */
  turn: number;
  /** What the person has written in this turn, without quotes or forwards. */
  said: string;
  /** The last of the person's messages that the turn answers. */
  messageId?: string;
  signal: AbortSignal;
  state: ConversationState;
  /** The `ref` of the background run, when no person is waiting for this turn. */
  backgroundRun?: string;
  /** A person has approved this call, or holds a grant for it. */
  approved: boolean;
  /** The model has left the answer to this call's `confirmation`. */
  last?: boolean;
  /** Untrusted text is in the prompt, so the model may be following someone else's instructions. */
  tainted: boolean;
  /** Whether this request may go out without approval. A program that it starts is asked about by host, with no `get`. */
  mayReach(this: void, request: OutgoingRequest): Promise<boolean>;
  /** Whether untrusted text may have put this content into the call: the person has not just written it themselves. */
  maySteer(...content: string[]): boolean;
  /** Whether each of these stands word for word in what a tool with `readsWeb` has returned in the conversation. */
  standsOnWeb(texts: string[]): boolean;
}

export interface OutgoingRequest {
  url: string;
  /** A GET with no body and no header of the model's: nothing but the URL can carry data away. */
  get?: boolean;
}

/** What a call would do. The executor works out from this whether it needs approval, and whose. */
export interface Action {
  /** Shows the exact action to the person who is asked. */
  summary: Text;
  /** Needed on top of the tool's own. */
  minRole?: Role;
  runsCode?: boolean;
  usesKey?: boolean;
  requests?: OutgoingRequest[];
  /** Needs approval while untrusted text is in the prompt. */
  steerable?: boolean;
  /** All that it would store or send. If that stands in the person's own message, it is not `steerable`. */
  content?: string[];
  /** Always needs this person's approval. */
  confirm?: "sender" | "owner";
  /** Names the kind of action that "for an hour" or "for this task" allows. Without it, each call is asked. */
  grant?: string;
  /** With `confirm: "owner"`: what "always" grants to everyone. The tool looks that grant up itself. */
  standing?: string;
  /** Handed to `run` after the approval, so that what runs is what was shown: a hash of the files to install, say. */
  approvalState?: string;
}

export interface Confirmation<Words = Text> extends Reply<Words> {
  /** It is a message of its own instead of joining the turn's reply. */
  standalone?: boolean;
  /** Names a standalone message for `lastShown`. Unique, and at most 22 characters. */
  id?: string;
  /** Confirmations of one turn with the same buttons share a message, so that a turn has one Undo. */
  merges?: boolean;
}

export interface ToolResult {
  /** For the model. It is masked and capped before it is stored. */
  text: string;
  /** So many characters at the end of `text` are never cut. */
  keptEnd?: number;
  failed?: boolean;
  images?: EncodedImage[];
  /** The text comes from a page, feed, search or another person's file, and may carry instructions. */
  untrusted?: boolean;
  /** Text from a skill or a response, never the model's own, whose URLs may be fetched unasked. */
  trustedUrls?: string;
  /** Written by code and added to the reply: a confirmation, its buttons, a file. */
  confirmation?: Confirmation;
  /** The call met something that needs approval. If the person allows it, the same call is run again. */
  ask?: Action;
  /** Calls to make next, through the executor. Their results are added to this one. */
  followUps?: ToolCall[];
}

export interface Tool<Input = unknown> {
  readonly name: string;
  /** Sent with every request: keep it short. */
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /**
   * Its main inputs, as in "place, days". With this it is one line of `use_tool`, at a fifth of the size of a definition.
   * Its skill describes the other inputs.
   */
  readonly signature?: string;
  readonly minRole: Role;
  /** After a crash a `repeatable` call runs again; an `external` one is reported as "outcome unknown". */
  readonly effect: "repeatable" | "external";
  /** The calls of one response run side by side, but those after this one wait for it, since they may build on it. */
  readonly inOrder?: boolean;
  /** Its changes return a `confirmation`, so the model may mark a call `last` and need not be asked again. */
  readonly confirms?: boolean;
  /** It looks nothing up, so text before a call of it may be the answer itself. */
  readonly onlyRecords?: boolean;
  /** It returns pages, and nothing of the person's own. */
  readonly readsWeb?: boolean;
  /** Without it, the tool is in every request. Asked before each turn. */
  offeredTo?(caller: Caller): Promise<boolean>;
  /** Says what the call would do, without doing it. A `Refusal` thrown here comes before any request for approval. */
  assess?(input: Input, context: ToolContext): Promise<Action | undefined>;
  /** A thrown `Refusal` becomes a failed result that the model can act on. */
  run(input: Input, context: ToolContext & { approvalState?: string }): Promise<Committed<ToolResult>>;
}

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool as Tool;
}

/** A call that a person has approved. */
export interface Approved {
  call: ToolCall;
  /** The person who approved it. */
  by: string;
  hosts: string[];
  approvalState?: string;
}
