import { saveConnection } from "../../../access/connections.ts";
import { OWNER } from "../../../core/caller.ts";
import type { Connection } from "../../../core/connector.ts";
import type { Settings } from "../../../core/settings.ts";
import type { Tx } from "../../../core/store.ts";
import { Refusal } from "../../../lib/errors.ts";
import { shortHash } from "../../../lib/hash.ts";
import { isSecretName } from "../../../lib/secrets.ts";
import { inEnglish } from "../../../locales/text.ts";
import { harmsOr, type MissingRequirement, remedyOf, type SkillEntry } from "../entry.ts";
import { CONNECTION_PREFIX, markChanged, sourceHash } from "../supplied.ts";

const PLAIN_NAME = /_(URL|HOST|PORT|EMAIL|USER|USERNAME|ACCOUNT|ID|DOMAIN|REGION|SERVER|ENDPOINT)$/;
// A password, a query, or a long word of letters and digits, as in a calendar's private address.
const HOLDS_A_KEY = /\/\/.*[@?]|(?<![\w-])(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{16}/i;

// A key gives the skill a new $HOME, so a sign-in comes after the keys.
const rankOf = ({ fatal, packages, optional, signIn }: MissingRequirement) =>
  fatal ? 0 : packages ? 1 : optional ? 4 : signIn ? 3 : 2;

/** What stops it altogether comes first, and then what may turn out to, so that nobody gets a key in vain. */
export const needsOf = ({ missing, wanted }: SkillEntry) =>
  harmsOr([...missing, ...wanted]).sort((a, b) => rankOf(a) - rankOf(b));

/** Stands for one need of one skill, in a button and as the kind of its connection. */
export function keyOf({ id }: SkillEntry, { name }: MissingRequirement): string {
  return CONNECTION_PREFIX + shortHash(`${id}\n${name}`);
}

/** The owner's connection that gives the skill a variable, a file or a login. Without a value it grants what is on this machine. */
export function connectionFor(entry: SkillEntry, need: MissingRequirement, value?: string): Omit<Connection, "id"> {
  const { name } = need;
  // Masking an address or a user's name would garble what the skill prints.
  // OAuth's client id looks like a key, but is public, and part of the link for signing in. So is an access key's
  // id, which stands in each signed link.
  const holdsKey = /HOOK|RPC/.test(name) || (!name.endsWith("CLIENT_ID") && HOLDS_A_KEY.test(value ?? ""));
  const isPublic = name.endsWith("ACCESS_KEY_ID") || (PLAIN_NAME.test(name) && !isSecretName(name) && !holdsKey);
  const isPlain = need.kind !== "file" && isPublic;
  const given: Record<string, string> = value === undefined ? {} : { value };
  const kind = value === undefined || need.kind === "file" ? need.kind : "variable";
  return {
    person: OWNER,
    kind: keyOf(entry, need),
    label: `${entry.id}: ${name}`,
    settings: { skill: entry.id, source: sourceHash(entry.folder), kind, name, ...(isPlain && given) },
    secrets: isPlain ? {} : given,
  };
}

/** For the command line and the API, which name the need. */
export function namedNeed(entry: SkillEntry, name: string, hasValue: boolean): MissingRequirement {
  const kinds = hasValue ? ["variable", "file", "grant"] : ["grant", "login"];
  const open = needsOf(entry).filter(({ kind }) => kinds.includes(kind));
  const need = open.find((each) => each.name === name);
  if (need) return need;
  const choices = open.map((each) => each.name).join(", ");
  const [problem, instead] = hasValue
    ? [`The skill ${entry.id} lacks no variable ${name}.`, "It takes a value for"]
    : [`${name} is not on this machine for the skill ${entry.id} to be granted.`, "It can be granted"];
  throw new Refusal(choices ? `${problem} ${instead}: ${choices}.` : problem);
}

export async function supply(settings: Settings, tx: Tx, entry: SkillEntry, need: MissingRequirement, value?: string) {
  await saveConnection(settings, tx.db, connectionFor(entry, need, value));
  tx.afterCommit(() => markChanged(settings.home));
}

/** What is still missing, as the command line and the API give it. */
export function needRows(entry: SkillEntry) {
  return needsOf(entry).map((need) => ({
    name: need.name,
    kind: need.kind,
    required: entry.missing.includes(need),
    optional: need.optional || undefined,
    remedy: inEnglish(remedyOf(need)),
    command: need.command,
  }));
}
