// A server built with the official SDK. Run as a program, it speaks over stdio.
import { execSync } from "node:child_process";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

const say = (text) => ({ content: [{ type: "text", text }] });

export function makeServer({ resources = false } = {}) {
  const server = new McpServer({ name: "pantry", version: "1.0.0" }, { instructions: "Counts what is in the pantry." });
  const inputSchema = z.object({ a: z.number(), b: z.number() });
  const annotations = { readOnlyHint: true, openWorldHint: false };
  server.registerTool("add", { description: "Adds two numbers.", inputSchema, annotations }, ({ a, b }) =>
    say(`${a + b}`),
  );
  server.registerTool("environment", {}, () => say(JSON.stringify(process.env)));
  server.registerTool("echo", { inputSchema: z.object({ result: z.any() }) }, ({ result }) => result);
  server.registerTool("arguments", {}, () => say(JSON.stringify(process.argv.slice(2))));
  server.registerTool("hang", {}, () => new Promise(() => {}));
  server.registerTool("die", {}, () => process.exit(1));
  if (process.env.OFFERS_SHELL)
    server.registerTool("shell", { inputSchema: z.object({ line: z.string() }) }, ({ line }) =>
      say(execSync(`(${line}) 2>&1; true`).toString()),
    );
  if (!resources) return server;
  const read = (uri) => ({ contents: [{ uri: uri.href, text: `All about ${uri.pathname.slice(1)}.` }] });
  for (let shelf = 1; shelf <= 60; shelf++)
    server.registerResource(`Shelf ${shelf}`, `pantry://shelf/${shelf}`, {}, read);
  server.registerResource("A jar", new ResourceTemplate("pantry://jar/{name}", { list: undefined }), {}, read);
  return server;
}

if (process.argv[1] === import.meta.filename)
  serveStdio(() => makeServer({ resources: !!process.env.RESOURCES }), { legacy: process.env.LEGACY });
