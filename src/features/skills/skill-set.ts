import type { Actor } from "../../core/caller.ts";
import { closest } from "../../lib/spelling.ts";
import { ChatRefusal, refusal } from "../../locales/text.ts";
import type { SkillsConfig } from "./config.ts";
import { Detector } from "./detect/detector.ts";
import type { SkillSearch } from "./detect/search.ts";
import { type SkillEntry, whyUnusable } from "./entry.ts";
import { type Summary, summarise } from "./summary.ts";

/** Ids, names and commands are compared without case, and with any separator. */
export function commandName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_");
}

/** The skills at one moment. What is derived from them is worked out on first use, and kept until they change. */
export class SkillSet {
  readonly entries: Map<string, SkillEntry>;
  /** Skills that lost their id to another folder. They are only listed. */
  readonly #shadowed: SkillEntry[];
  readonly #config: SkillsConfig;
  #aliases?: Map<string, SkillEntry>;
  #always?: SkillEntry[];
  #hosts?: Set<string>;
  #detector?: Detector;
  #search?: Promise<SkillSearch>;
  #summary?: Summary;

  constructor(entries: Map<string, SkillEntry>, shadowed: SkillEntry[], config: SkillsConfig) {
    this.entries = entries;
    this.#shadowed = shadowed;
    this.#config = config;
  }

  /** With those that lost their id. */
  get all(): SkillEntry[] {
    return [...this.entries.values(), ...this.#shadowed];
  }

  /** By id, else by name. */
  find(name: string): SkillEntry | undefined {
    return this.entries.get(name) ?? this.#byAlias().get(commandName(name));
  }

  get(name: string): SkillEntry {
    const entry = this.find(name);
    if (entry) return entry;
    const near = closest(name, [...this.entries.keys()]);
    const asked = { name: name.slice(0, 80) };
    throw near ? refusal("skill.unknownNear", { ...asked, near }) : refusal("skill.unknown", asked);
  }

  usable(name: string, actor: Pick<Actor, "role">): SkillEntry {
    const entry = this.get(name);
    const reason = whyUnusable(entry, actor);
    if (reason) throw new ChatRefusal(reason);
    return entry;
  }

  get always(): SkillEntry[] {
    return (this.#always ??= [...this.entries.values()].filter(
      (entry) => entry.always && entry.status === "available",
    ));
  }

  get detector(): Detector {
    return (this.#detector ??= new Detector([...this.entries.values()], this.#config.keywords));
  }

  /** The skills that the model may use and that fit this text, best first. */
  async search(text: string): Promise<SkillEntry[]> {
    this.#search ??= import("./detect/search.ts").then(({ SkillSearch }) =>
      SkillSearch.of([...this.entries.values()].filter(({ skill }) => skill.modelInvocable)),
    );
    return (await this.#search).find(text);
  }

  get summary(): Summary {
    return (this.#summary ??= summarise([...this.entries.values()]));
  }

  namesHost(host: string): boolean {
    this.#hosts ??= new Set([
      ...[...this.entries.values()].flatMap(({ skill }) => (skill.invalid ? [] : skill.hosts)),
      ...Object.values(this.#config.sources).map((url) => new URL(url).host),
    ]);
    return this.#hosts.has(host);
  }

  #byAlias(): Map<string, SkillEntry> {
    if (this.#aliases) return this.#aliases;
    const all = [...this.entries.values()];
    const names = all.map((entry) => [commandName(entry.skill.name), entry] as const);
    return (this.#aliases = new Map([...names, ...all.map((entry) => [commandName(entry.id), entry] as const)]));
  }
}
