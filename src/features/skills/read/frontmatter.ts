import matter from "gray-matter";
import JSON5 from "json5";
import { parseDocument, visit } from "yaml";
import { messageOf, Refusal } from "../../../lib/errors.ts";
import { type Fields, isFields } from "../../../lib/json.ts";
import type { Problem } from "../skill.ts";
import { fieldsOf } from "./values.ts";

const MAX_LINES = 2000;
const MAX_CHARACTERS = 64_000;
// Each misplaced mark costs the parser an error with its stack.
const MAX_MARKS = 5000;
const MARK = /[,:[\]{}&*!|>?%@`]/g;
const OPENING = /^\s*---(?!-)(.*)\n/;
// Frontmatter after a comment, title or conflict marker, or with wrong dashes or none, is known by its first key.
const ODD_OPENING = /^(?:(?:(?:<!--.*-->|# .*|<{7}.*|)\n){0,8}-{3,}[ \t]*\n)?(?=(?:name|description): )/;
const CLOSING = /^(?:-{3,}|\.\.\.)[ \t]*$/m;
const HEADING = /^#{1,6} /m;
// A heading that no key follows, or a paragraph.
const BODY_START = /^#{1,6} (?!.*\n(?:(?:#.*)?\n){0,20}(?:[a-z_][\w-]*:\s| +\S))|(?<=\n\n)(?![\w-]+:\s)[^\s#"'}\]-]/m;
const KEY = /^["']?([\p{L}_][\p{L}\d_ .-]{0,80})["']?:(?=\s|$|[[{"])/u;
const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$/gm;
const PROSE_KEYS = ["name", "description", "summary", "title", "author", "version"];
const STATES_REQUIREMENTS =
  /(?:^|[{,"'])[ \t]{0,40}(?:requires|prerequisites|required_env\w+|bins|os|platforms)["']?:/im;

export interface Frontmatter {
  fields: Fields;
  /** Of each top-level key. */
  lines: Map<string, number>;
  bodyOffset: number;
  problems: Omit<Problem, "file">[];
  /** A key that states requirements could not be read. */
  lostRequirements: boolean;
}

interface Entry {
  key: string;
  line: number;
  source: string;
  /** All that follows the colon. */
  value: string;
}

/** Reads as much as can be read. It refuses only frontmatter that is a program, or too large. */
export function readFrontmatter(text: string): Frontmatter | undefined {
  const opening = OPENING.exec(text) ?? ODD_OPENING.exec(text);
  if (!opening) return undefined;
  const language = opening[1]?.trim().toLowerCase() ?? "";
  if (!/^(?:ya?ml|json|#.*)?$/.test(language)) {
    throw new Refusal(`The frontmatter opens with ---${language}. Only YAML is read, and no code is run: use ---.`);
  }
  const firstLine = opening[0].split("\n").length;
  const { block, length, closed } = delimit(text.slice(opening[0].length));
  const entries = entriesOf(block.replace(CONFLICT_MARKER, ""), firstLine);
  const result: Frontmatter = {
    fields: {},
    lines: new Map(entries.map(({ key, line }) => [key, line])),
    bodyOffset: opening[0].length + length,
    problems: [],
    lostRequirements: false,
  };
  const warn = (line: number, reason: string) => result.problems.push({ line, reason, severity: "warning" });
  if (!OPENING.test(text)) warn(1, "The file does not start with ---. Make that its first line.");
  if (!closed) warn(Math.max(firstLine - 1, 1), "The frontmatter has no closing ---. Add one before the body.");

  const whole = split(block);
  if ("fields" in whole) result.fields = whole.fields;
  else {
    for (const entry of entries) recover(entry, result);
    if (entries.length === 0 && STATES_REQUIREMENTS.test(block)) result.lostRequirements = true;
    if (result.problems.length === 0) warn(firstLine + whole.line, `${whole.reason}. The rest was read key by key.`);
  }
  for (const entry of entries) reread(entry, result.fields);
  for (const [key, value] of Object.entries(result.fields)) result.fields[key.toLowerCase()] ??= value;
  if (!unpackMetadata(result.fields)) {
    const reason = '"metadata" states requirements in text that is not JSON. Check its brackets and quotes.';
    result.problems.push({ line: result.lines.get("metadata") ?? firstLine, reason, severity: "error" });
    result.lostRequirements = true;
  }
  return result;
}

/** Without a closing line, the block ends where the body starts: a later `---` is then a rule in the body. */
function delimit(rest: string): { block: string; length: number; closed: boolean } {
  const closing = CLOSING.exec(rest);
  const upToClosing = rest.slice(0, closing?.index);
  const start = upToClosing.slice(0, MAX_CHARACTERS + 1);
  const heading = start.search(HEADING);
  const holdsBody = heading >= 0 && holdsProse(start.slice(heading)) && !("fields" in parse(start));
  const closed = closing !== null && !holdsBody;
  const block = closed ? upToClosing : upToClosing.slice(0, BODY_START.exec(start)?.index);
  if (block.length > MAX_CHARACTERS || block.split("\n").length > MAX_LINES) {
    throw new Refusal("The frontmatter is over 64,000 characters or 2,000 lines. Move the rest into the body.");
  }
  if ((block.match(MARK)?.length ?? 0) > MAX_MARKS) {
    throw new Refusal("The frontmatter has over 5,000 commas, colons and brackets. Move the rest into the body.");
  }
  const indent = /^ +(?=\w)/.exec(block)?.[0];
  const flush = indent ? block.replaceAll(new RegExp(`^${indent}`, "gm"), "") : block;
  return { block: flush, length: block.length + (closed ? closing[0].length : 0), closed };
}

function holdsProse(text: string): boolean {
  const lines = text.replace(CONFLICT_MARKER, "").split("\n");
  const written = lines.filter((line) => /^[^\s#}\]-]/.test(line));
  return written.length > 0 ? !KEY.test(written[0] ?? "") : lines.some((line) => line.startsWith("- "));
}

type Parsed = { fields: Fields } | { line: number; reason: string };

function split(block: string): Parsed {
  let parsed: Parsed = { fields: {} };
  const refuse = () => {
    throw new Refusal("Frontmatter is never run as code.");
  };
  const yaml = (source: string) => (parsed = parse(source.slice(1)));
  // Passing options also turns off gray-matter's cache, which remembers a failed parse as an empty success.
  matter(`---\n${block}\n---\n`, { engines: { yaml, js: refuse, javascript: refuse } });
  return parsed;
}

function parse(source: string): Parsed {
  try {
    const document = parseDocument(source, { uniqueKeys: false, prettyErrors: false, merge: true, logLevel: "error" });
    const [error] = document.errors;
    if (error) return { line: source.slice(0, error.pos[0]).trimEnd().split("\n").length - 1, reason: error.message };
    visit(document, {
      Scalar(_, node) {
        // Version 1.10 is not 1.1.
        if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source;
      },
    });
    // An alias can make a value hold itself, which JSON refuses.
    const fields: unknown = JSON.parse(JSON.stringify(document.toJS() ?? {}));
    return isFields(fields) ? { fields } : { line: 0, reason: "Expected lines of the form key: value" };
  } catch (error) {
    return { line: 0, reason: messageOf(error).split("\n")[0] ?? "" };
  }
}

function entriesOf(block: string, firstLine: number): Entry[] {
  const entries: Entry[] = [];
  for (const [index, source] of block.split("\n").entries()) {
    const [label, key] = KEY.exec(source) ?? [];
    const last = entries.at(-1);
    const continuesJson = /^["']/.test(source) && /^\s*\{/.test(last?.value ?? "");
    if (label && key && !continuesJson)
      entries.push({ key, line: firstLine + index, source, value: source.slice(label.length) });
    else if (last) Object.assign(last, { source: `${last.source}\n${source}`, value: `${last.value}\n${source}` });
  }
  return entries;
}

function recover(entry: Entry, result: Frontmatter): void {
  const { key, source } = entry;
  const alone = parse(source);
  if ("fields" in alone) return void Object.assign(result.fields, alone.fields);
  const value = PROSE_KEYS.includes(key) ? asProse(entry.value) : repaired(entry);
  const lost = value === undefined;
  const advice = lost ? "It is left out: check its brackets, quotes and indentation" : "It was read as it seems meant";
  const reason = `"${key}" is not valid YAML (${alone.reason}). ${advice}.`;
  result.problems.push({ line: entry.line + alone.line, reason, severity: lost ? "error" : "warning" });
  if (!lost) result.fields[key] = value;
  else if (STATES_REQUIREMENTS.test(source)) result.lostRequirements = true;
}

function asProse(value: string): string {
  const text = value.trim().replace(/^[>|][+-]?\n/, "");
  return text.replace(/^(["'])(.*)\1$/s, "$2").replace(/\s+/g, " ");
}

/** The usual mistakes: tabs, a value that needs quotes, and JSON that lacks its last braces. */
function repaired({ key, value }: Entry): unknown {
  const lines = `${key}: ${value.trimEnd()}`.replaceAll("\t", "  ").split("\n");
  const again = parse(lines.map(quoted).join("\n"));
  return "fields" in again ? again.fields[key] : asJson(value);
}

function quoted(line: string): string {
  const [, label, text = ""] = /^([ -]*[\w-]+: +| *- +(?![\w-]+:))([^\s"'{|>].*)$/.exec(line) ?? [];
  const unclosed = text.split("[").length > text.split("]").length;
  return !label || unclosed || "fields" in parse(`value: ${text}`) ? line : label + JSON.stringify(text);
}

function asJson(text: string): unknown {
  if (!text.trimStart().startsWith("{")) return undefined;
  const mended = ["", "}", "}}", "}}}"].map((missing) => `${text}\n${missing}`);
  for (const each of [...mended, text.trimEnd().replace(/\}$/, "")]) {
    try {
      return JSON5.parse(each);
    } catch {
      // One brace more or less may do it.
    }
  }
  return undefined;
}

/** Where valid YAML still says something else than its author meant. */
function reread({ key, value }: Entry, fields: Fields): void {
  const read = fields[key];
  if (key === "metadata") fields[key] = asJson(value) ?? read;
  if (key === "name" && Array.isArray(read)) fields[key] = asProse(value);
  if (key !== "description" && key !== "summary") return;
  // Only a comment that is set apart is one: "the #1 tool" is text.
  const text = value.replace(/(?:^ ?|[ \t]{2})#(?: .*)?$|\n#.*/gm, "").trim();
  const cut = /^[^"'|>]/.test(text) && /(?:^|\s)#|^![^!]/.test(text);
  if (cut || (typeof read === "object" && read !== null)) fields[key] = asProse(text);
}

/** `metadata`, and each namespace in it, may be JSON in a string. False if requirements are lost in one. */
function unpackMetadata(fields: Fields): boolean {
  const unpack = (section: Fields, key: string) => {
    const text = section[key];
    if (typeof text !== "string" || !text.trimStart().startsWith("{")) return true;
    section[key] = asJson(text);
    return section[key] !== undefined || !STATES_REQUIREMENTS.test(text);
  };
  if (!unpack(fields, "metadata")) return false;
  const metadata = fieldsOf(fields.metadata);
  return Object.keys(metadata).every((key) => unpack(metadata, key));
}
