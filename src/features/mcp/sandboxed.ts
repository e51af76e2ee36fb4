import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { pathIn } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import { Refusal } from "../../lib/errors.ts";
import { AddressGuard } from "../../lib/http/address-guard.ts";
import { MEGABYTE } from "../../lib/processes/disk.ts";
import { withKernelLimits } from "../../lib/processes/limits.ts";
import { findProgram } from "../../lib/processes/programs.ts";
import { Sandbox } from "../../lib/processes/sandbox.ts";
import { sandboxHost } from "../skills/index.ts";
import { connectorName, type Server } from "./servers.ts";

/** How to start a local server. */
export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  /** For once it has ended. */
  close?: () => Promise<void>;
}

/** A server that asks for the sandbox never runs without it. */
export async function sandboxedLaunch(server: Server, settings: Settings): Promise<Launch> {
  const { home, config } = settings;
  const sandbox = new Sandbox(sandboxHost(settings));
  const support = await sandbox.support();
  if (support.kind === "none")
    throw new Refusal(`The MCP server ${server.id} is to run in the sandbox, and there is none. ${support.reason}`);
  const { read = [], write = [], hosts = [] } = typeof server.sandbox === "object" ? server.sandbox : {};
  const inHome = (path: string) => pathIn(home, path);
  const missing = [...read, ...write, server.cwd ?? "."].map(inHome).find((path) => !existsSync(path));
  if (missing) throw new Refusal(`${missing} does not exist. The owner can make it, or correct ${server.path}.`);
  const own = join(home.data, "mcp", connectorName(server));
  await mkdir(own, { recursive: true });
  const { command = "", args } = server;
  const cwd = server.cwd ? inHome(server.cwd) : own;
  // Inside, a missing program would show only as a closed connection.
  if (!findProgram(command.includes("/") ? resolve(cwd, command) : command, { ...settings.env, ...server.env }))
    throw new Refusal(`${command} was not found. The owner can install it, or correct ${server.path}.`);
  const { memory_mb, processes, temp_mb, files_mb } = config.skills.limits;
  const limits = {
    memoryBytes: memory_mb * MEGABYTE,
    processes,
    temporaryBytes: temp_mb * MEGABYTE,
    filesBytes: files_mb * MEGABYTE,
    folders: [own],
  };
  const { confined, variables, inBubblewrap, close } = await sandbox.prepare({
    cwd,
    env: { HOME: own, ...server.env },
    read: [...(server.cwd ? [cwd] : []), ...(isAbsolute(command) ? [command] : []), ...read.map(inHome)],
    write: [own, ...write.map(inHome)],
    programs: [command],
    limits,
    guard: new AddressGuard([...config.tools.allow_hosts, ...hosts]).through(config.proxy),
    // The tap is taken for each call, since one server serves every conversation.
    mayReach: async () => true,
  });
  const bounds = { roomBytes: limits.filesBytes, inJail: inBubblewrap };
  const [program = "", ...rest] = confined(withKernelLimits([command, ...args], limits, bounds));
  return { command: program, args: rest, env: variables, cwd, close };
}
