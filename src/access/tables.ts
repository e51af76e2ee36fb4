import type { AccountKey, ChatKey } from "../core/address.ts";

export interface PeopleTables {
  /** A row exists once someone has been admitted, has set something, or has been removed. */
  people: {
    id: string;
    name: string;
    /** Null leaves it to the config. */
    standing: "member" | "removed" | null;
    timezone: string | null;
    /** Their own choice, and the tag that their app sent last. */
    language: string | null;
    app_language: string | null;
    /** How they want to be answered, in their own words. */
    style: string | null;
    /** `HH:MM-HH:MM`, on their clock. */
    quiet_hours: string | null;
    /** Whether replies and reminders are also spoken. */
    voice: number | null;
  };
  accounts: {
    account: AccountKey;
    person: string;
    /** For an account of the owner's: `claim`, or the configured account that it was linked to. */
    vouched_by: string | null;
    /** Its private chat with the bot, once it has written there. */
    chat: string | null;
    seen_at: number;
  };
  groups: {
    /** With the id that the group had first. All that we store stays under it when the group moves. */
    id: ChatKey;
    allowed: number | null;
    trusted: number;
    always: number;
    moved_to: ChatKey | null;
    language: string | null;
    /** The group has been told that what is said without a mention is kept. */
    told_of_recall: number | null;
  };
  /** `settings` is JSON. So are `secrets` and `answers`, which are encrypted unless they are empty. */
  connections: { id: string; person: string; kind: string; label: string; settings: string; secrets: string };
  connection_drafts: { chat: ChatKey; person: string; kind: string; answers: string; asked_at: number };
  /** The groups in which a member has written, with the title and server that they had then. */
  group_members: { chat: ChatKey; account: string; title: string; server: string | null };
  /** `subject` is the asking account of a pairing, and the person of a link. */
  codes: {
    code: string;
    kind: "claim" | "pairing" | "declined" | "invite" | "link";
    subject: string;
    name: string;
    chat: string;
    expires_at: number;
    /** The language of the app that asked for a pairing. */
    app_language: string | null;
  };
  /** Besides each person's row, a day has one for `*` (everyone) and one for `*guests`. */
  usage: {
    day: string;
    person: string;
    calls: number;
    input: number;
    output: number;
    cache_read: number;
    cache_write: number;
    /** Millionths of a dollar. */
    cost: number;
  };
}

declare module "../core/store.ts" {
  interface Tables extends PeopleTables {}
}
