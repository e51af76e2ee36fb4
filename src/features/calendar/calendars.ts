import { LRUCache } from "lru-cache";
import { connectionsOf } from "../../access/connections.ts";
import { type Caller, type Scope, SHARED_SCOPE, scopeOf } from "../../core/caller.ts";
import type { Connection } from "../../core/connector.ts";
import { DAY, MINUTE, SECOND, sleep } from "../../lib/clock.ts";
import { type Expansion, type Occurrence, overlaps, type Range } from "../../lib/documents/ical/occurrence.ts";
import { messageOf, Refusal } from "../../lib/errors.ts";
import { literal } from "../../lib/markdown/literal.ts";
import { oneLine, shorten } from "../../lib/text.ts";
import { joined, reasonOf, type Text, t } from "../../locales/text.ts";
import { readValues } from "../../store/key-values.ts";
import { CALDAV, type CalendarServices, copyFile, ownFile, SHARED, SUBSCRIPTION } from "./deps.ts";
import { job, save, stampOf, textOf } from "./files.ts";
import type { RemoteCalendar } from "./remote.ts";
import { whyNoSecret } from "./words.ts";

const FRESH_MS = { [SUBSCRIPTION]: 15 * MINUTE, [CALDAV]: MINUTE } as Record<string, number>;
const WAIT_MS = 3 * SECOND;
const RETRY_MS = 15 * MINUTE;
const MAX_NAMED = 5;

export interface Source {
  key: string;
  /** What the model and the command line call it. */
  name: string;
  label: Text;
  scope: Scope;
  stamp: string;
  texts(): Promise<string[]>;
  remote?: { connection: Connection; calendar: RemoteCalendar };
}

export interface Found {
  sources: Source[];
  problems: Text[];
}

export type Event = Occurrence & { source: Source };

interface Copy {
  at: number;
  calendars: RemoteCalendar[];
}

export const OWN_UID = "@bellhop";
export const isUntrusted = ({ source, uid, imported }: Event) => !!source.remote || imported || !uid.endsWith(OWN_UID);

