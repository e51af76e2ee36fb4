import type { Text } from "../locales/text.ts";
import type { Role } from "./caller.ts";
import type { Answer, CommandContext } from "./feature.ts";
import type { Tx } from "./store.ts";

/** A person's own account somewhere else. Only code sees its secrets. */
export interface Connection {
  id: string;
  person: string;
  /** The `name` of its connector. */
  kind: string;
  /** Shown to its person. It holds no secret, and is unique among their connections of one kind. */
  label: string;
  settings: Record<string, string>;
  /** Stored encrypted, masked everywhere, and left out of exports and of backups without `--secrets`. */
  secrets: Record<string, string>;
  /** It has secrets that the key file does not open. */
  locked?: boolean;
}

export interface FormField<Words = Text> {
  name: string;
  /** Discord shows 45 characters of it, and 100 of the hint. */
  label: Words;
  hint?: Words;
  optional?: boolean;
}

/** At most five fields, which is what a Discord modal takes. */
export interface Form<Words = Text> {
  title: Words;
  fields: FormField<Words>[];
}

/** One kind of thing that `/connect` can add. */
export interface Connector extends Form {
  /** At most 40 characters, since it goes into a button. */
  name: string;
  minRole: Role;
  /** Reached only through a `connectButton`. */
  unlisted?: boolean;
  /** The `data` of its button in the menu, if something must come before the form. */
  firstStep?: string;
  /** Tries the answers, and refuses with the remedy. A connection with the same label is replaced. */
  check(
    answers: Record<string, string>,
    context: CommandContext,
  ): Promise<
    Pick<Connection, "label" | "settings" | "secrets"> & {
      saved(this: void, tx: Tx, connection: Connection): Promise<Answer>;
    }
  >;
}

/** Starts a connector's form, in its person's private chat. */
export const connectButton = (name: string, label: Text) => ({ label, data: `connect:open:${name}` });
