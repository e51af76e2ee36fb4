import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Connection } from "../../core/connector.ts";
import type { Settings } from "../../core/settings.ts";
import { packageRoot } from "../../lib/package-root.ts";
import { searchPath } from "../../lib/processes/programs.ts";
import { eachInSlices, slicer } from "../../lib/slices.ts";
import { linkSkills } from "./availability/prerequisites.ts";
import { requirementChecker } from "./availability/requirements.ts";
import { ChangeTracker } from "./change-tracker.ts";
import { accessOf } from "./config.ts";
import { discover, type Found } from "./discover.ts";
import type { ProvidedSkill, SkillEntry, SkillLocation } from "./entry.ts";
import { locateScript, readSkillFile } from "./folder.ts";
import { loadParsed, type Parsed, type ParsedFile, saveParsed } from "./parsed-cache.ts";
import { remoteSkills } from "./remote.ts";
import { reviewReader } from "./review/stored.ts";
import { describeProblem, invalidSkill, type Skill } from "./skill.ts";
import { SkillSet } from "./skill-set.ts";
import { setupMarker, suppliedReader } from "./supplied.ts";
import { declaredVariables, holdsKey } from "./variables.ts";

// Up to this many skills of the workspace are looked at on every turn, which works on any file system.
const MAX_POLLED = 32;
// Reading one takes about 2 ms.
const MAX_READ_WHILE_OTHERS_WAIT = 32;

export function builtInFolder(): string {
  return join(packageRoot(), "skills");
}

interface Candidate {
  skill: Skill;
  source: string;
  where: SkillLocation;
  changedAt: number;
  unreviewed?: boolean;
}

interface RegistryOptions {
  /** For a running gateway: it watches folders and logs what it loads. */
  watches?: boolean;
  /** Reads these in the workspace's place, and leaves the cache alone: a skill's folder, or a folder of skills. */
  instead?: string;
  provided?: ProvidedSkill[];
  /** The owner's, among which are the keys that they have given to skills. */
  connections?(): Promise<Connection[]>;
}

const mayBeSupplied = (skill: Skill) => !!skill.noticed || declaredVariables(skill).length > 0;

async function parse(
  found: Extract<Found, { folder: string }>,
  source: string,
  changes: ChangeTracker,
): Promise<ParsedFile> {
  const { id, file, folder, stamp } = found;
  const skill = await readSkillFile(id, file);
  if (skill.invalid || source !== "workspace") return { stamp, skill };
  const { noticed, read } = (await import("./needs/notice.ts")).noticeNeeds(skill, folder);
  return { stamp, skill: { ...skill, noticed }, others: read.map((path) => [path, changes.stamp(path)]) };
}

/** Keeps up with a home's skills. The workspace wins over the built-in skills, and both over provided ones. */
export class SkillRegistry {
  readonly #settings: Settings;
  readonly #options: RegistryOptions;
  readonly #provided: ProvidedSkill[];
  #parsed: Parsed | undefined;
  #changes: ChangeTracker | undefined;
  #scanning: Promise<SkillSet> | undefined;
  #latest: SkillSet;
  /** Resolves if the scan that is under way finds many skills to read. */
  #scanIsLong: Promise<void> = Promise.resolve();

  constructor(settings: Settings, options: RegistryOptions = {}) {
    this.#settings = settings;
    this.#options = options;
    this.#latest = new SkillSet(new Map(), [], settings.config.skills);
    this.#provided = [...remoteSkills(settings), ...(options.provided ?? [])];
  }

  /** The skills as `current` last saw them. */
  get latest(): SkillSet {
    return this.#latest;
  }

  /** The skills as they are on disk now. */
  current(): Promise<SkillSet> {
    return this.#upToDate((scan) => scan);
  }

  /** For those who did not put them there: while many new skills are being read, the ones from before. */
  withoutLongWait(): Promise<SkillSet> {
    return this.#upToDate((scan) => Promise.race([scan, this.#scanIsLong.then(() => undefined)]));
  }

  /** For about once a second: finds the changes that sent no event. */
  async sweep(): Promise<void> {
    this.#changes?.sweep();
    await this.current();
  }

  /** Closes the watchers, and makes the next `current` look at everything again. */
  invalidate(): void {
    this.#changes?.close();
    this.#changes = undefined;
  }

