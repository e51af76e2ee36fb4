// Makes a fresh clone runnable: installs and builds, each only if its inputs have changed since the last time.
// With --prepare, npm is calling: after an install of its own, or before it packs.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const at = (...path) => join(root, ...path);
const stampOf = (inputs) => createHash("sha256").update(JSON.stringify(inputs)).digest("hex");

function unlessDone(stampFile, inputs, what, command, args) {
  const stamp = stampOf(inputs);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  console.error(`${what}…`);
  const shell = command === "npm" && process.platform === "win32";
  const { status } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], shell });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(stampFile, stamp);
}

function install(lock) {
  const stampFile = at("node_modules", ".installed");
  // The SQLite addon is built for one major version of Node.
  const inputs = [lock, process.versions.modules];
  if (!process.argv.includes("--prepare") || process.env.npm_command === "pack") {
    const args = ["ci", "--include=dev", "--no-audit", "--no-fund", "--no-dry-run"];
    return unlessDone(stampFile, inputs, "Installing", "npm", args);
  }
  if (!existsSync(at("node_modules", "esbuild"))) {
    console.error(
      "Bellhop cannot be built without its development dependencies.\n" +
        'In a clone, run "npm ci" and then "npm prune --omit=dev --ignore-scripts".\n' +
        'To install it globally from git, run "npm pack URL", and give the file that it names to "npm install --global".',
    );
    process.exit(1);
  }
  if (["ci", "install"].includes(process.env.npm_command)) writeFileSync(stampFile, stampOf(inputs));
}

function build(lock) {
  const sources = ["src", "scripts"].flatMap((folder) =>
    readdirSync(at(folder), { recursive: true }).map((file) => at(folder, file)),
  );
  const changed = [at("package.json"), ...sources].map((file) => [file, statSync(file).mtimeMs]);
  unlessDone(at("dist", ".built"), [lock, changed], "Building", process.execPath, ["scripts/build.mjs"]);
}

if (existsSync(at("src", "cli.ts"))) {
  const lock = readFileSync(at("package-lock.json"), "utf8");
  install(lock);
  build(lock);
}
