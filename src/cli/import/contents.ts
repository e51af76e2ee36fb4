import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Temporal } from "temporal-polyfill";
import type { BaseServices } from "../../app/services.ts";
import { accountKey } from "../../core/address.ts";
import { OWNER, type Scope } from "../../core/caller.ts";
import type { Home } from "../../core/home.ts";
import type { Db } from "../../core/store.ts";
import { openMemory } from "../../features/memory/index.ts";
import { addJob, pauseJob, planJob } from "../../features/reminders/index.ts";
import { Refusal, unlessRefused } from "../../lib/errors.ts";
import { shortHash } from "../../lib/hash.ts";
import { storable } from "../../lib/text.ts";
import { readTextFile } from "../../lib/text-file.ts";
import { machineZone } from "../../lib/zones.ts";
import { inBatches } from "../../store/batches.ts";
import { addValue, readValues } from "../../store/key-values.ts";
import { paceFor } from "../pace.ts";
import { callerIn } from "./chats.ts";
import { ALREADY_THERE, type Plan } from "./plan.ts";
import type { Note, Source } from "./source.ts";

/** The kind of key-value that names what has been imported, so that what was deleted since does not come back. */
const IMPORTED = "imported";
const IMPORTED_BEFORE = "It was imported before.";
const PASSAGE = /\S[^]{0,999}(?=\s|$)|\S{1,1000}/gu;

/** The context files, the memory, the notes and the jobs. `services` are those of the home as it will be. */
export async function planContents(source: Source, home: Home, services: BaseServices, plan: Plan): Promise<void> {
  const done = await readValues(services.store.db, IMPORTED);
  const markOf = (...parts: unknown[]) => shortHash(JSON.stringify([source.program, ...parts]));
  const record = (db: Db, mark: string) => addValue(db, IMPORTED, mark, "");
  const refused = (what: string) => (error: unknown) => {
    unlessRefused(error);
    return plan.skip(what, (error as Refusal).message);
  };

  for (const [name, text] of Object.entries(source.files)) {
    const path = join(home.root, name);
    if (!existsSync(path)) plan.add(name, async () => create(path, text));
    else plan.skip(name, readTextFile(path) === text ? ALREADY_THERE : "The home has its own, which is kept.");
  }

  const { memory } = source;
  const [memoryFile, memoryMark] = [join(home.memory, "MEMORY.md"), markOf("memory", memory)];
  if (done.has(memoryMark)) plan.skip("MEMORY.md", IMPORTED_BEFORE);
  else if (memory?.trim())
    plan.add(existsSync(memoryFile) ? "MEMORY.md, added to the home's" : "MEMORY.md", async (real) => {
      if (existsSync(memoryFile)) await openMemory(real).files.addMissing(OWNER, "memory", real.secrets.mask(memory));
      else create(memoryFile, real.secrets.mask(memory));
      await record(real.store.db, memoryMark);
    });

  const zone = source.timezone ?? services.config.timezone ?? machineZone() ?? "UTC";
  // Then a chat that is not known here was the owner's too.
  const isAlone =
    !source.isShared &&
    source.accounts.every(({ platform, people }) =>
      people.every((id) => services.config.owner.includes(accountKey(platform, id))),
    );
  const fresh: { note: Note; scope: Scope; at: number }[] = [];
  for (const note of source.notes) {
    if (done.has(markOf(note))) {
      plan.skip("Notes of an earlier import", ALREADY_THERE);
      continue;
    }
    const what = `Notes in ${note.file}`;
    const at = instantOf(note.date, zone) ?? plan.skip(what, `${note.date.slice(0, 30)} is no date.`);
    const caller = note.chat && (await callerIn(services, note.chat).catch(isAlone ? unlessRefused : refused(what)));
    if (at !== undefined && (caller || !note.chat || isAlone))
      fresh.push({ note, at, scope: caller?.chat.scope ?? OWNER });
  }
  const days = fresh.map(({ note }) => note.date.slice(0, 10)).sort();
  if (fresh.length > 0)
    plan.add(`Notes in memory/: ${fresh.length}, from ${days[0]} to ${days.at(-1)}`, async (real) => {
      const { archive } = openMemory(real);
      const add = async ({ db }: { db: Db }, batch: typeof fresh) => {
        for (const { note, scope, at } of batch) {
          const texts = passagesIn(real.secrets.mask(storable(note.text)));
          const thread = `${source.program} ${note.file} ${note.date.slice(0, 10)}`;
          const passages = texts.map((text) => ({
            ref: shortHash(text),
            thread,
            speaker: "Notes",
            at,
            text,
            tainted: 0,
          }));
          while (passages.length > 0) await archive.add(db, scope, passages.splice(0, 1000));
          await record(db, markOf(note));
        }
      };
      return inBatches(real.store, fresh, add, await paceFor(real));
    });

  for (const { id, name, request: given, paused, chat } of source.jobs) {
    const [what, mark] = [`Job "${name}"`, markOf("job", id)];
    const request = { ...given, tz: given.tz ?? zone };
    if (done.has(mark)) {
      plan.skip(what, IMPORTED_BEFORE);
      continue;
    }
    const planned = await callerIn(services, chat)
      .then((caller) => planJob(services, services.store.db, caller, request, services.clock.now()))
      .catch(refused(what));
    if (!planned) continue;
    const when = request.cron_expr ?? request.at ?? `every ${request.every_seconds} s`;
    plan.add(
      `${what}: ${paused ? "paused " : ""}${planned.mode} for ${planned.chat}, ${when} (${planned.tz})`,
      async (real) => {
        const caller = await callerIn(real, chat);
        await real.store.transaction(async ({ db }) => {
          if (!(await record(db, mark))) return;
          const job = await addJob(real, db, caller, request, real.clock.now());
          if (paused) await pauseJob(db, job, "asked", null, real.clock.now());
        });
      },
    );
  }
}

function create(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, text, { flag: "wx", mode: 0o600 });
}

/** A day alone gets a time at which it is that day both in UTC and on the owner's clock. */
function instantOf(date: string, zone: string): number | undefined {
  try {
    const on = (clock: string, time: string) =>
      Temporal.PlainDateTime.from(time).toZonedDateTime(clock).epochMilliseconds;
    return date.length > 10 ? on(zone, date) : (on(zone, `${date}T12:00`) + on("UTC", `${date}T12:00`)) / 2;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return undefined;
  }
}

/** One for each paragraph or list item, under its heading, since search finds and shows a passage whole. */
export function passagesIn(text: string): string[] {
  const passages: string[] = [];
  let heading = "";
  let isUsed = true;
  for (const block of text.split(/\n\s*\n|\n(?=#{1,6} |[-*+] |\d+[.)] )|(?<=^#{1,6} .{1,200})\n/m)) {
    const title = /^#{1,6} (.{1,200})$/.exec(block.trim())?.[1];
    if (title !== undefined) {
      if (!isUsed) passages.push(heading);
      heading = /^\d{4}-\d\d-\d\d$/.test(title) ? "" : title;
      isUsed = !heading;
      continue;
    }
    for (const piece of block.replace(/^\s*[-*+] /, "").match(PASSAGE) ?? []) {
      passages.push(heading ? `${heading}: ${piece.trim()}` : piece.trim());
      isUsed = true;
    }
  }
  return isUsed ? passages : [...passages, heading];
}
