/** At most `max` UTF-16 units, with an ellipsis where it was cut. No surrogate pair is parted. */
export function shorten(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Control characters go too, so that the text cannot steer a terminal or reverse what follows it. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ").trim();
}

/** PostgreSQL refuses NUL, and the models' APIs refuse half of a surrogate pair. */
export function storable(text: string): string {
  return text.replaceAll("\0", "").toWellFormed();
}

/** For English that is never translated: logs, the command line and what the model reads. */
export function counted(count: number, one: string, many: string): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Without the control characters by which a text could steer a terminal. Line breaks and tabs stay. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** For a prompt: the text between tags that it cannot close. Nothing, for no text. */
export function tagged(tag: string, text: string | undefined, attributes = ""): string {
  return text ? `<${tag}${attributes}>\n${text.replaceAll(`</${tag}`, `< /${tag}`)}\n</${tag}>` : "";
}

/** Quoted, if a shell would not take it as one word as it is. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
