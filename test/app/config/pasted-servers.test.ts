import fc from "fast-check";
import { expect, it } from "vitest";
import { parseConfig, printConfig } from "../../../src/app/config/file.ts";
import { withPastedServers } from "../../../src/app/config/pasted-servers.ts";
import { loadSettings } from "../../../src/app/settings.ts";
import { tempHome } from "../../support/home.ts";

const load = async (config: string) =>
  (await loadSettings({ home: tempHome({ "config.yml": config }), env: {}, logLevel: "silent" })).config;

const mcpServers = { "My notes": { command: "notes", args: ["},", "a"], env: { A: "b" } }, sea: { command: "sea" } };
const pastes = [2, 4, "\t"].flatMap((indent) => {
  const block = JSON.stringify({ mcpServers }, null, indent).slice(2, -2);
  const file = JSON.stringify({ globalShortcut: "", mcpServers, preferences: { menuBarEnabled: true } }, null, indent);
  return [block, block.trimStart(), `${block},`, file, JSON.stringify(JSON.parse(file))];
});

it.each([
  ["timezone: UTC\n", ""],
  ["# Mine\n", ""],
  ["web:\n  port: 1\n\n# Mine\n", "\ntimezone: UTC\n"],
  ["owner:\n  - telegram:1\n", "\n\n# Last\n"],
  ["channels:\r\n  telegram:\r\n    allow_from: [1]\r\n", "\r\n"],
])("takes Claude Desktop's servers, however they were copied, between %j and %j", async (before, after) => {
  const rest = await load(before + after);
  for (const pasted of pastes) {
    const config = await load(before + pasted + after);
    expect(config.mcpServers, pasted).toMatchObject(mcpServers);
    expect({ ...config, mcpServers: {} }).toEqual(rest);
    expect(await load(printConfig(parseConfig(before + pasted + after)))).toEqual(config);
  }
});

it("names the right line for a mistake after a pasted block", async () => {
  const config = `timezone: UTC\n${pastes[3]}\nweb: yes\n`;
  await expect(load(config)).rejects.toThrow(`config.yml:${config.split("\n").length - 1}: web`);
});

it.each([
  JSON.stringify({ timezone: "UTC", mcpServers }, null, 2),
  `# Mine\n---\n${JSON.stringify({ mcpServers }, null, 2)}`,
  `mcp:\n${pastes[0]}\n  servers: {}\n`,
  `note: |\n${pastes[2]}\n`,
])("leaves what is right as it is: %j", (config) => {
  expect(withPastedServers(config)).toBe(config);
});

it("keeps the number of lines", () => {
  const line = fc.constantFrom("{", "}", "  },", '  "mcpServers": {', "mcp:", "a: b", "  c: |", "# d", "");
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      expect(withPastedServers(lines.join("\n")).split("\n")).toHaveLength(lines.length);
    }),
    { seed: 1 },
  );
});
