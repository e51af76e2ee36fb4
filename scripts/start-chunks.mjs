import { relative, sep } from "node:path";

// Node takes a third of a millisecond for each file, so what is always loaded together becomes one chunk.
// Each holds these modules and all that they use, unless an earlier one has it.
const ROOTS = {
  settings: /^app\/settings\.ts$/,
  services: /^(app\/services|store\/sqlite\/open)\.ts$/,
  gateway: /^(cli\/start|features\/[^/]+\/feature|channels\/render|api\/start|model\/(connect|adapter))\.ts$/,
  telegram: /^channels\/telegram\/channel\.ts$/,
  anthropic: /^model\/providers\/anthropic\/client\.ts$/,
};

// What these commands share with the gateway is split off, so that they need not load the rest of it.
const LISTINGS = /^cli\/((reminders|people)\/actions|skills\/list|operator\/status)\.ts$/;

// These stay apart, so that `--help` and the reader of documents load none of the above.
const BASE = /^lib\/(errors|clock|text|json|hash|package-root|documents\/(unreadable|limits))\.ts$/;

/**
 * The groups for Rolldown's code splitting, read from a build without any. Its own search for a group's dependencies
 * would follow every re-export of an index.ts, used or not.
 */
export function startChunks(source, chunks) {
  const nameOf = (id) => relative(source, id).replaceAll(sep, "/");
  const byName = new Map(chunks.filter(({ isEntry }) => !isEntry).map((chunk) => [chunk.fileName, chunk]));
  function usedBy(roots) {
    const reached = new Set(chunks.filter(({ moduleIds }) => moduleIds.some((id) => roots.test(nameOf(id)))));
    for (const { imports } of reached) for (const file of imports) if (byName.has(file)) reached.add(byName.get(file));
    return new Set([...reached].flatMap(({ moduleIds }) => moduleIds));
  }
  const listings = usedBy(LISTINGS);
  const merged = Object.entries(ROOTS).flatMap(([name, roots]) => {
    const modules = usedBy(roots);
    const whole = { name, test: (id) => modules.has(id), includeDependenciesRecursively: false };
    const part = { ...whole, name: "listings", test: (id) => modules.has(id) && listings.has(id) };
    return name === "gateway" ? [part, whole] : whole;
  });
  // It loads the others.
  const loader = { name: "code-cache", test: (id) => nameOf(id) === "lib/code-cache.ts" };
  return [loader, { name: "base", test: (id) => BASE.test(nameOf(id)) }, ...merged];
}
