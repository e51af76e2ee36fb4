import { findHome } from "../core/home.ts";
import { withOwnCommands } from "../core/own-command.ts";
import { oneLine } from "../lib/text.ts";

/** Makes each `bellhop …` that a sentence suggests work as written, on the home that this command was given. */
export function runnable(options: { home?: string }, sentence: string): string {
  return withOwnCommands(findHome(options.home), sentence);
}

/** Prints rows as one line of JSON, or as aligned columns for people. */
export function printListing<Row>(
  rows: Row[],
  options: { json?: boolean; home?: string },
  view: { columns(row: Row): Record<string, string | number>; empty: string },
): void {
  if (options.json) return console.log(JSON.stringify(rows));
  const cells = rows.map((row) => view.columns(row));
  const [first] = cells;
  if (!first) return console.error(runnable(options, view.empty));
  const table = [
    Object.keys(first).map((name) => name.toUpperCase()),
    ...cells.map((row) => Object.values(row).map((cell) => oneLine(String(cell)))),
  ];
  const widths = Object.keys(first).map((_, at) => table.reduce((max, row) => Math.max(max, row[at]?.length ?? 0), 0));
  const lines = table.map((row) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  "));
  console.log(lines.map((line) => line.trimEnd()).join("\n"));
}
