import { DAY } from "../../clock.ts";
import { dayStart } from "../../days.ts";
import { WallClock } from "../../zones.ts";
import type { Reader } from "../part.ts";
import { type Block, emptyCalendar, parseCalendar, seriesIn } from "./document.ts";
import { expand } from "./expand.ts";
import { MAX_LISTED, MAX_WITH_NOTES, type Occurrence } from "./occurrence.ts";
import { Times } from "./times.ts";

const MAX_PREVIEWED = 10;
const LISTED_DAYS = 366;

/** The first occurrence of each of a calendar's first events, cancelled ones too. */
export function previewOf(calendar: Block, zone: string): (Occurrence & { cancelled: boolean })[] {
  const times = new Times(calendar, zone);
  return [...seriesIn(calendar).values()].slice(0, MAX_PREVIEWED).flatMap((events) => {
    const cancelled = cancels(calendar) || events.every((event) => /^CANCELL?ED$/i.test(event.text("STATUS")));
    const copies = events.map((event) => event.copy());
    if (cancelled) for (const event of copies) event.drop("STATUS");
    const one = emptyCalendar();
    one.children = [...calendar.named("VTIMEZONE"), ...copies];
    const start = times.read(events[0]?.first("DTSTART") ?? events[0]?.first("RECURRENCE-ID"));
    // No zone is further than a day from UTC.
    const from = start ? start.wall - DAY : 0;
    const [first] = expand([one], { from, to: from + 40 * DAY, zone }).occurrences;
    const isSeries = events.some((event) => !event.first("RECURRENCE-ID"));
    return first ? { ...first, instance: isSeries ? first.instance : undefined, cancelled } : [];
  });
}

const cancels = (calendar: Block) => /^CANCEL$/i.test(calendar.text("METHOD"));

/** A calendar's coming events for the model, or else its first ones. `undefined` if it has none to show. */
export function calendarText(text: string, { now, zone }: Reader): string | undefined {
  const calendar = parseCalendar(text);
  if (!calendar) return undefined;
  const range = { from: dayStart(now, zone), to: dayStart(now, zone, LISTED_DAYS), zone };
  const { occurrences, stopped } = expand(cancels(calendar) ? [] : [calendar], range);
  const events: (Occurrence & { cancelled?: boolean })[] =
    occurrences.length > 0 ? occurrences.slice(0, MAX_LISTED) : previewOf(calendar, zone);
  if (events.length === 0) return undefined;

  const wall = new WallClock();
  const dayOf = (at: number) => `${wall.parts(at, zone).weekday} ${wall.day(at, zone)}`;
  const lines = events.map(({ title, start, end, allDay, location, notes, cancelled }) => {
    const times = allDay ? [start, end - 1].map(dayOf) : [start, end].map((at) => wall.format(at, zone));
    const parts = [title, [...new Set(times)].join(" – "), location, events.length <= MAX_WITH_NOTES && notes];
    return `${cancelled ? "CANCELLED: " : ""}${parts.filter(Boolean).join(", ")}`;
  });
  return [
    occurrences.length > 0
      ? `A calendar. Its events for a year from today, in ${zone}:`
      : `A calendar with nothing in the coming year. It begins with these, in ${zone}:`,
    ...lines,
    occurrences.length > MAX_LISTED &&
      `${occurrences.length - MAX_LISTED} later ones are left out. If the person adds it with /connect, any range can be listed.`,
    stopped.length > 0 && `The dates of these could not be followed: ${stopped.slice(0, MAX_PREVIEWED).join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}
