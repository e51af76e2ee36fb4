import { SHARED_SCOPE } from "../../core/caller.ts";
import { connectButton } from "../../core/connector.ts";
import type { Action, ToolContext, ToolResult } from "../../core/tool.ts";
import { DAY } from "../../lib/clock.ts";
import type { Change } from "../../lib/documents/ical/edit.ts";
import { type EventFields, MAX_LISTED, MAX_WITH_NOTES } from "../../lib/documents/ical/occurrence.ts";
import { Refusal } from "../../lib/errors.ts";
import { shortHash } from "../../lib/hash.ts";
import { literal } from "../../lib/markdown/literal.ts";
import { inEnglish, joined, t } from "../../locales/text.ts";
import { type Calendars, type Event, type Found, isUntrusted, OWN_UID, type Source } from "./calendars.ts";
import { fileOf, offer, rememberGroup } from "./chat.ts";
import { clashesOf } from "./clashes.ts";
import type { CalendarInput } from "./feature.ts";
import { editOwn, job } from "./files.ts";
import { freeTimes } from "./free.ts";
import { endOfRange, localTime, rangeOf } from "./range.ts";
import { inWords, whyNoSecret } from "./words.ts";

const MAX_TEXT_LENGTH = 4000;
const NOTICE_MINUTES = { timed: 30, allDay: 360, max: 14 * 1440 };
const DONE = { add: "calendar.added", update: "calendar.changed", remove: "calendar.removed" } as const;

const seriesId = (source: Source, uid: string) => shortHash(`${source.key} ${uid}`).slice(0, 8);
const idOf = ({ source, uid, instance }: Event) =>
  seriesId(source, uid) + (instance === undefined ? "" : `@${(instance / 1000).toString(36)}`);

export async function assessCalendar(
  calendars: Calendars,
  input: CalendarInput,
  context: ToolContext,
): Promise<Action | undefined> {
  const { action, id: _, ...given } = input;
  if (!context.tainted || !(action in DONE)) return undefined;
  const target = action === "add" ? undefined : await targetOf(calendars, input, context);
  if (target?.source.remote) requireWritable(target.source.remote, context);
  const zone = context.actor.timezone ?? "UTC";
  const present = target && (await asItStands(calendars, target, zone));
  const isSeries = present?.instance !== undefined && target?.instance === undefined;
  const fields = Object.values(given).filter((value) => value !== undefined);
  const event = present ? inWords(present, zone, isSeries) : literal(target?.title ?? "");
  const what = [joined([event, literal(fields.join(", "))], " → ")];
  const removal = isSeries ? "calendar.askRemoveSeries" : "calendar.askRemove";
  const content = [input.title, input.location, input.notes].filter((value) => value !== undefined);
  return {
    summary: t(action === "remove" ? removal : "calendar.askSave", { what }),
    steerable: true,
    content: action === "add" ? content : undefined,
  };
}

/** What a removal would take. Nothing is saved. */
async function asItStands({ deps }: Calendars, target: Awaited<ReturnType<typeof targetOf>>, zone: string) {
  const { source, text, uid, instance } = target;
  const change: Change = { action: "remove", uid, instance, fields: {}, zone, now: deps.clock.now() };
  return (await job(deps, source.scope, "change", { text, change })).shown;
}

