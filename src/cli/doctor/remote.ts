import type { Platform } from "../../core/platform.ts";
import type { Settings } from "../../core/settings.ts";
import { MINUTE } from "../../lib/clock.ts";
import { CheckFailure, checkModel, windowAdvice } from "../../model/check.ts";
import { type Endpoint, endpointOf, hasModel, isClaude, isSetUp } from "../../model/endpoint.ts";
import { askServer } from "../../model/server-facts.ts";
import { fail, ok, type Verdict, warn } from "./finding.ts";

export async function checkPlatform({ config }: Settings, platform: Platform): Promise<Verdict[]> {
  const section = config.channels[platform.name];
  if (!section?.token) return [];
  const { bot, advice } = await platform.check({ ...section, token: section.token }, config.proxy);
  const works = ok(`The token is that of ${bot.name}.`);
  return advice ? [works, (advice.fatal ? fail : warn)(advice.text)] : [works];
}

export async function checkModels({ config }: Settings): Promise<Verdict[]> {
  if (!hasModel(config)) return [];
  const { name, fast, fallback = name, choices } = config.model;
  const names = [...new Set([name, fast, fallback, ...choices])];
  const verdicts = await Promise.all(names.map((each) => checkOne(endpointOf(config, each), each)));
  const working = names.filter((_, at) => !verdicts[at]);
  // One refused key is the same finding for each of its models.
  const distinct = new Map(verdicts.flatMap((verdict) => (verdict ? [[verdict.message, verdict]] : [])));
  return [...(working.length > 0 ? [ok(`The key works for ${working.join(", ")}.`)] : []), ...distinct.values()];
}

async function checkOne(endpoint: Endpoint, name: string): Promise<Verdict | undefined> {
  if (!isSetUp(endpoint)) return fail(`${name} needs ${endpoint.section}.api_key in config.yml.`);
  try {
    const found = await checkModel(endpoint);
    if (found === "unlisted")
      return warn(
        `${endpoint.base_url} lists none of the models, as some servers never do. To be sure, run: bellhop ask hi`,
      );
    if (found === "missing") return fail(`There is no model ${name}. Correct its name under "model" in config.yml.`);
  } catch (error) {
    if (!(error instanceof CheckFailure)) throw error;
    return (error.isLoading ? warn : fail)(error.message);
  }
  const facts = isClaude(endpoint) ? {} : await askServer(endpoint, AbortSignal.timeout(2 * MINUTE));
  const advice = windowAdvice(Math.min(facts.contextWindow ?? Infinity, endpoint.context_window ?? Infinity));
  return advice ? warn(`${name} works. ${advice}`) : undefined;
}
