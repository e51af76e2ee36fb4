/** How many occurrences the model is shown at once, and up to how many come with their notes. */
export const MAX_LISTED = 150;
export const MAX_WITH_NOTES = 20;

export interface Occurrence {
  uid: string;
  /** Names one occurrence of a series: the instant at which its rule has it start. */
  instance?: number;
  title: string;
  location: string;
  notes: string;
  start: number;
  end: number;
  allDay: boolean;
  busy: boolean;
  /** It came in a file, so anyone may have written it. */
  imported: boolean;
  /** When its alarm is due, unless the event was written after that. */
  noticeAt?: number;
}

export interface Range {
  from: number;
  to: number;
  zone: string;
}

export interface Expansion {
  occurrences: Occurrence[];
  /** The titles of events whose dates or rules could not be followed to the end of the range. */
  stopped: string[];
}

/** `start` and `end` are `YYYY-MM-DD` or `YYYY-MM-DDTHH:MM` on the reader's clock. An all-day `end` is the last day. */
export interface EventFields {
  title?: string;
  start?: string;
  end?: string;
  location?: string;
  notes?: string;
  repeat?: string;
  /** Minutes before the start. Below 0, there is no alarm. */
  notice?: number;
}

export function overlaps({ start, end }: Pick<Occurrence, "start" | "end">, { from, to }: Omit<Range, "zone">) {
  return start < to && (end > from || start >= from);
}