export async function runCalendar(
  calendars: Calendars,
  input: CalendarInput,
  context: ToolContext,
): Promise<ToolResult> {
  const { action } = input;
  const { deps } = calendars;
  if (action === "export") {
    const source = chosen(await calendars.seenBy(context, false), input.calendar);
    return { text: "The file goes with the reply.", confirmation: await fileOf(deps, source, context) };
  }
  const zone = context.actor.timezone;
  if (action !== "list" && action !== "free") {
    if (!zone) throw new Refusal("Ask which city they are in, and set their time zone with `settings` first.");
    return change(calendars, action, input, context, zone);
  }
  const range = rangeOf({ from: input.from, to: endOfRange(input.to, zone ?? "UTC") }, zone ?? "UTC", deps.clock.now());
  if (action === "free") return { text: await freeTimes(calendars, context, input.with, range) };

  const found = await calendars.seenBy(context);
  const sources = input.calendar ? [chosen(found, input.calendar)] : found.sources;
  const all = await calendars.events({ ...found, sources }, range);
  const events = all.events.filter(({ title }) => title.toLowerCase().includes(input.title?.toLowerCase() ?? ""));
  const lines = events.slice(0, MAX_LISTED).map((event) => {
    const notes = events.length <= MAX_WITH_NOTES && event.notes ? ` Notes: ${event.notes}` : "";
    return `${idOf(event)} ${inEnglish(inWords(event, range.zone))} [${event.source.name}]${notes}`;
  });
  const text = [
    `Times in ${range.zone}. Calendars: ${found.sources.map(({ name }) => name).join(", ")}.`,
    ...(lines.length > 0 ? lines : ["No events in this range."]),
    events.length > MAX_LISTED && `${events.length - MAX_LISTED} more: ask for a shorter range, or a title.`,
    events.some(({ instance }) => instance) && "An id with @ is one occurrence; the part before @ is its whole series.",
    ...all.problems.map((problem) => `Tell the person: ${inEnglish(problem)}`),
  ];
  const lost = (await calendars.connections()).find(
    ({ person, secrets }) =>
      context.chat.kind === "private" && person === context.actor.id && Object.keys(secrets).length === 0,
  );
  return {
    text: text.filter(Boolean).join("\n"),
    untrusted: events.some(isUntrusted) || all.problems.length > 0,
    confirmation: lost && {
      text: [t("calendar.missing", { name: lost.label }), " ", whyNoSecret(lost)],
      buttons: [[connectButton(lost.kind, t("calendar.reconnect", { name: lost.label }))]],
    },
  };
}

function chosen({ sources }: Found, name = ""): Source {
  const wanted = name.trim().toLowerCase();
  const source =
    sources.find((each) => !wanted || each.name.toLowerCase() === wanted) ??
    sources.find((each) => each.name.toLowerCase().split("/").includes(wanted)) ??
    // An account's only calendar is listed under the account's name.
    sources.find(({ remote }) => remote?.calendar.name.toLowerCase().split("/").includes(wanted)) ??
    sources.find(({ scope }) => scope === SHARED_SCOPE && /^(shared|family)$/.test(wanted));
  if (!source) throw new Refusal(`This chat has these calendars: ${sources.map((each) => each.name).join(", ")}.`);
  return source;
}

async function targetOf(calendars: Calendars, { id = "" }: CalendarInput, context: ToolContext) {
  const [series, at] = id.trim().split("@");
  const instance = at === undefined ? undefined : Number.parseInt(at, 36) * 1000;
  for (const source of series ? (await calendars.seenBy(context, false)).sources : []) {
    const objects = source.remote?.calendar.objects;
    const text = objects
      ? objects.find(({ uid }) => uid === undefined || seriesId(source, uid) === series)?.data
      : source.stamp && (await source.texts())[0];
    const all = text ? await job(calendars.deps, source.scope, "words", { text }) : [];
    const event = all.find(({ uid }) => seriesId(source, uid) === series);
    if (!text || !event) continue;
    if (instance === undefined || Math.abs(instance) < 100_000 * DAY) return { ...event, source, instance, text };
  }
  throw new Refusal("No event has that id. Use the action list, and pass an id from it.");
}

function fieldsOf({ deps }: Calendars, input: CalendarInput, zone: string): EventFields {
  const clean = (text?: string) => {
    if (text && text.length > MAX_TEXT_LENGTH) throw new Refusal(`A field can be ${MAX_TEXT_LENGTH} characters long.`);
    return text && deps.secrets.mask(text).trim();
  };
  const [start, end] = [input.start ?? input.from, input.end ?? input.to].map((time) => time && localTime(time, zone));
  const usual = input.action === "add" ? NOTICE_MINUTES[start?.includes("T") ? "timed" : "allDay"] : undefined;
  const notice = input.notice === undefined ? usual : Math.round(input.notice);
  if (notice && notice > NOTICE_MINUTES.max) throw new Refusal(`notice can be ${NOTICE_MINUTES.max} minutes at most.`);
  const { title, location, notes, repeat } = input;
  return { title: clean(title), location: clean(location), notes: clean(notes), repeat, start, end, notice };
}

