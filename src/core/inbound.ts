import { DAY } from "../lib/clock.ts";
import type { Address } from "./address.ts";

/** Who wrote, and where. Fixed at intake and stored with the event. */
export interface Origin {
  address: Address;
  kind: "private" | "group";
  /** The server or workspace that holds the chat, where the platform has them. */
  server?: string;
  /** A group's name. */
  title?: string;
  sender: { id: string; name: string };
  /** The language of the sender's app, as the platform names it. */
  language?: string;
}

/** A file that is still on the platform. Nothing is downloaded before the sender has been admitted. */
export interface Attachment {
  kind: "image" | "voice" | "file";
  /** What the channel's `download` needs. It holds no token. */
  ref: string;
  name?: string;
  mediaType?: string;
  bytes?: number;
  /** It was forwarded, or belongs to the message that is replied to, so it may be anyone's. */
  quoted?: boolean;
}

/** Someone else's text that came with a message. */
export interface Quote {
  how: "reply" | "forward";
  author: string;
  text: string;
  /** The whole message, when `text` is a part that was picked from it. */
  whole?: string;
  /** When it was written. */
  at?: number;
  ownMessage?: boolean;
  /** Of the message that is replied to, if it is one of the bot's. */
  messageId?: string;
  /** Like a forward, it was written outside the chat or by another program. */
  untrusted?: boolean;
}

interface Event {
  /** Unique within the channel and the same on every redelivery, so that an event is stored once. */
  id: string;
  origin: Origin;
  /** When the person sent it. */
  at: number;
  /** Lets the channel answer in the way that it was asked, such as a Discord interaction. Comes back in `Delivery`. */
  via?: string;
  /** Only the sender will see the answer, so it is in their language even in a group. */
  answeredPrivately?: boolean;
  /** Stored in the same commit as the event, and handed back by `Intake.cursors`. */
  cursor?: { name: string; value: string };
}

export interface InboundMessage extends Event {
  type: "message";
  messageId: string;
  /** Without the bot's mention. A command reads `/name rest`. Stickers and locations are described in text. */
  text: string;
  /** Private, or it mentions the bot, replies to it, or is a command that names no other bot. */
  addressed: boolean;
  attachments?: Attachment[];
  /** What it replies to, quotes or forwards. */
  quoted?: Quote;
  /** What the platform shows of the pages that it links to. */
  linkPreview?: string;
  /** What stands at the top of its thread or topic. */
  thread?: { title?: string; starter?: Quote; attachments?: Attachment[] };
  /** Set when the client has probably split it (an album, a long paste): how long to wait for the rest. */
  restWithinMs?: number;
  /** Another chat that gets the text of the answer too. */
  copyTo?: Address;
  /** Its sender does not wait through an outage, and must not be promised a later answer. */
  oneShot?: true;
  /** Once such parts are joined: what each of them said, so that one can be edited. */
  pieces?: { messageId: string; text: string }[];
  /** It is the new text of a message that has been dealt with, for `Feature.edits`. */
  edited?: true;
}

export interface InboundEdit extends Event {
  type: "edit";
  messageId: string;
  text: string;
  attachments?: Attachment[];
  /** A live location has moved, or a task was ticked. That is no reason to start a turn again. */
  passive?: boolean;
}

export interface ButtonPress extends Event {
  type: "tap";
  /** The `data` of the button. Clients can forge it. */
  data: string;
  messageId: string;
  /** The answers to the form that the button opened, by field. They are never stored with the event. */
  values?: Record<string, string>;
}

/** A group has a new id. `origin.address` holds the old one. */
interface InboundMove extends Event {
  type: "move";
  newChat: string;
}

/** The `data` of a press that is a 👍 reaction to a message. */
export const THUMBS_UP = "thumbs-up";

export type Inbound = InboundMessage | InboundEdit | ButtonPress | InboundMove;

/**
 * When a live event was sent. No platform holds one back for a week, and "in ten minutes" counts from this,
 * on our own clock, which may be behind the platform's.
 */
export function sentAt(stated: number, now: number): number {
  return now - stated < 7 * DAY ? Math.min(stated, now) : now;
}
