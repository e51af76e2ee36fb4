import { setFlagsFromString } from "node:v8";
import { claimCode } from "../access/pairing.ts";
import { type ProcessRole, startGateway } from "../app/gateway.ts";
import { loadSettings } from "../app/settings.ts";
import { ownCommand } from "../core/own-command.ts";
import type { Settings } from "../core/settings.ts";
import { saveCodeCache } from "../lib/code-cache.ts";
import { Refusal } from "../lib/errors.ts";
import { endpointOf, hasModel, variableFor } from "../model/endpoint.ts";
import type { CommonOptions } from "./context.ts";

const STOP_TIMEOUT_MS = 4500;
const TUNING_DELAY_MS = 300;

export async function start(options: CommonOptions & { role: ProcessRole }): Promise<void> {
  // Listened for at once, so that a signal during the start ends it cleanly too.
  const signalled = new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  const settings = await loadSettings({ home: options.home });
  process.on("unhandledRejection", (error) => settings.log.error({ err: error }, "[gateway] Unexpected failure"));
  process.on("uncaughtException", (error) => {
    settings.log.error({ err: error }, "[gateway] Stopped by an unexpected failure");
    process.exit(1);
  });
  const hasBot = Object.values(settings.config.channels).some(({ token }) => token);
  const { gateway, ended } =
    hasBot || options.role === "worker" ? await startBot(settings, options.role) : await startTerminal(settings);
  // Not sooner: once a flag has changed, Node compiles its own modules anew instead of using its cache.
  setTimeout(tuneEngine, TUNING_DELAY_MS);

  await Promise.race([signalled, ended]);
  // Work that is cut short here is stored in the database, and the next start resumes it.
  setTimeout(() => process.exit(0), STOP_TIMEOUT_MS);
  await gateway.stop();
  process.exit(0);
}

function tuneEngine(): void {
  saveCodeCache();
  // Left to itself, V8 lets a busy heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  // Node 20 optimises code so early that doing so takes a third of a turn's CPU. Later versions lack this flag.
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
}

async function startBot(settings: Settings, role: ProcessRole) {
  const { log, home, config } = settings;
  const gateway = await startGateway(settings, { role });
  log.info(`[gateway] Started on ${home.root}`);
  if (!hasModel(config))
    log.warn(`[model] There is no API key, so only commands and reminders work. ${keyAdvice(settings)}`);
  if (role !== "worker") pointToConsole(settings);
  const code = role === "worker" ? undefined : await claimCode(gateway.app);
  if (code)
    console.log(`This bot has no owner yet. To become its owner, send it this claim code in a private chat: ${code}`);
  return { gateway, ended: new Promise<void>(() => {}) };
}

function keyAdvice({ config, home }: Settings): string {
  const endpoint = endpointOf(config, config.model.name);
  const variable = variableFor(endpoint);
  return variable ? `Put ${variable} in ${home.envFile}.` : `Set ${endpoint.section}.api_key in ${home.configFile}.`;
}

async function startTerminal(settings: Settings) {
  const { home, log, clock, config } = settings;
  if (!process.stdin.isTTY) {
    const variables = [...settings.platforms.values()].map(({ token }) => token.variable);
    const key = variableFor(endpointOf(config, config.model.name));
    throw new Refusal(
      `There is no bot token, and no terminal to chat in. Put ${variables.join(" or ")}${key ? `, and ${key},` : ""} in ${home.envFile}, ` +
        'or run "bellhop setup".',
    );
  }
  const { TerminalChannel } = await import("../channels/terminal/channel.ts");
  const terminal = new TerminalChannel(clock);
  if (log.level === "info") log.level = "warn";
  pointToConsole(settings);
  console.log(`There is no bot token in ${home.envFile}, so we chat here. /help lists the commands, and /exit ends.\n`);
  return { gateway: await startGateway(settings, { local: [terminal] }), ended: terminal.left };
}

function pointToConsole({ config, home }: Settings): void {
  if (config.web.enabled) console.log(`For a link that opens the console, run: ${ownCommand(home, "web")}`);
}
