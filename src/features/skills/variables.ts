import type { Settings } from "../../core/settings.ts";
import { isSecretName } from "../../lib/secrets.ts";
import { accessOf } from "./config.ts";
import type { Skill } from "./skill.ts";
import { hasConnections, type Supplied } from "./supplied.ts";

const MODEL_VARIABLES = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];

export function declaredVariables(skill: Skill): string[] {
  return [...skill.requires.env, ...skill.optionalEnv];
}

/** The gateway's own tokens, under whatever name, go only to a skill that the config grants them to. */
export function isWithheld(name: string, id: string, { config, env, platforms }: Settings): boolean {
  if (accessOf(config.skills, id).env.includes(name)) return false;
  const { model, providers, channels, web, database } = config;
  const keys = [model, ...Object.values(providers)].map(({ api_key }) => api_key);
  const tokens = [...keys, ...Object.values(channels).map(({ token }) => token), web.token, database];
  const variables = [...MODEL_VARIABLES, ...[...platforms.values()].map(({ token }) => token.variable)];
  return variables.includes(name) || tokens.some((token) => token && env[name]?.trim() === token);
}

/** What a skill's programs get on top of the minimal environment. */
export function variablesFor(skill: Skill, supplied: Supplied, settings: Settings): Record<string, string> {
  const declared = supplied.unreviewed ? [] : declaredVariables(skill);
  const names = [...declared, ...supplied.granted, ...accessOf(settings.config.skills, skill.id).env];
  const granted = names.filter((name) => !isWithheld(name, skill.id, settings));
  const set = granted.flatMap((name) => (settings.env[name] ? [[name, settings.env[name]]] : []));
  return { ...Object.fromEntries(set), ...supplied.entered };
}

export function holdsKey(skill: Skill, supplied: Supplied, settings: Settings): boolean {
  if (hasConnections(supplied)) return true;
  if (skill.noticed?.files.length && accessOf(settings.config.skills, skill.id).read.length > 0) return true;
  const names = [...Object.keys(variablesFor(skill, supplied, settings)), ...skill.requires.config];
  return names.some((name) => isSecretName(name) || /(^|[_.])(auth|pass|pat|cookie|mnemonic|seed)([_.]|$)/i.test(name));
}
