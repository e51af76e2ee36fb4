import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { tempHome } from "../support/home.ts";
import { startService } from "./web-service.ts";

/** An npm registry and a Python index on loopback. Their packages have a library and a command. */
export async function startPackageIndex({ interpreter = "node", engines = {} } = {}) {
  const index = await startService();
  onTestFinished(index.close);
  const manifest = { name: "knot-cli", version: "1.0.0", bin: { knot: "cli.js" }, engines };
  const folder = tempHome({
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": 'exports.knot = "bowline";',
    "package/cli.js": `#!/usr/bin/env ${interpreter}\nconsole.log("tied");`,
  });
  const versions = { "1.0.0": { ...manifest, dist: { tarball: `${index.url}/knot-cli.tgz` } } };
  Object.assign(index.routes, {
    "/knot-cli": { body: { name: "knot-cli", "dist-tags": { latest: "1.0.0" }, versions } },
    "/knot-cli.tgz": { body: execFileSync("tar", ["-cz", "package"], { cwd: folder }) },
    ...wheelRoutes("tide", 'HIGH = "noon"\ndef main(): print("flood")'),
    ...wheelRoutes("wind", 'def main(): print("gale")'),
  });
  return { ...index, env: { NPM_CONFIG_REGISTRY: index.url, PIP_INDEX_URL: `${index.url}/simple/` } };
}

/** For the command `tide`, the package py-tides. */
function wheelRoutes(command: string, code: string) {
  const name = `py_${command}s`;
  const [info, wheel] = [`${name}-1.0.dist-info`, `${name}-1.0-py3-none-any.whl`];
  const folder = tempHome({
    [`${name}.py`]: code,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: py-${command}s\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    [`${info}/entry_points.txt`]: `[console_scripts]\n${command} = ${name}:main\n`,
    [`${info}/RECORD`]: "",
  });
  execFileSync("python3", ["-m", "zipfile", "-c", wheel, `${name}.py`, info], { cwd: folder });
  return {
    [`/simple/py-${command}s/`]: { headers: { "content-type": "text/html" }, body: `<a href="/${wheel}">${wheel}</a>` },
    [`/${wheel}`]: { body: readFileSync(join(folder, wheel)) },
  };
}
