import { existsSync } from "node:fs";
import { loadSettings, type SettingsOptions } from "../../app/settings.ts";
import type { Settings } from "../../core/settings.ts";
import { messageOf, rethrowDefect } from "../../lib/errors.ts";
import { hasModel } from "../../model/endpoint.ts";
import type { Services } from "../../sessions/deps.ts";
import { examine, type Finding, fail, ok, type Verdict, warn } from "./finding.ts";
import { checkFiles, checkNode, checkSandbox, checkSkills } from "./host.ts";
import { checkMemoryFiles } from "./memory-files.ts";
import { checkModels, checkPlatform } from "./remote.ts";
import { checkConnections, checkDatabase, checkDeliveries, checkGateway } from "./stored.ts";
import { checkWeb } from "./web.ts";

type DiagnoseDeps = Services<"home" | "secrets" | "config" | "clock" | "store" | "people">;

type Open = (settings: Settings) => Promise<DiagnoseDeps>;

/** Every check that can be made. Only a config that cannot be read stops the rest. */
export async function diagnose(options: SettingsOptions & { offline?: boolean }, open: Open): Promise<Finding[]> {
  const node = await examine("node", checkNode);
  let settings: Settings;
  try {
    settings = await loadSettings({ ...options, logLevel: "silent" });
  } catch (error) {
    rethrowDefect(error);
    const mistakes = messageOf(error).split("\n");
    return [...node, ...mistakes.map((message) => ({ check: "config", ...fail(message) }))];
  }
  const online = (check: () => Promise<Verdict[]>) => (options.offline ? () => [] : check);
  const checks = {
    config: () => checkConfig(settings),
    // Before the database is opened, which puts its folder's mode right.
    files: () => checkFiles(settings),
    ...Object.fromEntries(
      [...settings.platforms].map(([name, each]) => [name, online(() => checkPlatform(settings, each))]),
    ),
    model: online(() => checkModels(settings)),
    web: () => checkWeb(settings),
    memory: () => checkMemoryFiles(settings),
    sandbox: () => checkSandbox(settings),
    skills: () => checkSkills(settings),
  };
  const found = await Promise.all(Object.entries(checks).map(([name, check]) => examine(name, check)));
  return [...node, ...found.flat(), ...(await examineStored(settings, open))].map((finding) => ({
    ...finding,
    message: settings.secrets.mask(finding.message),
  }));
}

function checkConfig({ home, config }: Settings): Verdict[] {
  const found = [
    ok(existsSync(home.configFile) ? `${home.configFile} is valid.` : `The defaults hold in ${home.root}.`),
  ];
  if (!hasModel(config)) found.push(fail('There is no API key for the model. Run "bellhop setup".'));
  if (!Object.values(config.channels).some(({ token }) => token))
    found.push(warn('There is no bot token, so only the terminal can chat. Run "bellhop setup".'));
  return found;
}

async function examineStored(settings: Settings, open: Open): Promise<Finding[]> {
  let services: DiagnoseDeps;
  try {
    services = await open(settings);
  } catch (error) {
    rethrowDefect(error);
    return [{ check: "database", ...fail(messageOf(error)) }];
  }
  const found = await examine("database", () => checkDatabase(services));
  if (found.every(({ level }) => level === "ok")) {
    found.push(...(await examine("connections", () => checkConnections(services))));
    found.push(...(await examine("gateway", () => checkGateway(services))));
    found.push(...(await examine("deliveries", () => checkDeliveries(services))));
  }
  await services.store.close();
  return found;
}
