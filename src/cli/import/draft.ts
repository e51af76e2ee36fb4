import { mkdirSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import writeAtomically from "write-file-atomic";
import { type Document, isMap, isNode, isSeq } from "yaml";
import { parseConfig, printConfig } from "../../app/config/file.ts";
import { configSchema } from "../../app/config/schema.ts";
import type { Settings } from "../../core/settings.ts";
import { type Environment, savedVariables } from "../../lib/config/environment.ts";
import { expand } from "../../lib/config/variables.ts";
import { isFields } from "../../lib/json.ts";
import { readTextFile } from "../../lib/text-file.ts";
import { newConfig, withVariables } from "../setup/save.ts";
import { ALREADY_THERE, type Plan } from "./plan.ts";

/** The home's `config.yml` and `.env` as they will be. It only adds: a value that the home has stays. */
export class Draft {
  readonly settings: Settings;
  readonly #plan: Plan;
  readonly #document: Document;
  readonly #saved: Map<string, string>;
  readonly #added: Record<string, string> = {};
  /** Variables that count only if a change that names them is made. */
  readonly #offered: Record<string, string> = {};
  #changed = false;

  constructor(settings: Settings, plan: Plan) {
    this.settings = settings;
    this.#plan = plan;
    this.#document = parseConfig(readTextFile(settings.home.configFile) ?? newConfig());
    this.#saved = savedVariables(settings.home, process.env);
  }

  get text(): string {
    return this.#document.contents ? printConfig(this.#document) : newConfig();
  }

  get env(): Environment {
    return { ...this.settings.env, ...this.#added };
  }

  has(...path: string[]): boolean {
    return withoutBlanks(this.#at(path)) !== undefined;
  }

  hasVariable(name: string): boolean {
    return !!(this.#added[name] ?? this.#saved.get(name));
  }

  /** Returns whether the variable has that value now. */
  variable(name: string, value: string, what = `Variable ${name}`): boolean {
    const own = this.#added[name] ?? this.#saved.get(name);
    if (own && own !== value) return this.#plan.skip(what, `${name} has another value here, which is kept.`) ?? false;
    if (own && !this.#added[name]) this.#plan.skip(what, ALREADY_THERE);
    if (own) return true;
    this.#added[name] = value;
    this.#plan.add(what);
    return true;
  }

  /** What to write in the config for a value that belongs in `.env`. */
  reference(hint: string, value: string): string {
    const wanted = hint.toUpperCase().replace(/[^A-Z\d]+/g, "_");
    const isFree = (name: string) => (this.#offered[name] || this.env[name] || value) === value;
    let name = wanted;
    for (let number = 2; !isFree(name); number++) name = `${wanted}_${number}`;
    this.#offered[name] = value;
    return `\${${name}}`;
  }

  /** Returns whether it is set now. */
  set(path: string[], given: unknown, what: string): boolean {
    const value = withoutBlanks(given);
    if (this.has(...path)) {
      const same = isDeepStrictEqual(this.#filled(withoutBlanks(this.#at(path))), this.#filled(value));
      this.#plan.skip(what, same ? ALREADY_THERE : `config.yml has its own ${path.join(".")}, which is kept.`);
      return same;
    }
    return this.merge(path.slice(0, -1), { [path.at(-1) ?? ""]: value }, what);
  }

  /** Adds those of the keys that the section lacks, if Bellhop would start with them. */
  merge(path: string[], keys: object, what: string): boolean {
    const fresh = Object.entries(withoutBlanks(keys) ?? {}).filter(([key]) => !this.has(...path, key));
    const section = { ...(path.length > 0 && Object(withoutBlanks(this.#at(path)))), ...Object.fromEntries(fresh) };
    const { error } = configSchema.safeParse(
      path.reduceRight((inner, key) => ({ [key]: inner }), this.#filled(section)),
    );
    const [issue] = error?.issues ?? [];
    if (issue) return this.#plan.skip(what, `It does not fit ${issue.path.join(".")}: ${issue.message}.`) ?? false;
    for (const [key, value] of fresh) this.#write([...path, key], value);
    if (fresh.length > 0) this.#plan.add(what);
    else this.#plan.skip(what, ALREADY_THERE);
    return true;
  }

  /** `present` is the list as it was read, with its variables filled in. */
  append(path: string[], present: string[], items: string[], what: (item: string) => string): void {
    for (const item of items) {
      if (present.includes(item)) {
        this.#plan.skip(what(item), ALREADY_THERE);
        continue;
      }
      const list = this.#document.getIn(path, true);
      if (isSeq(list)) list.add(this.#document.createNode(item));
      // A list may be written as one line with commas.
      else this.#write(path, this.has(...path) ? `${String(this.#at(path))}, ${item}` : [item]);
      this.#changed = true;
      this.#plan.add(what(item));
    }
  }

  /** The variables first, since the config names them. */
  async save(): Promise<void> {
    const { root, envFile, configFile } = this.settings.home;
    mkdirSync(root, { recursive: true, mode: 0o700 });
    if (Object.keys(this.#added).length > 0)
      await writeAtomically(envFile, withVariables(readTextFile(envFile) ?? "", this.#added), { mode: 0o600 });
    if (this.#changed) await writeAtomically(configFile, this.text);
  }

  #at(path: string[]): unknown {
    const found = this.#document.getIn(path);
    return isNode(found) ? found.toJS(this.#document) : found;
  }

  #write(path: string[], value: unknown): void {
    const document = this.#document;
    if (!isMap(document.contents)) document.contents = document.createNode({});
    // A section with nothing under it is no map yet.
    for (let depth = 1; depth < path.length; depth++)
      if (!isMap(document.getIn(path.slice(0, depth)))) document.setIn(path.slice(0, depth), document.createNode({}));
    document.setIn(path, document.createNode(value));
    for (const [, name = ""] of JSON.stringify(value).matchAll(/\$\{(\w+)\}/g)) {
      const offered = this.#offered[name];
      if (offered && !this.#saved.get(name)) this.#added[name] = offered;
    }
    this.#changed = true;
  }

  #filled(value: unknown): unknown {
    const lookup = (name: string) => this.#offered[name] ?? this.env[name];
    return JSON.parse(JSON.stringify(value), (_, each) => (typeof each === "string" ? expand(each, lookup) : each));
  }
}

/** As the config's reader sees it: every scalar is text, and what is empty is not there. */
function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value : undefined;
  if (!isFields(value)) return value === "" || value == null ? undefined : `${value as string}`;
  const entries = Object.entries(value).map(([key, each]) => [key, withoutBlanks(each)]);
  const kept = entries.filter(([, each]) => each !== undefined);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
