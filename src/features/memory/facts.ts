import type { Scope } from "../../core/caller.ts";
import type { Db } from "../../core/store.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Secrets } from "../../lib/secrets.ts";
import { filterInSlices } from "../../lib/slices.ts";
import { oneLine } from "../../lib/text.ts";
import { refusal } from "../../locales/text.ts";
import { expirePrompts } from "../../sessions/conversations.ts";
import type { MemoryFiles } from "./files/files.ts";
import { canonicalListName, canonicalText, type Entry, type Lines, labelled } from "./files/lines.ts";
import type { Analyser } from "./search/terms.ts";

export const MAX_FACT_LENGTH = 1000;
const MAX_LIST_NAME_LENGTH = 60;

export interface NewFact {
  fact: string;
  list?: string;
  /** The fact that is no longer true, or enough of its words to tell it from the others. */
  replaces?: string;
}

export interface Saved {
  text: string;
  list: string;
  added: boolean;
  replaced?: Entry;
}

/** Facts are added and removed one at a time: nothing can replace a whole file. */
export class Facts {
  readonly #files: MemoryFiles;
  readonly #analyser: Analyser;
  readonly #secrets: Secrets;

  constructor(files: MemoryFiles, analyser: Analyser, secrets: Secrets) {
    this.#files = files;
    this.#analyser = analyser;
    this.#secrets = secrets;
  }

  list(scope: Scope): Promise<Entry[]> {
    return this.#files.read(scope, "memory");
  }

  async save(scope: Scope, { fact, list: named = "", replaces }: NewFact): Promise<Saved> {
    const text = oneLine(this.#secrets.mask(fact).toWellFormed()).replace(/^[-*+] /, "");
    if (!/[^-*_=+\s]/.test(text)) throw refusal("memory.emptyFact");
    if (text.length > MAX_FACT_LENGTH) throw refusal("memory.factTooLong", { max: MAX_FACT_LENGTH });
    if (named.length > MAX_LIST_NAME_LENGTH && !replaces) throw refusal("memory.listNameTooLong");
    const wanted = canonicalText(text);
    return this.#files.edit(scope, "memory", async (lines) => {
      const old = replaces?.trim() ? await this.#find(lines, replaces, named) : undefined;
      const replaced = old && canonicalText(old.text) !== wanted ? old : undefined;
      const list = oneLine(named) || (old?.list ?? "");
      if (replaced) lines.remove([replaced]);
      const same = await filterInSlices(await within(lines, list), (entry) => canonicalText(entry.text) === wanted);
      const added = same.length === 0;
      if (added) lines.add(text, list);
      return { text, list, added, replaced };
    });
  }

  /** Removes the one fact that these words describe. */
  remove(scope: Scope, fact: string, list = ""): Promise<Entry | undefined> {
    return this.#files.edit(scope, "memory", async (lines) => {
      const found = await this.#find(lines, fact, list);
      if (found) lines.remove([found]);
      return found;
    });
  }

  /** For a button or an id: that very line, or nothing. An empty `list` is the top of the file; none is any list. */
  removeExactly(scope: Scope, text: string, list: string | undefined): Promise<Entry | undefined> {
    return this.#files.edit(scope, "memory", async (lines) => {
      const same = await filterInSlices(lines.entries, (entry) => entry.text === text);
      const found =
        same.find((entry) => entry.list === (list ?? "")) ??
        (list === undefined
          ? onlyOne(same)
          : same.find((entry) => canonicalListName(entry.list) === canonicalListName(list)));
      if (found) lines.remove([found]);
      return found;
    });
  }

  async #find(lines: Lines, description: string, list: string): Promise<Entry | undefined> {
    const entries = await within(lines, list);
    const wanted = canonicalText(description.replace(/^\s*[-*+] /, ""));
    let found = await filterInSlices(entries, ({ text }) => canonicalText(text) === wanted);
    // A fact that is on no list cannot be told from an equal item in any other way.
    if (found.some((entry) => !entry.list)) found = found.filter((entry) => !entry.list);
    if (found.length === 0) {
      const holds = this.#analyser.matcher(description);
      found = await filterInSlices(entries, ({ text }) => holds(text));
    }
    return onlyOne(found);
  }
}

function onlyOne(found: Entry[]): Entry | undefined {
  const [first] = found;
  if (!first || found.every((entry) => canonicalText(labelled(entry)) === canonicalText(labelled(first)))) return first;
  const some = found.slice(0, 8).map(labelled).join("\n");
  throw new Refusal(
    `That fits ${found.length} facts, so nothing was changed. Give one in full, and its list:\n${some}`,
  );
}

async function within({ entries }: Lines, list: string): Promise<Entry[]> {
  const wanted = canonicalListName(list);
  return list ? filterInSlices(entries, (entry) => canonicalListName(entry.list) === wanted) : entries;
}

/**
 * A removed fact cannot be cut from a frozen prompt, so the scope's prompts are rebuilt. Other people's notice
 * the loss of a shared fact at their own next turn.
 */
export async function refreshPrompts(db: Db, scope: Scope): Promise<void> {
  await expirePrompts(db, { scope });
}
