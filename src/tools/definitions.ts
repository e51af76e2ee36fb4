import * as z from "zod";
import type { ToolDefinition } from "../core/message.ts";
import type { Tool, ToolCall } from "../core/tool.ts";
import { isFields, jsonIn } from "../lib/json.ts";
import { closest } from "../lib/spelling.ts";

// Limits are checked here anyway, and some models refuse keywords outside this set.
const KEYWORDS = new Set([
  "type",
  "description",
  "enum",
  "const",
  "required",
  "properties",
  "items",
  "anyOf",
  "additionalProperties",
]);

const USE_TOOL = "use_tool";

/** What the model is told of each tool, in a fixed order. */
export function definitionsOf(tools: Tool[]): ToolDefinition[] {
  const sorted = tools.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const lines = sorted.flatMap(({ name, signature, description }) =>
    signature === undefined ? [] : `${name}(${signature}) ${description}`.trim(),
  );
  const useTool = {
    name: USE_TOOL,
    description: `Call one of:\n${lines.join("\n")}`,
    input_schema: {
      type: "object" as const,
      properties: { name: { type: "string" }, input: { type: "object" } },
      required: ["name", "input"],
    },
  };
  const defined = sorted.filter(({ signature }) => signature === undefined);
  return [
    ...defined.map((tool) => ({ name: tool.name, description: tool.description, input_schema: inputSchemaOf(tool) })),
    ...(lines.length > 0 ? [useTool] : []),
  ];
}

export function inputSchemaOf({ input, confirms }: Pick<Tool, "input" | "confirms">): ToolDefinition["input_schema"] {
  const whole = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const properties = { ...whole.properties, ...(confirms && { last: { type: "boolean" } }) };
  return { ...plain({ ...whole, properties }), type: "object" };
}

/** The call that one of `use_tool` stands for. Models also write its input as JSON text, or beside the name. */
export function directCall({ name, input }: ToolCall): ToolCall {
  if (name !== USE_TOOL || !isFields(input) || typeof input.name !== "string") return { name, input };
  const { name: meant, input: given, ...beside } = input;
  const inner = (typeof given === "string" ? (jsonIn(given) ?? given) : given) ?? {};
  return { name: meant, input: isFields(inner) ? { ...beside, ...inner } : inner };
}

/** Why a call that names no tool of this turn cannot run. */
export function whyUnknown(name: string, tools: Map<string, Tool>): string {
  if (name === USE_TOOL) return `${USE_TOOL} needs valid JSON with the tool's name and its input.`;
  const meant = closest(name, [...tools.keys()]);
  return `There is no tool "${name}" in this turn.${meant ? ` Did you mean "${meant}"?` : ""}`;
}

function plain(schema: object): object {
  const kept = Object.entries(schema).flatMap(([keyword, value]) => {
    if (!KEYWORDS.has(keyword)) return [];
    if (keyword === "anyOf") return [[keyword, value.map(plain)]];
    if (keyword === "properties") {
      return [[keyword, Object.fromEntries(Object.entries<object>(value).map(([name, each]) => [name, plain(each)]))]];
    }
    if (keyword !== "items" && keyword !== "additionalProperties") return [[keyword, value]];
    const inner = typeof value === "object" ? plain(value) : {};
    return Object.keys(inner).length > 0 ? [[keyword, inner]] : [];
  });
  return Object.fromEntries(kept);
}
