import { expect, it } from "vitest";
import { readNanobot } from "../../../src/cli/import/nanobot.ts";
import { tempHome } from "../../support/home.ts";

const read = (config: object, files = {}) => readNanobot(tempHome({ "config.json": JSON.stringify(config), ...files }));
const key = { apiKey: "key-marker-1" };

it.each([
  ["mimo-v2-pro", { xiaomiMimo: key, groq: key }, "xiaomi_mimo", "mimo-v2-pro"],
  ["step-3", { stepfun: key, groq: key }, "stepfun", "step-3"],
  ["bytedance/seed-2", { byteplus: key }, "byteplus", "seed-2"],
  ["sea-1", { seaCloud: key, groq: key }, "sea_cloud", "sea-1"],
  ["gpt-9", { seaCloud: key, openai: key }, "openai", "gpt-9"],
  ["llama-9", { assemblyai: key, groq: key }, "groq", "llama-9"],
])("finds the provider of %s among %j", (model, providers, provider, name) => {
  expect(read({ agents: { defaults: { model } }, providers }).model).toEqual({ provider, name });
});

it("lists the presets that are not in use", () => {
  const modelPresets = { quick: { model: "claude-x" }, deep: { model: "claude-y" } };
  const { model, skipped } = read({ agents: { defaults: { modelPreset: "quick" } }, modelPresets });
  expect([model?.name, skipped.map(({ what }) => what)]).toEqual(["claude-x", ["The model preset deep"]]);
});

it.each([
  ["Checks.\n\n## Active Tasks\n<!-- Add\n## here -->\n\n## Completed\n- Boiler\n", undefined, ["HEARTBEAT.md"]],
  ["- Fern\n", undefined, ["HEARTBEAT.md"]],
  [
    "By day only.\r\n## active tasks\r\n### Home\r\n- Fern\r\n## Completed\r\n- Boiler\r\n## Later\r\n",
    /^By day only\.\s+## active tasks\s+### Home\s+- Fern\s+$/,
    ['"## Completed" in HEARTBEAT.md'],
  ],
])("brings only the active tasks of the heartbeat %j", (text, brought, left) => {
  const { files, skipped } = read({}, { "workspace/HEARTBEAT.md": text });
  expect(files["HEARTBEAT.md"]).toEqual(brought && expect.stringMatching(brought));
  expect(skipped.map(({ what }) => what)).toEqual(left);
});

it("takes nanobot's own name for a tool back to the server's", () => {
  const server = { command: "ha", enabledTools: ["mcp_Home_Assistant_turn_on", "turn_off"] };
  const { servers } = read({ tools: { mcpServers: { "Home  Assistant!": server } } });
  expect(servers[0]?.entry.tools).toEqual(["turn_on", "turn_off"]);
});

it.each([
  [{ telegram: ["1001|ada", 1001], discord: ["7"], websocket: ["*"] }, false],
  [{ telegram: ["ada", "1002"] }, true],
  [{ telegram: ["*"] }, true],
  [{ telegram: [] }, true],
  [{ telegram: ["1001"], whatsapp: ["+15550100", "+15550101"] }, true],
])("knows whether others could write, with %j", (allowed, isShared) => {
  const channels = Object.entries(allowed).map(([name, allowFrom]) => [name, { enabled: true, allowFrom }]);
  expect(read({ channels: Object.fromEntries(channels) }).isShared).toBe(isShared);
});
