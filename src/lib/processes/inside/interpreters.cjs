// Prints what the commands of these packages in ./node_modules run on, one a line. Usage: interpreters.cjs PACKAGE…
const { existsSync, readFileSync } = require("node:fs");
const path = require("node:path");

const read = (file) => (existsSync(file) ? readFileSync(file, "latin1") : "");

for (const name of process.argv.slice(2)) {
  const folder = path.join("node_modules", name);
  const { bin = {}, engines = {} } = JSON.parse(read(path.join(folder, "package.json")) || "{}");
  if (engines.bun && !engines.node) console.log("bun");
  for (const file of typeof bin === "string" ? [bin] : Object.values(bin))
    console.log(/^#!\S*\/env +(?:-S +)?([\w-]+)/.exec(read(path.join(folder, file)))?.[1] ?? "");
}