  /** `wait` gives `undefined` to stop waiting for a scan. */
  async #upToDate(wait: (scan: Promise<SkillSet>) => Promise<SkillSet | undefined>): Promise<SkillSet> {
    // The event of an edit may be waiting behind the message that followed it.
    if (this.#latest.entries.size > MAX_POLLED) await setImmediate();
    if (this.#scanning && !(await wait(this.#scanning))) return this.#latest;
    if (!this.#scanning && this.#changes && !this.#changes.happened()) return this.#latest;
    this.#scanning ??= this.#scan().finally(() => (this.#scanning = undefined));
    return (await wait(this.#scanning)) ?? this.#latest;
  }

  async #scan(): Promise<SkillSet> {
    let onLong = () => {};
    this.#scanIsLong = new Promise((resolve) => (onLong = resolve));
    this.invalidate();
    const changes = new ChangeTracker(this.#options.watches ?? false);
    changes.poll(setupMarker(this.#settings.home));
    const candidates = await this.#candidates(changes, onLong);
    const connections = candidates.some(({ skill }) => mayBeSupplied(skill)) ? await this.#options.connections?.() : [];
    const { entries, shadowed } = await this.#resolveEntries(candidates, connections ?? [], changes);
    const skillSet = new SkillSet(entries, shadowed, this.#settings.config.skills);
    linkSkills(entries, (name) => skillSet.find(name));
    for (const name of this.#settings.config.skills.always) {
      const baseline = skillSet.find(name);
      if (baseline) baseline.always = true;
      else this.#settings.log.warn(`[skills] skills.always names ${name}, which is not installed`);
    }
    if (this.#options.watches) await this.#logChanges(skillSet);
    this.#changes = changes;
    return (this.#latest = skillSet);
  }

  async #candidates(changes: ChangeTracker, onLong: () => void): Promise<Candidate[]> {
    const before = this.#parsed ?? loadParsed(this.#settings);
    const parsed: Parsed = new Map();
    const { instead } = this.#options;
    const own: Found[] = [];
    let unread = 0;
    const root = instead ?? this.#settings.home.skills;
    await eachInSlices(discover(root, changes, { rootMayBeSkill: instead !== undefined }), (found) => {
      own.push(found);
      if ("stamp" in found && before.get(found.file)?.stamp !== found.stamp) unread++;
      if (unread > MAX_READ_WHILE_OTHERS_WAIT) onLong();
    });
    for (const found of own.length <= MAX_POLLED ? own : []) {
      changes.poll(found.file);
      changes.stamp(dirname(found.file));
    }
    const candidates: Candidate[] = [];
    const pauseIfDue = slicer();
    for (const [index, found] of [...own, ...discover(builtInFolder(), changes)].entries()) {
      await pauseIfDue();
      const { id, file } = found;
      const source = index < own.length ? "workspace" : "built-in";
      if ("broken" in found) {
        const where = { folder: file, hasHandler: false };
        candidates.push({ skill: invalidSkill(id, file, found.broken), source, where, changedAt: 0 });
        continue;
      }
      const { stamp, folder, hasHandler, parent } = found;
      const kept = before.get(file);
      const isCurrent =
        kept?.stamp === stamp && (kept.others ?? []).every(([path, was]) => changes.stamp(path) === was);
      const record = isCurrent ? kept : await parse(found, source, changes);
      for (const [path] of own.length <= MAX_POLLED ? (record.others ?? []) : []) changes.poll(path);
      parsed.set(file, record);
      const changedAt = Number(stamp.slice(stamp.lastIndexOf(":") + 1)) || 0;
      candidates.push({
        skill: record.skill,
        source,
        where: { folder, hasHandler },
        changedAt,
        unreviewed: parent?.installed,
      });
    }
    for (let provided of this.#provided) {
      while (provided.renamed && candidates.some(({ skill }) => skill.id === provided.skill.id))
        provided = provided.renamed();
      candidates.push({ skill: provided.skill, source: provided.source, where: { provided }, changedAt: 0 });
    }
    const same = parsed.size === before.size && [...parsed].every(([file, record]) => before.get(file) === record);
    if (!same && !instead) await saveParsed(this.#settings, parsed);
    this.#parsed = parsed;
    return candidates;
  }

  async #resolveEntries(
    candidates: Candidate[],
    connections: Connection[],
    changes: ChangeTracker,
  ): Promise<{ entries: Map<string, SkillEntry>; shadowed: SkillEntry[] }> {
    const settings = this.#settings;
    // Only the workspace's skills have undeclared needs, so a home without any starts without this code.
    const hasNoticed = candidates.some(({ skill }) => skill.noticed);
    const undeclared = hasNoticed ? await import("./availability/undeclared.ts") : undefined;
    const missingFor = requirementChecker(settings, undeclared?.undeclaredNeeds);
    const suppliedTo = suppliedReader(settings, connections);
    const withReview = reviewReader(settings.home);
    const entries = new Map<string, SkillEntry>();
    const shadowed: SkillEntry[] = [];
    const pauseIfDue = slicer();
    for (const { skill: read, source, where, changedAt, unreviewed } of candidates) {
      await pauseIfDue();
      const { id } = read;
      const winner = entries.get(id);
      if (winner && winner.source !== source) continue;
      const skill = winner
        ? invalidSkill(id, read.file, `${winner.skill.file} has this id too. Rename a folder.`)
        : withReview(read);
      if (where.folder) this.#followScripts(skill, where.folder, changes);
      const supplied = { ...suppliedTo(id, where.folder), unreviewed };
      for (const name of [...declaredVariables(skill), ...supplied.granted])
        settings.secrets.addVariable(name, settings.env[name]);
      const { missing, wanted } = missingFor(skill, where.folder, supplied);
      const access = accessOf(settings.config.skills, id);
      for (const name of access.env) settings.secrets.addVariable(name, settings.env[name]);
      const keyed = where.provided?.holdsKey ?? holdsKey(skill, supplied, settings);
      const logins = undeclared?.savedLogins(
        settings.home,
        { id, supplied, folder: where.folder },
        skill.noticed?.signIns,
      );
      const entry: SkillEntry = {
        runsCode: skill.runsCode && settings.config.skills.scripts_enabled,
        id,
        skill,
        source,
        status: skill.invalid ? "invalid" : missing.length > 0 ? "unavailable" : "available",
        missing,
        wanted,
        supplied,
        problems: skill.problems,
        always: skill.always,
        // Others have a $HOME of their own, so the owner's sign-in does not shut them out.
        holdsKey: keyed || !!logins?.length,
        ownerOnly: keyed && !access.members,
        changedAt,
        // Last, because a spread at the start makes this object several times slower to build.
        ...where,
      };
      if (winner) shadowed.push(entry);
      else entries.set(id, entry);
    }
    this.#followPrograms([...entries.values()], changes);
    return { entries: new Map([...entries].sort(([a], [b]) => (a < b ? -1 : 1))), shadowed };
  }

  #followPrograms(entries: SkillEntry[], changes: ChangeTracker): void {
    const awaited = entries.some(
      ({ source, missing, wanted }) => source === "workspace" && missing.length + wanted.length > 0,
    );
    for (const folder of searchPath(this.#settings.env)) {
      changes.follow(folder);
      if (awaited) changes.poll(folder);
    }
  }

  /** A script's file may come or go while `SKILL.md` stays as it is. */
  #followScripts(skill: Skill, folder: string, changes: ChangeTracker): void {
    for (const script of skill.scripts) {
      if (!("file" in script.code)) continue;
      const expected = join(folder, script.directory ?? "scripts", script.code.file);
      const file = locateScript(folder, script)?.file;
      changes.follow(dirname(file ?? expected));
      if (!file) changes.follow(dirname(join(folder, script.code.file)));
    }
  }

  async #logChanges(skillSet: SkillSet): Promise<void> {
    const { log } = this.#settings;
    await eachInSlices(skillSet.entries.values(), ({ id, skill, status, problems }) => {
      const before = this.#latest.entries.get(id);
      if (before?.skill.revision === skill.revision && before.status === status) return;
      if (status !== "invalid") log.info(status === "available" ? {} : { status }, `[skills] Loaded: ${id}`);
      for (const problem of problems)
        if (problem.severity === "error") log.warn(`[skills] ${describeProblem(problem)}`);
    });
    for (const id of this.#latest.entries.keys()) if (!skillSet.entries.has(id)) log.info(`[skills] Removed: ${id}`);
  }
}
