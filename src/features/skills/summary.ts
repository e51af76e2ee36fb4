import { shortHash } from "../../lib/hash.ts";
import { shorten } from "../../lib/text.ts";
import type { SkillEntry } from "./entry.ts";

const BUDGET_BYTES = 8000;
/** For the tags around the list, and the line after it. */
const FRAME_BYTES = 110;
const NEWEST_LISTED = 3;
const SHORT_DESCRIPTION = 160;

export interface Summary {
  text: string;
  digest: string;
  /** Set when not all skills fit. */
  listed?: Set<string>;
}

function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function attribute(name: string, value: string): string {
  return ` ${name}="${escapeXml(value).replaceAll('"', "&quot;")}"`;
}

export function summaryLine(entry: SkillEntry, longest = SHORT_DESCRIPTION): string {
  const { description } = entry.skill;
  const looksHarmful = entry.wanted.some(({ verdict }) => verdict === "harmful");
  const missing = looksHarmful ? [] : entry.missing.map(({ name }) => name);
  const attributes = [
    attribute("name", entry.id),
    attribute("status", entry.status),
    entry.always ? attribute("always", "true") : "",
    missing.length > 0 ? attribute("missing", missing.join(", ")) : "",
    looksHarmful ? attribute("warning", "looks harmful") : "",
    entry.ownerOnly ? attribute("for", "owner") : "",
  ];
  return `<skill${attributes.join("")}>${escapeXml(shorten(description, longest))}</skill>`;
}

/** The `<skills>` block. Past its budget descriptions are cut, and then skills are left for the search to find. */
export function summarise(all: SkillEntry[]): Summary {
  // A built-in skill that most people have no use for costs them nothing, and comes by its triggers.
  const isUnlisted = ({ source, skill }: SkillEntry) => source === "built-in" && skill.tags.includes("unlisted");
  const entries = all.filter((entry) => entry.skill.modelInvocable && !isUnlisted(entry));
  let lines = fitting(entries, (entry) => summaryLine(entry, 1024));
  if (lines.size < entries.length) lines = fitting(byClaim(entries), shortLine);
  const left = entries.length - lines.size;
  const more =
    left > 0 ? `\n${left} more are not listed. To search them, give skill_load a few words as the name.` : "";
  const text = `<skills>\n${entries.flatMap(({ id }) => lines.get(id) ?? []).join("\n")}\n</skills>${more}`;
  const digest = shortHash(text);
  return { text, digest, listed: left > 0 ? new Set(lines.keys()) : undefined };
}

/** Where room is short, the usual status goes without saying. */
function shortLine(entry: SkillEntry): string {
  return summaryLine(entry).replace(attribute("status", "available"), "");
}

function fitting(entries: SkillEntry[], lineOf: (entry: SkillEntry) => string): Map<string, string> {
  const lines = new Map<string, string>();
  let bytes = FRAME_BYTES;
  for (const entry of entries) {
    const line = lineOf(entry);
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > BUDGET_BYTES) break;
    lines.set(entry.id, line);
  }
  return lines;
}

/**
 * The newest few come first, since the owner is probably about to try them. Then the shortest: more of them fit, and
 * they give the search the fewest words to go by.
 */
function byClaim(entries: SkillEntry[]): SkillEntry[] {
  const own = entries.filter(({ source }) => source === "workspace");
  const newest = new Set(own.sort((a, b) => b.changedAt - a.changedAt).slice(0, NEWEST_LISTED));
  const rank = (entry: SkillEntry) => {
    if (entry.status !== "available") return 0;
    return entry.always ? 4 : entry.source !== "workspace" ? 3 : newest.has(entry) ? 2 : 1;
  };
  const size = ({ id, skill }: SkillEntry) => id.length + skill.description.length;
  return entries.toSorted((a, b) => rank(b) - rank(a) || size(a) - size(b));
}
