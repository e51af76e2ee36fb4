import * as prompts from "@clack/prompts";
import { claimCode } from "../../access/pairing.ts";
import { PLATFORMS } from "../../app/platforms.ts";
import { loadSettings } from "../../app/settings.ts";
import { findHome } from "../../core/home.ts";
import type { BotCheck, Platform } from "../../core/platform.ts";
import { zoneNamed } from "../../features/reminders/index.ts";
import { Refusal } from "../../lib/errors.ts";
import { machineZone } from "../../lib/zones.ts";
import { isDefaultAnthropic, variableFor } from "../../model/endpoint.ts";
import { type CommonOptions, withServices } from "../context.ts";
import { runnable } from "../output.ts";
import { chooseModel, type ModelFlags } from "./model.ts";
import { answerTo, askText, secretFor, untilAccepted } from "./questions.ts";
import { type Answers, saveSetup, unsetVariables } from "./save.ts";

type Flags = Partial<Record<`${string}Token` | "timezone", string>>;
type Options = CommonOptions & Flags & ModelFlags & { yes?: boolean };
type Bots = Map<Platform, BotCheck>;

export async function setup(options: Options): Promise<void> {
  const { home: _, yes, ...flags } = options;
  const guided = !yes && Object.values(flags).every((flag) => typeof flag !== "string");
  if (guided && !process.stdin.isTTY)
    throw new Refusal('There is no terminal to ask in. Pass the answers as options: see "bellhop setup --help".');
  const unset = unsetVariables(findHome(options.home), process.env);
  // A blank counts as no value, and lets the config be read before the secrets that it names are there.
  const blanks = Object.fromEntries([...unset.values()].map((name) => [name, " "]));
  const settings = await loadSettings({ home: options.home, env: { ...process.env, ...blanks }, logLevel: "warn" });
  const { home, config, env } = settings;
  const tell = guided ? prompts.log.success : console.log;
  if (guided) prompts.intro(`Setting Bellhop up in ${home.root}`);

  const bots: Bots = new Map();
  const answers: Answers = { secrets: {}, variables: {}, config: {} };
  // One from this shell is saved too, since a service would not have it.
  const keep = (key: string, variable: string, value: string | undefined, isNew: boolean) => {
    if (value && (isNew || unset.has(key) || value === process.env[variable]))
      answers.secrets[key] = { value, variable };
  };
  const { endpoint, isNew } = await chooseModel(settings, options, guided, answers);
  const usual = variableFor(endpoint);
  const [key, variable] = [
    `${endpoint.section}.api_key`,
    usual ?? `${endpoint.section.replace(/\W/g, "_").toUpperCase()}_API_KEY`,
  ];
  keep(key, variable, endpoint.api_key, isNew);
  if (answers.secrets[key] && !usual && !unset.has(key)) answers.config[key] = `\${${variable}}`;
  // The key belongs to this address, also in a service that lacks this shell's variables.
  if (answers.secrets[key] && isDefaultAnthropic(endpoint) && env.ANTHROPIC_BASE_URL)
    answers.variables.ANTHROPIC_BASE_URL = env.ANTHROPIC_BASE_URL;

  for (const platform of PLATFORMS) {
    const { name, label, token } = platform;
    const section = config.channels[name];
    if (!section) continue;
    const check = async (value: string) => {
      const found = await platform.check({ ...section, token: value }, config.proxy);
      bots.set(platform, found);
      return `The bot is ${found.bot.name}. ${found.advice?.text ?? ""}`.trim();
    };
    const question = {
      label: `${label} bot token`,
      source: token.source,
      flag: options[`${name}Token`],
      present: section.token,
      check,
    };
    const value = await secretFor(question, settings.secrets, guided);
    keep(`channels.${name}.token`, token.variable, value, value !== section.token);
  }
  const zone = await (guided ? untilAccepted(() => askZone(config.timezone)) : zoneNamed(options.timezone));
  if (zone && zone !== config.timezone) answers.config.timezone = zone;

  const saved = await saveSetup(home, answers);
  tell(`Saved in ${home.root}.`);
  for (const [name, value] of Object.entries(saved)) {
    if (process.env[name] && process.env[name] !== value) tell(`This shell's ${name} overrides the new one. Unset it.`);
  }
  const here = { home: home.root };
  const code = bots.size > 0 ? await withServices(here, claimCode) : undefined;
  for (const [platform, bot] of bots) for (const step of platform.nextSteps(bot, code)) tell(step);
  if (guided && (await answerTo(prompts.confirm({ message: "Start Bellhop now?" }), "It is saved."))) {
    prompts.outro(runnable(here, 'Ctrl-C stops it. "bellhop service install" keeps it running.'));
    return (await import("../start.ts")).start({ ...here, role: "all" });
  }
  (guided ? prompts.outro : tell)(runnable(here, "To start it, run: bellhop start"));
}

async function askZone(present: string | undefined): Promise<string | undefined> {
  const usual = present ?? machineZone();
  const written = await askText(
    `Your time zone or city (Enter ${usual ? `takes ${usual}` : "leaves it to be asked in the chat"})`,
  );
  const zone = written ? await zoneNamed(written) : usual;
  if (zone) prompts.log.success(`Times are in ${zone}.`);
  return zone;
}
