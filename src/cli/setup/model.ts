import * as prompts from "@clack/prompts";
import type { Settings } from "../../core/settings.ts";
import { httpUrl } from "../../lib/config/fields.ts";
import { Refusal } from "../../lib/errors.ts";
import { CheckFailure, checkModel, modelsOf, tryToolCall, windowAdvice } from "../../model/check.ts";
import { modelConfig } from "../../model/config.ts";
import { type Endpoint, endpointOf, isClaude, isSetUp } from "../../model/endpoint.ts";
import { keyVariableOf } from "../../model/service.ts";
import { answerTo, askText, secretFor, untilAccepted } from "./questions.ts";
import type { Answers } from "./save.ts";

const SERVICES = {
  anthropic: { label: "Anthropic", provider: "anthropic", source: "platform.claude.com", base_url: undefined },
  openai: { label: "OpenAI", provider: "openai", source: "platform.openai.com", base_url: undefined },
  openrouter: {
    label: "OpenRouter",
    provider: "openai",
    source: "openrouter.ai/keys",
    base_url: "https://openrouter.ai/api/v1",
  },
  local: { label: "Local server", provider: "openai", source: "its settings", base_url: "http://localhost:11434/v1" },
} as const;

type Service = keyof typeof SERVICES;

export type ModelFlags = Partial<Record<"anthropicKey" | "apiKey" | "baseUrl" | "model" | "workspaceId", string>> & {
  provider?: Service;
};

function serviceOf(endpoint: Endpoint): Service {
  if (endpoint.provider === "anthropic") return "anthropic";
  const variable = keyVariableOf(endpoint);
  return variable === "OPENAI_API_KEY" ? "openai" : variable === "OPENROUTER_API_KEY" ? "openrouter" : "local";
}

/** Settles the provider, its key and the model, checks them, and notes in `answers` what has changed. Returns the key. */
export async function chooseModel(settings: Settings, flags: ModelFlags, guided: boolean, answers: Answers) {
  let service = serviceOf(endpointOf(settings.config, settings.config.model.name));
  if (!guided)
    return settle(settings, flags.provider ?? (flags.anthropicKey ? "anthropic" : service), flags, false, answers);
  // A wrong address, or a server that is not running, leads back to the first question.
  return untilAccepted(async () => {
    service = await askService(service);
    const draft = { ...answers, config: {} };
    const chosen = await settle(settings, service, flags, true, draft);
    Object.assign(answers.config, draft.config);
    return chosen;
  });
}

async function settle(settings: Settings, service: Service, flags: ModelFlags, guided: boolean, answers: Answers) {
  const { config, secrets } = settings;
  const before = endpointOf(config, config.model.name);
  const { label, source } = SERVICES[service];
  const address = flags.baseUrl ?? (guided && service === "local" ? await askAddress(before) : undefined);
  const stays = service === serviceOf(before) && (address ?? before.base_url) === before.base_url;
  const endpoint = stays ? { ...before } : moveTo(settings, service, address, answers);
  const set = (field: string, value: string) => (answers.config[`${endpoint.section}.${field}`] = value);
  if (flags.workspaceId) endpoint.workspace_id = set("workspace_id", flags.workspaceId);

  let listed: string[] | undefined;
  const check = async (api_key: string): Promise<string> => {
    try {
      listed = await modelsOf({ ...endpoint, api_key });
      return "It works.";
    } catch (error) {
      if (!guided || !(error instanceof CheckFailure) || error.kind !== "workspace") throw error;
      const id = await askText("This key needs a workspace. Its id (wrkspc_…, under Settings > Workspaces)");
      if (!id) throw error;
      endpoint.workspace_id = set("workspace_id", id);
      return check(api_key);
    }
  };
  const question = {
    label: `${label} API key`,
    source,
    flag: flags.apiKey ?? flags.anthropicKey,
    present: endpoint.api_key,
    check,
  };
  endpoint.api_key = await secretFor(question, secrets, guided);
  if (!endpoint.api_key && isSetUp(endpoint)) listed = await modelsOf(endpoint);

  const choose = async () => {
    const model = flags.model ?? (guided ? await askModel(listed, endpoint.model) : endpoint.model);
    if (!model && guided) throw new Refusal("This provider needs the name of a model.");
    if (!model)
      throw new Refusal(
        `Name the model with --model${listed ? `, one of: ${listed.join(", ")}` : ""}. Nothing was saved.`,
      );
    if (isSetUp(endpoint))
      (guided ? prompts.log.success : console.log)(await verdictOn({ ...endpoint, model }, listed));
    return model;
  };
  const model = await (guided && isSetUp(endpoint) ? untilAccepted(choose) : choose());
  if (!stays || model !== before.model)
    answers.config["model.name"] =
      endpoint.section.replace(/^model$|^providers\.(.*)/, (_, name) => (name ? `${name}/` : "")) + model;
  return { endpoint, isNew: !stays || endpoint.api_key !== before.api_key };
}

