import type { Connection } from "../../core/connector.ts";
import { DAY } from "../../lib/clock.ts";
import type { Occurrence } from "../../lib/documents/ical/occurrence.ts";
import { literal } from "../../lib/markdown/literal.ts";
import { WallClock } from "../../lib/zones.ts";
import { joined, type Text, t } from "../../locales/text.ts";

export const wall = new WallClock();

export function whenOf({ start, end, allDay }: Pick<Occurrence, "start" | "end" | "allDay">, zone: string): Text {
  const day = (at: number): Text => ({ at, zone, only: "day" });
  const time = (at: number): Text => ({ at, zone, only: "time" });
  if (allDay) return end - start > 1.5 * DAY ? [day(start), " – ", day(end - 1)] : day(start);
  const until = wall.day(start, zone) === wall.day(end, zone) ? ["–", time(end)] : [" – ", day(end), " ", time(end)];
  return [day(start), " ", time(start), end > start ? until : ""];
}

export function inWords(event: Occurrence, zone: string, repeats = false): Text {
  const parts = [literal(event.title), whenOf(event, zone), literal(event.location)];
  return [joined(parts, t("common.comma")), repeats ? " 🔁" : ""];
}

export function whyNoSecret({ locked, label }: Connection): Text {
  return locked ? t("connect.locked", { name: label }) : t("calendar.noSecret");
}