async function change(
  calendars: Calendars,
  action: Change["action"],
  input: CalendarInput,
  context: ToolContext,
  zone: string,
): Promise<ToolResult> {
  const { deps } = calendars;
  const fields = fieldsOf(calendars, input, zone);
  if (action === "add" && !(fields.title && fields.start)) throw new Refusal("add needs a title and a start.");
  if (action === "update" && Object.values(fields).every((value) => value === undefined))
    throw new Refusal(
      "Pass the fields to change. To move an event to another calendar, add it there and remove it here.",
    );
  const target = action === "add" ? undefined : await targetOf(calendars, input, context);
  const source = target?.source ?? chosen(await calendars.seenBy(context, false), input.calendar);
  // The same call after a crash writes the same event.
  const uid = target?.uid ?? shortHash(JSON.stringify([context.chat.key, context.turn, input])) + OWN_UID;
  const edit: Change = { action, uid, instance: target?.instance, fields, zone, now: deps.clock.now() };
  const apply = (text: string) => job(deps, source.scope, "change", { text, change: edit });
  const { shown, series, coming } = await (source.remote
    ? changeRemote(calendars, source.remote, uid, apply, context)
    : editOwn(deps, source.scope, apply));
  await rememberGroup(deps, context);

  const repeats = shown?.instance !== undefined && target?.instance === undefined;
  const event = shown ? inWords(shown, zone, repeats) : literal(target?.title ?? fields.title ?? "");
  const moves = action !== "remove" && (fields.start || fields.end || fields.repeat);
  const clashes = await clashesOf(calendars, context, moves ? coming : [], zone);
  const text = joined([t(DONE[action], { event: [event], calendar: [source.label] }), ...clashes.lines]);
  const canUndo = action === "remove" && !source.remote && edit.instance === undefined;
  const data = canUndo && `calendar:add:${source.name}:${await offer(deps, context.chat.scope, series)}`;
  return {
    text: `${inEnglish(text)}\nid: ${seriesId(source, uid)}`,
    confirmation: { text, buttons: data ? [[{ label: t("common.undo"), data }]] : undefined },
    untrusted: clashes.untrusted || (!!target && (!shown || isUntrusted({ ...shown, source }))),
  };
}

function requireWritable({ connection, calendar }: NonNullable<Source["remote"]>, { actor }: ToolContext): void {
  if (!calendar.url) throw new Refusal("That calendar is read-only.");
  if (connection.person !== actor.id) throw new Refusal("Only the person who connected that calendar can change it.");
  if (!connection.secrets.password) throw new Refusal(inEnglish(whyNoSecret(connection)));
}

async function changeRemote<Result extends { text: string; isEmpty: boolean }>(
  calendars: Calendars,
  { connection, calendar }: NonNullable<Source["remote"]>,
  uid: string,
  apply: (text: string) => Promise<Result>,
  context: ToolContext,
): Promise<Result> {
  requireWritable({ connection, calendar }, context);
  const object = calendar.objects.find((each) => each.uid === uid);
  const result = await apply(object?.data ?? "");
  const server = new (await import("./remote.ts")).CalDav(calendars.deps, connection, context.signal);
  const url = object?.url ?? `${calendar.url}${uid.replace("@", "-")}.ics`;
  const written = await server.write(url, object?.etag, result.isEmpty ? undefined : result.text);
  await calendars.refresh(connection, true);
  if (written || !object) return result;
  throw new Refusal(
    "The event was changed elsewhere meanwhile, so nothing was written. List it again, and tell the person.",
  );
}
