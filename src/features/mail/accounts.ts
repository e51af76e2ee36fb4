import { connectionsOf, hasConnection } from "../../access/connections.ts";
import type { Caller } from "../../core/caller.ts";
import type { Settings } from "../../core/settings.ts";
import { Refusal } from "../../lib/errors.ts";
import { ChatRefusal } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";

export type MailDeps = Settings & Services<"store" | "converter">;

export interface Server {
  host: string;
  port: number;
  /** `optional` is STARTTLS if the server has it, and holds only while the config names the host. */
  security: "tls" | "starttls" | "optional";
}

export interface Account {
  id: string;
  address: string;
  user: string;
  imapUser?: string;
  /** Missing after a restore without secrets, and while it is `locked`. */
  password: string | undefined;
  locked?: boolean;
  imap: Server;
  smtp: Server;
}

/** The remedy is to connect the account again. */
export class LoginNeeded extends ChatRefusal {}

/** None in a group: mail is read only in its person's private chat. */
export async function accountsOf(deps: MailDeps, caller: Caller): Promise<Account[]> {
  if (!mayUseMail(caller)) return [];
  const connections = await connectionsOf(deps, deps.store.db, { person: caller.actor.id, kind: "mail" });
  return connections.map(
    ({ id, label, settings: { user = label, imapUser = user, imap = "", smtp = "" }, secrets, locked }) => ({
      id: id.slice(0, 6),
      address: label,
      user,
      imapUser,
      password: secrets.password,
      locked,
      imap: JSON.parse(imap),
      smtp: JSON.parse(smtp),
    }),
  );
}

/** All of the caller's accounts, or the one with this address or id. */
export async function chosenAccounts(deps: MailDeps, caller: Caller, name?: string): Promise<[Account, ...Account[]]> {
  const all = await accountsOf(deps, caller);
  const [first, ...others] = all.filter(({ id, address }) => !name || id === name || address === name.toLowerCase());
  if (first) return [first, ...others];
  throw new Refusal(
    all.length > 0
      ? `There is no such account. Connected: ${all.map(({ address }) => address).join(", ")}.`
      : "No mailbox is connected here. Mail works in a person's private chat, after /connect.",
  );
}

/** Asked before every turn, so it reads no more than it must. */
export async function hasAccount({ store }: MailDeps, caller: Caller): Promise<boolean> {
  return mayUseMail(caller) && hasConnection(store.db, caller.actor.id, "mail");
}

function mayUseMail({ actor, chat }: Caller): boolean {
  return chat.kind === "private" && actor.role !== "guest";
}