/** Neither the old server's key nor its models go along to the new one. */
function moveTo({ config, env }: Settings, service: Service, address: string | undefined, answers: Answers): Endpoint {
  const { provider } = SERVICES[service];
  const base_url = address ?? SERVICES[service].base_url;
  if (base_url && !httpUrl.safeParse(base_url).success)
    throw new Refusal(`"${base_url}" is no address. It starts with http:// or https://.`);
  Object.assign(answers.config, { "model.provider": provider, "model.base_url": base_url });
  for (const field of ["api_key", "workspace_id", "context_window"]) answers.config[`model.${field}`] = undefined;
  for (const field of ["fast", "fallback", "choices"] as const)
    if ([config.model[field] ?? ""].flat().every((name) => endpointOf(config, name).section === "model"))
      answers.config[`model.${field}`] = undefined;
  const model = { ...modelConfig.parse({}), provider, base_url };
  const endpoint = endpointOf({ ...config, model }, provider === "anthropic" ? model.name : "");
  return { ...endpoint, api_key: env[keyVariableOf(endpoint) ?? ""]?.trim() || undefined };
}

async function askService(initialValue: Service): Promise<Service> {
  const options = Object.entries(SERVICES).map(([value, { label }]) => ({
    value: value as Service,
    label,
    hint: value === "local" ? "Ollama, llama.cpp, LM Studio, or any other Chat Completions address" : undefined,
  }));
  return (
    (await answerTo(prompts.select({ message: "Where does the model run?", options, initialValue }))) ?? initialValue
  );
}

async function askAddress(before: Endpoint): Promise<string> {
  const usual = serviceOf(before) === "local" ? before.base_url : SERVICES.local.base_url;
  return (await askText(`The server's address (Enter takes ${usual})`)) ?? usual;
}

async function askModel(listed: string[] | undefined, present: string): Promise<string> {
  if (!listed?.length) return present || ((await askText("The model's name")) ?? "");
  const options = [...new Set([present, ...listed.toSorted()])].filter(Boolean).map((value) => ({ value }));
  return (
    (await answerTo(prompts.autocomplete({ message: "Which model? (type to search)", options, maxItems: 12 }))) ??
    present
  );
}

async function verdictOn(endpoint: Endpoint, listed: string[] | undefined): Promise<string> {
  const { model } = endpoint;
  if (isClaude(endpoint)) {
    const found = (await checkModel(endpoint)) === "found";
    return found ? `The key works for ${model}.` : `The server does not list ${model}. Check model.name in config.yml.`;
  }
  const { callsTools, contextWindow } = await tryToolCall(endpoint).catch((error: unknown) => {
    if (!(error instanceof CheckFailure) || error.kind !== "missing") throw error;
    throw new Refusal(`The server has no model ${model}.${listed ? ` It has: ${listed.join(", ")}.` : ""}`);
  });
  if (!callsTools)
    throw new Refusal(`${model} did not call a tool, which reminders, memory and skills need. Choose another model.`);
  return `${model} can call a tool. ${windowAdvice(contextWindow) ?? ""}`.trim();
}
