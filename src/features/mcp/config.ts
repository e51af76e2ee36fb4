import * as z from "zod";
import { count, flag, httpUrl, list, text } from "../../lib/config/fields.ts";
import { isFields } from "../../lib/json.ts";

const variables = z.record(z.string(), z.string().default("")).default({});
const otherProgramsOwn = z.unknown().optional().describe("Another program's key. It has no effect here.");
const transport = z.enum(["stdio", "sse", "http", "streamable-http", "streamable_http", "streamableHttp"]).optional();

const openings = z.strictObject({
  read: list(text).describe("Files and folders that it may read."),
  write: list(text).describe("Files and folders that it may change."),
  hosts: list(text.toLowerCase()).describe("Private hosts that it may reach."),
});

const server = z
  .strictObject({
    type: transport,
    transport: transport.describe("The same as type."),
    command: text.optional().describe("The program of a local server."),
    args: z.array(z.string()).default([]),
    env: variables,
    cwd: text.optional().describe("Where it runs. Default: the home."),
    sandbox: z
      .union([flag, openings])
      .default(false)
      .describe("Runs a local server in the skills' sandbox: true, or what to open to it."),
    url: httpUrl.optional().describe("The address of a remote server."),
    serverUrl: httpUrl.optional().describe("The same as url."),
    headers: variables,
    oauth: z
      .strictObject({
        client_id: text.optional().describe("Of an app that you have registered there."),
        client_secret: text.optional(),
        scope: text.optional().describe("Default: what the server asks for."),
      })
      .optional(),
    description: text.optional().describe("Tells the model when to use it."),
    tools: list(text).describe("Only these tools are offered. A * stands for any text."),
    disabledTools: list(text).describe("These tools are not offered."),
    timeout_seconds: count(1, 3600).default(60),
    trusted: flag.default(false).describe("Its tools take no tap, even while fetched text is in the prompt."),
    autoApprove: otherProgramsOwn,
    alwaysAllow: otherProgramsOwn,
    timeout: otherProgramsOwn,
    disabled: flag.default(false),
  })
  .refine(({ command, url, serverUrl }) => !command !== !(url ?? serverUrl), "give either a command or a url")
  .refine(({ command, sandbox }) => command || !sandbox, "sandbox is only for a server with a command");

export const serversConfig = z
  .preprocess(
    // The block may be pasted with its key, or as the whole file.
    (value) =>
      isFields(value) && isFields(value.mcpServers) ? { ...serversBeside(value), ...value.mcpServers } : value,
    z.record(z.string().min(1).max(100), server),
  )
  .default({})
  .describe("MCP servers, each of which appears as a skill.");

function serversBeside(file: Record<string, unknown>) {
  const isServer = (entry: unknown) => isFields(entry) && (entry.command ?? entry.url ?? entry.serverUrl);
  return Object.fromEntries(Object.entries(file).filter(([, entry]) => isServer(entry)));
}

export const mcpConfig = z.strictObject({
  servers: serversConfig,
  mcpServers: serversConfig,
  globalShortcut: otherProgramsOwn,
  preferences: otherProgramsOwn,
});

export type ServerConfig = z.infer<typeof server>;

declare module "../../core/settings.ts" {
  interface Config {
    mcp: z.infer<typeof mcpConfig>;
    mcpServers: z.infer<typeof serversConfig>;
  }
}
