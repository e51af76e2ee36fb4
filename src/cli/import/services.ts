import type { Provider } from "./source.ts";

interface Service {
  /** Without one, it is Anthropic or OpenAI itself, or has no usual address. */
  baseUrl?: string;
  protocol?: Provider["protocol"];
  /** Words in the names of its own models. */
  models?: RegExp;
  /** It takes a model's name without its maker's in front. */
  bareNames?: true;
}

/** The model services that the programs know by name, in the order in which nanobot tries their keys. */
export const SERVICES: Record<string, Service> = {
  openrouter: { baseUrl: "https://openrouter.ai/api/v1" },
  orcarouter: { baseUrl: "https://api.orcarouter.ai/v1" },
  edenai: { baseUrl: "https://api.edenai.run/v3" },
  opencode: { baseUrl: "https://opencode.ai/zen/v1", bareNames: true },
  opencode_zen: { baseUrl: "https://opencode.ai/zen/v1", bareNames: true },
  opencode_go: { baseUrl: "https://opencode.ai/zen/go/v1" },
  huggingface: { baseUrl: "https://router.huggingface.co/v1" },
  skywork: { baseUrl: "https://api.apifree.ai/agent/v1", models: /skywork|skyclaw/ },
  aihubmix: { baseUrl: "https://aihubmix.com/v1", bareNames: true },
  siliconflow: { baseUrl: "https://api.siliconflow.cn/v1" },
  novita: { baseUrl: "https://api.novita.ai/openai" },
  volcengine: { baseUrl: "https://ark.cn-beijing.volces.com/api/v3" },
  volcengine_coding_plan: { baseUrl: "https://ark.cn-beijing.volces.com/api/coding/v3", bareNames: true },
  byteplus: { baseUrl: "https://ark.ap-southeast.bytepluses.com/api/v3", bareNames: true },
  byteplus_coding_plan: { baseUrl: "https://ark.ap-southeast.bytepluses.com/api/coding/v3", bareNames: true },
  anthropic: { protocol: "anthropic", models: /claude/ },
  openai: { models: /gpt/ },
  deepseek: { baseUrl: "https://api.deepseek.com", models: /deepseek/ },
  gemini: { baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai", models: /gemini|gemma/ },
  zhipu: { baseUrl: "https://open.bigmodel.cn/api/paas/v4", models: /glm/ },
  dashscope: { baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1", models: /qwen/ },
  modelscope: { baseUrl: "https://api-inference.modelscope.cn/v1" },
  moonshot: { baseUrl: "https://api.moonshot.ai/v1", models: /moonshot|kimi/ },
  kimi_coding: { baseUrl: "https://api.kimi.com/coding", protocol: "anthropic", models: /kimi-(for-)?coding/ },
  minimax: { baseUrl: "https://api.minimax.io/v1", models: /minimax/ },
  minimax_anthropic: { baseUrl: "https://api.minimax.io/anthropic", protocol: "anthropic" },
  mistral: { baseUrl: "https://api.mistral.ai/v1", models: /[iae]stral|devstral/ },
  stepfun: { baseUrl: "https://api.stepfun.com/v1", models: /step/ },
  xiaomi_mimo: { baseUrl: "https://api.xiaomimimo.com/v1", models: /mimo/ },
  longcat: { baseUrl: "https://api.longcat.chat/openai/v1", models: /longcat/ },
  ant_ling: { baseUrl: "https://api.ant-ling.com/v1", models: /[lr]ing-/ },
  ollama: { baseUrl: "http://localhost:11434/v1" },
  lm_studio: { baseUrl: "http://localhost:1234/v1" },
  atomic_chat: { baseUrl: "http://localhost:1337/v1" },
  ovms: { baseUrl: "http://localhost:8000/v3" },
  nvidia: { baseUrl: "https://integrate.api.nvidia.com/v1", models: /nemotron/ },
  groq: { baseUrl: "https://api.groq.com/openai/v1" },
  qianfan: { baseUrl: "https://qianfan.baidubce.com/v2", models: /ernie/ },
  xai: { baseUrl: "https://api.x.ai/v1" },
};

/** Nothing, if its address is not known. */
export function providerFor(name: string, given: Partial<Provider>): Provider | undefined {
  const known = SERVICES[name];
  const protocol = given.protocol ?? known?.protocol ?? "openai";
  if (!known && !given.baseUrl) return undefined;
  let baseUrl = (given.baseUrl ?? known?.baseUrl)?.replace(/\/+$/, "");
  // Anthropic's library adds the version itself, and Ollama has Chat Completions beside its own API.
  if (protocol === "anthropic") baseUrl = baseUrl?.replace(/\/v1$/, "");
  if (name === "ollama") baseUrl = baseUrl?.replace(/(\/v1)?$/, "/v1");
  return { name, protocol, baseUrl, key: given.key };
}

export const UNKNOWN_SERVICE =
  'Bellhop needs an API key and an address that speaks Anthropic\'s API or Chat Completions. Set one up with "bellhop setup".';
