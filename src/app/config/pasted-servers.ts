const KEY = /^(\s*|\{.*)"mcpServers"\s*:/;
const DESKTOP_KEY = /"(globalShortcut|preferences)"\s*:/;

const isContent = (line: string) => /^\s*[^\s#]/.test(line);
const isTopLevel = (line: string) => /^[^\s#]/.test(line);

/**
 * Makes YAML of an `"mcpServers"` block that was pasted from a JSON file with its indentation, its last comma or the
 * file's outer braces. Each line stays in its place, so an error still names the right one.
 */
export function withPastedServers(source: string): string {
  const lines = source.split("\n");
  const start = lines.findIndex((line) => KEY.test(line));
  const key = lines[start];
  if (key === undefined) return source;
  const parent = key.startsWith("{") ? start : lines.slice(0, start).findLastIndex(isTopLevel);
  const above = lines[parent] ?? "";
  const next = lines.findIndex((line, at) => at > start && /^\w/.test(line));
  const last = lines.slice(0, next === -1 ? undefined : next).findLastIndex(isContent);
  // YAML takes no tab for indentation.
  const joined = () =>
    lines.map((line, at) => (at > parent && at <= last ? line.replace(/^\t/, " ") : line)).join("\n");
  if (above.startsWith("{")) {
    // A config that is JSON from its first line is YAML already.
    const isAfterKeys = lines.slice(0, parent).some((line) => isTopLevel(line) && line.trim() !== "---");
    if (!isAfterKeys && !DESKTOP_KEY.test(source)) return source;
    lines[parent] = `mcpServers: ${above}`;
    return joined();
  }
  const isInText = lines.slice(Math.max(0, parent), start).some((line) => /[:-] +[|>][+\d-]*\s*$/.test(line));
  if (isInText) return source;
  if (!/^["']?mcp(Servers)?["']?\s*:/.test(above)) lines[start] = key.trimStart();
  lines[last] = lines[last]?.replace(/\},(?=\s*$)/, "}") ?? "";
  return joined();
}