/** Finds the calendars that a chat may see, keeps copies of remote ones, and remembers what has been expanded. */
export class Calendars {
  readonly deps: CalendarServices;
  readonly stopping = new AbortController();
  readonly #expanded = new LRUCache<string, Expansion & Range & { stamp: string }>({
    maxSize: 200_000,
    sizeCalculation: ({ occurrences }) => occurrences.length + 100,
  });
  readonly #copies = new LRUCache<string, Copy & { stamp: string }>({ max: 30 });
  /** So that a damaged file is not read again at every check for notices. */
  readonly #unreadable = new Map<string, { stamp: string; at: number; error: Refusal }>();
  readonly #fetching = new Map<string, Promise<Text | undefined>>();

  constructor(deps: CalendarServices) {
    this.deps = deps;
  }

  own(scope: Scope): Source {
    const path = ownFile(this.deps, scope);
    const name = scope === SHARED_SCOPE ? "household" : "own";
    const texts = async () => [await textOf(path)];
    return { key: scope, name, label: t(`calendar.${name}`), scope, stamp: stampOf(path), texts };
  }

  async connections(): Promise<(Connection & { shared: boolean })[]> {
    const { db } = this.deps.store;
    const all = (await connectionsOf(this.deps, db)).filter(({ kind }) => kind in FRESH_MS);
    if (all.length === 0) return [];
    const shared = await readValues(db, SHARED);
    const members = new Set(
      (await this.deps.people.list(db)).flatMap(({ id, role }) => (role === "removed" ? [] : id)),
    );
    return all.map((each) => ({ ...each, shared: shared.has(each.id) && members.has(each.person) }));
  }

  /** The first is where new events go. In a group, nobody's private calendar is seen. */
  seenBy({ actor, chat }: Caller, refresh = true): Promise<Found> {
    const household = chat.trusted && actor.role !== "guest";
    if (chat.kind === "private") return this.of(actor.id, household, refresh);
    return this.#find([household ? SHARED_SCOPE : chat.scope], ({ shared }) => household && shared, refresh);
  }

  of(person: string, household: boolean, refresh = true): Promise<Found> {
    const scopes = [scopeOf(person), ...(household ? [SHARED_SCOPE] : [])];
    return this.#find(scopes, (each) => each.person === person || (household && each.shared), refresh);
  }

  async events({ sources, problems: known }: Found, range: Range): Promise<{ events: Event[]; problems: Text[] }> {
    const problems = [...known];
    const events: Event[] = [];
    for (const source of sources.filter(({ stamp }) => stamp)) {
      try {
        const { occurrences, stopped } = await this.#expand(source, range);
        for (const each of occurrences) if (overlaps(each, range)) events.push({ ...each, source });
        const names = joined(stopped.slice(0, MAX_NAMED).map(literal), t("common.comma"));
        if (stopped.length > 0) problems.push(t("calendar.stopped", { names: [names] }));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (this.#unreadable.get(source.key)?.error !== error)
          this.#unreadable.set(source.key, { stamp: source.stamp, at: this.deps.clock.now(), error });
        problems.push([t("calendar.missing", { name: [source.label] }), " ", reasonOf(error)]);
      }
    }
    return { events: events.sort((a, b) => a.start - b.start), problems };
  }

  keep(connection: string, calendars: RemoteCalendar[]): Promise<void> {
    return save(copyFile(this.deps, connection), JSON.stringify({ at: this.deps.clock.now(), calendars }));
  }

  /** Resolves to the reason if it fails. With `anew`, a fetch that is under way does not count. */
  async refresh(connection: Connection, anew = false): Promise<Text | undefined> {
    const { id } = connection;
    if (anew) await this.#fetching.get(id);
    const fetching = this.#fetching.get(id) ?? this.#fetch(connection).finally(() => this.#fetching.delete(id));
    this.#fetching.set(id, fetching);
    return fetching;
  }

  dropCaches(): void {
    this.#expanded.clear();
    this.#copies.clear();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.#fetching.values());
  }

  async #fetch(connection: Connection): Promise<Text | undefined> {
    const { deps } = this;
    try {
      const calendars = await (await import("./remote.ts")).fetchCalendars(deps, connection, this.stopping.signal);
      const [still] = await connectionsOf(deps, deps.store.db, { id: connection.id });
      if (still) await this.keep(connection.id, calendars);
      return undefined;
    } catch (error) {
      if (error instanceof Refusal) return reasonOf(error);
      if (!this.stopping.signal.aborted) deps.log.error({ err: error }, "[calendar] A calendar could not be fetched");
      return literal(deps.secrets.mask(messageOf(error)));
    }
  }

  async #find(scopes: Scope[], sees: (each: Connection & { shared: boolean }) => boolean, refresh: boolean) {
    const remote = await Promise.all(
      (await this.connections()).filter(sees).map((each) => this.#remote(each, refresh)),
    );
    return {
      sources: [...scopes.map((scope) => this.own(scope)), ...remote.flatMap(({ sources }) => sources)],
      problems: remote.flatMap(({ problems }) => problems),
    };
  }

  async #remote(connection: Connection, refresh: boolean): Promise<Found> {
    const { clock } = this.deps;
    const { id, kind, label, person, secrets } = connection;
    let copy = await this.#copy(id);
    let failure: Text | undefined;
    if (Object.keys(secrets).length === 0) failure = whyNoSecret(connection);
    else if (!copy || (refresh && Math.abs(clock.now() - copy.at) > (FRESH_MS[kind] ?? 0))) {
      // A slow fetch goes on, and serves the next question.
      const waiting = new AbortController();
      const late = sleep(clock, WAIT_MS, waiting.signal).then(
        () => "",
        () => "",
      );
      failure = await Promise.race([this.refresh(connection), late]).finally(() => waiting.abort());
      copy = await this.#copy(id);
    }
    const minutes = Math.max(1, Math.round((clock.now() - (copy?.at ?? 0)) / MINUTE));
    const age = { seconds: 60 * (minutes < 120 ? minutes : 60 * Math.round(minutes / 60)) };
    const problem = copy ? t("calendar.stale", { name: label, age }) : t("calendar.missing", { name: label });
    const sources = (copy?.calendars ?? []).map((calendar, at, all): Source => {
      const name = all.length > 1 ? `${label}/${shorten(oneLine(calendar.name), 40) || at + 1}` : label;
      return {
        key: `${id} ${calendar.url ?? at}`,
        name,
        label: literal(name),
        scope: scopeOf(person),
        stamp: copy?.stamp ?? "",
        texts: async () => calendar.objects.map(({ data }) => data),
        remote: { connection, calendar },
      };
    });
    return { sources, problems: failure === undefined ? [] : [joined([problem, failure], " ")] };
  }

  async #copy(id: string) {
    const path = copyFile(this.deps, id);
    const stamp = stampOf(path);
    if (stamp && this.#copies.get(id)?.stamp !== stamp) {
      const text = await textOf(path);
      if (text) this.#copies.set(id, { ...(JSON.parse(text) as Copy), stamp });
    }
    return stamp ? this.#copies.get(id) : undefined;
  }

  /** Expands the months around the range too, since the next question is likely to be about them. */
  async #expand(source: Source, range: Range): Promise<Expansion> {
    const { stamp, scope } = source;
    const key = `${source.key} ${range.zone}`;
    const known = this.#expanded.get(key);
    if (known?.stamp === stamp && known.from <= range.from && known.to >= range.to) return known;
    const failed = this.#unreadable.get(source.key);
    if (failed?.stamp === stamp && this.deps.clock.now() - failed.at < RETRY_MS) throw failed.error;
    const texts = await source.texts();
    let covered = { ...range, from: range.from - 35 * DAY, to: range.to + 370 * DAY };
    let expansion = await job(this.deps, scope, "expand", { texts, range: covered });
    // A dense rule may still fit in little more than the range itself.
    if (expansion.stopped.length > 0) {
      covered = { ...range, to: range.to + DAY };
      expansion = await job(this.deps, scope, "expand", { texts, range: covered });
    }
    this.#expanded.set(key, { ...expansion, ...covered, stamp });
    return expansion;
  }
}
