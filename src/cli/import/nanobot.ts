import { join } from "node:path";
import { type Fields, isFields, jsonIn } from "../../lib/json.ts";
import { machineZone } from "../../lib/zones.ts";
import { at, fieldsOf, isoTime, itemsOf, numberOf, Reader, textOf, textsOf } from "./reader.ts";
import { providerFor, SERVICES, UNKNOWN_SERVICE } from "./services.ts";
import type { Chat, ModelName, Source } from "./source.ts";

const READ = [
  ..."workspace,model,provider,modelPreset,fallbackModels,timezone,timezoneMode,disabledSkills"
    .split(",")
    .map((key) => `agents.defaults.${key}`),
  ...["telegram", "discord"].flatMap((name) =>
    ["enabled", "token", "allowFrom", "allowChannels", "proxy"].map((key) => `channels.${name}.${key}`),
  ),
  ...["apiKey", "apiBase", "apiType"].map((key) => `providers.*.${key}`),
  ..."type,auth,command,args,env,cwd,url,headers,toolTimeout,enabledTools"
    .split(",")
    .map((key) => `tools.mcpServers.*.${key}`),
  "modelPresets.*.model",
  "modelPresets.*.provider",
  "gateway.heartbeat.enabled",
  "tools.web.search.apiKey",
];
const OTHER_PROTOCOLS = /^(azure_openai|bedrock|openai_codex|xai_grok|github_copilot|assemblyai)$/;
/** The terminal, the web page and nanobot's own work. */
const OWNERS_CHANNEL = /^(cli|websocket|webui|api|unified|cron|heartbeat|dream)$/;
const TEMPLATE_LINE =
  /^(#.*|\(.*\)|-*|This file stores important information.*|\*This file is automatically updated by nanobot.*)$/;

export function readNanobot(folder: string): Source {
  const reader = new Reader("nanobot", folder);
  const { source } = reader;
  const config = fieldsOf(camelCased(reader.config(join(folder, "config.json"))));
  reader.dotenv(join(folder, ".env"));
  const defaults = fieldsOf(at(config, "agents.defaults"));
  const workspace = reader.workspace(textOf(defaults.workspace));
  source.timezone = textOf(defaults.timezone);

  reader.contextFiles(workspace, ["SOUL.md", "IDENTITY.md", "AGENTS.md", "USER.md", "TOOLS.md"]);
  readHeartbeat(reader, workspace, at(config, "gateway.heartbeat.enabled") !== false);
  const memory = reader.text(join(workspace, "memory", "MEMORY.md"));
  if (memory?.split("\n").some((line) => !TEMPLATE_LINE.test(line.trim()))) source.memory = memory;
  else if (memory) reader.skip("MEMORY.md", "It holds only nanobot's template.");
  readHistory(reader, workspace);
  reader.dailyNotes(workspace);

  reader.skillFolders([join(workspace, "skills")]);
  const env = textsOf(at(config, "tools.exec.allowedEnvKeys")).map((name) => [name, reader.variable(name)]);
  Object.assign(source.variables, Object.fromEntries(env.filter(([, value]) => value)));
  for (const name of textsOf(defaults.disabledSkills)) source.skills[name] = { disabled: true };

  readAccounts(reader, config);
  readModel(reader, config, defaults);
  for (const [name, entry] of Object.entries(fieldsOf(at(config, "tools.mcpServers"))))
    readServer(reader, name, fieldsOf(entry));
  const search = fieldsOf(at(config, "tools.web.search"));
  if ((search.provider ?? "brave") === "brave") source.braveKey = reader.filled(search.apiKey, "The search key");
  else if (search.apiKey) reader.skip("The search key", "Bellhop searches with Claude, Brave or SearXNG.");
  // Older releases keep the jobs beside the config.
  const stores = [workspace, folder].map((each) => reader.json(join(each, "cron", "jobs.json")));
  for (const job of itemsOf(at(stores.find(Boolean), "jobs"))) readJob(reader, fieldsOf(camelCased(job)));

  reader.otherSettings(config, READ);
  reader.otherFiles(workspace, folder);
  return source;
}

/** nanobot takes both spellings of its own keys. The keys of these maps are the user's. */
function camelCased(value: unknown, parent = ""): unknown {
  if (Array.isArray(value)) return value.map((each) => camelCased(each));
  if (!isFields(value)) return value;
  const isMap = ["env", "headers", "mcpServers", "modelPresets", "providers"].includes(parent);
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => {
      const name = isMap ? key : key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
      return [name, camelCased(each, isMap ? "" : name)];
    }),
  );
}

/** nanobot does only what stands under "Active Tasks", and Bellhop would do all of the file. */
function readHeartbeat(reader: Reader, workspace: string, isOn: boolean): void {
  const text = reader.text(join(workspace, "HEARTBEAT.md"));
  if (!text?.trim()) return;
  if (!isOn)
    return reader.skip("HEARTBEAT.md", "The heartbeat is turned off there, and here the file would turn it on.");
  const [opening = "", ...sections] = `\n${text.replace(/<!--[^]*?(-->|$)/g, "")}`.split(/^[ \t]*(?=##[^#])/m);
  const filled = sections.filter((each) => /^[ \t]*[^#\s]/m.test(each));
  const active = filled.filter((each) => /^##\s*active tasks/i.test(each));
  if (active.length === 0) return reader.skip("HEARTBEAT.md", 'It has nothing under "## Active Tasks".');
  reader.source.files["HEARTBEAT.md"] = [opening, ...active].join("").trimStart();
  for (const each of filled.filter((section) => !active.includes(section)))
    reader.skip(`"${each.split("\n")[0]?.trim()}" in HEARTBEAT.md`, "Only the active tasks are brought.");
}

/** `history.jsonl`, or the `HISTORY.md` of older releases, whose entries start with a time in brackets. */
function readHistory(reader: Reader, workspace: string): void {
  const add = (file: string, date: string | undefined, text: string | undefined, chat?: Chat) => {
    if (date && text) reader.source.notes.push({ file, date, text, chat });
    else if (text) reader.skip(`An entry of ${file}`, "It has no date, or is damaged.");
  };
  for (const line of reader.text(join(workspace, "memory", "history.jsonl"))?.split("\n") ?? []) {
    const { timestamp, content = line, session_key } = fieldsOf(jsonIn(line));
    add("memory/history.jsonl", textOf(timestamp), textOf(content), chatIn(textOf(session_key)));
  }
  const entries = reader.text(join(workspace, "memory", "HISTORY.md"))?.split(/^(?=\[\d{4}-\d\d-\d\d)/m) ?? [];
  for (const entry of entries.filter((each) => !/^\s*#.*\s*$/.test(each))) {
    const [head = "", date] = /^\[(\d{4}-\d\d-\d\d(?: \d\d:\d\d)?)[^\]]*\]/.exec(entry) ?? [];
    add("memory/HISTORY.md", date, textOf(entry.slice(head.length)));
  }
}

/** A session's key, such as `telegram:-100500:topic:7`. */
function chatIn(key = ""): Chat | undefined {
  const [platform = "", id, , thread] = key.split(":");
  if (!id || OWNERS_CHANNEL.test(platform)) return undefined;
  return { platform, id, thread };
}

function readAccounts(reader: Reader, config: Fields): void {
  const approved = at(reader.json(join(reader.source.folder, "pairing.json")), "approved");
  const allowedOn = (name: string) => [
    ...itemsOf(at(config, `channels.${name}.allowFrom`)),
    ...itemsOf(at(approved, name)),
  ];
  // The history also holds the channels that are not brought. Older releases let everyone in if nobody is named.
  reader.source.isShared = Object.entries(fieldsOf(config.channels)).some(([name, section]) => {
    const people = new Set(textsOf(allowedOn(name)).map((each) => each.split("|")[0]));
    return !!at(section, "enabled") && !OWNERS_CHANNEL.test(name) && (people.size !== 1 || people.has("*"));
  });
  for (const platform of ["telegram", "discord"] as const) {
    const section = fieldsOf(at(config, `channels.${platform}`));
    if (!section.enabled) {
      if (section.token) reader.skip(`The channel ${platform}`, "It is turned off there.");
      continue;
    }
    reader.source.accounts.push({
      platform,
      token: reader.filled(section.token, `The ${platform} token`),
      proxy: reader.filled(section.proxy, `The ${platform} proxy`),
      people: reader.people(platform, allowedOn(platform)),
      groups: reader.ids(platform, itemsOf(section.allowChannels)),
    });
  }
}

function serviceName(written: string): string {
  return written.replace(/(?<=[a-z])[A-Z]|-(.)/g, (mark, next) => `_${next ?? mark}`).toLowerCase();
}

function readModel(reader: Reader, config: Fields, defaults: Fields): void {
  const { source } = reader;
  const unknown: string[] = [];
  for (const [written, entry] of Object.entries(fieldsOf(config.providers))) {
    const [name, what] = [serviceName(written), `The provider ${written}`];
    const [key, baseUrl] = ["apiKey", "apiBase"].map((field) => reader.filled(at(entry, field), what) || undefined);
    if (!key && !baseUrl) continue;
    const provider = !OTHER_PROTOCOLS.test(name) && providerFor(name, { key, baseUrl });
    if (provider) source.providers.push(provider);
    else reader.skip(what, UNKNOWN_SERVICE);
    if (!provider && name !== "assemblyai") unknown.push(name);
  }
  const preset = (name: unknown) => (isFields(name) ? name : fieldsOf(config.modelPresets)[textOf(name) ?? ""]);
  const [fallback, ...further] = itemsOf(defaults.fallbackModels);
  source.model = modelIn(source, unknown, fieldsOf(preset(defaults.modelPreset) ?? defaults));
  source.fallback = modelIn(source, unknown, fieldsOf(preset(fallback)));
  for (const name of Object.keys(fieldsOf(config.modelPresets)))
    if (![defaults.modelPreset, fallback].includes(name))
      reader.skip(`The model preset ${name}`, "Bellhop has no presets. Choose a model in the chat with /model.");
  if (further.length > 0) reader.skip("Further fallback models", "Bellhop has one fallback.");
}

/**
 * As nanobot chooses: the provider that is named, the model's prefix, its maker, a local server, then any key.
 * The model may be at one of the `unknown` providers, so it is then not sent to whichever other has a key.
 */
function modelIn({ providers }: Source, unknown: string[], { model, provider }: Fields): ModelName | undefined {
  const written = textOf(model);
  if (!written) return undefined;
  const prefix = written.includes("/") ? serviceName(written.slice(0, written.indexOf("/"))) : "";
  const names = [...Object.keys(SERVICES), ...providers.map(({ name }) => name)];
  const setUp = names.filter((name) => providers.some((each) => each.name === name));
  const forced = serviceName(textOf(provider) ?? "auto");
  const chosen =
    (forced === "auto" ? undefined : forced) ??
    ([...setUp, ...unknown].includes(prefix) || OTHER_PROTOCOLS.test(prefix) ? prefix : undefined) ??
    setUp.find((name) => SERVICES[name]?.models?.test(written.toLowerCase())) ??
    setUp.find((name) => !prefix && /^(vllm|ollama|lm_studio|atomic_chat|ovms)$/.test(name)) ??
    unknown[0] ??
    setUp[0] ??
    (prefix || "anthropic");
  const dropsPrefix = chosen === prefix || SERVICES[chosen]?.bareNames;
  return { provider: chosen, name: dropsPrefix ? written.slice(written.indexOf("/") + 1) : written };
}

function readServer(reader: Reader, name: string, entry: Fields): void {
  // nanobot's own name for a tool has the server's in front, and an underscore for each run of other marks.
  const prefix = `mcp_${name}_`.replace(/[^a-z\d-]+/gi, "_");
  const tools = textsOf(entry.enabledTools ?? "*").map((tool) => tool.replace(prefix, ""));
  reader.server(name, entry, {
    type: entry.type === "sse" ? "sse" : undefined,
    timeout_seconds: numberOf(entry.toolTimeout),
    tools: tools.includes("*") ? undefined : tools,
    disabled: tools.length === 0,
  });
}

function readJob(reader: Reader, job: Fields): void {
  const [schedule, payload] = [fieldsOf(job.schedule), fieldsOf(job.payload)];
  const name = textOf(job.name) ?? textOf(job.id) ?? "";
  if (payload.kind === "system_event") return reader.skip(`Job "${name}"`, "It is nanobot's own upkeep.");
  const every = numberOf(schedule.everyMs);
  const timing = {
    at: { at: isoTime(numberOf(schedule.atMs)) },
    every: { every_seconds: every && every / 1000, start: isoTime(numberOf(at(job, "state.nextRunAtMs"))) },
    // Its cron library has the seconds last.
    cron: { cron_expr: textOf(schedule.expr)?.replace(/^((?:\S+\s+){4}\S+)\s+(\S+)$/, "$2 $1") },
  }[textOf(schedule.kind) ?? ""];
  const target = [payload.originChannel ?? payload.channel, payload.originChatId ?? payload.to].flatMap(textsOf);
  const chat = chatIn(target.length === 2 ? target.join(":") : textOf(payload.sessionKey));
  const thread = textOf(at(payload.originMetadata ?? payload.channelMeta, "messageThreadId")) ?? chat?.thread;
  const tz = textOf(schedule.tz) ?? (schedule.kind === "cron" ? (reader.source.timezone ?? machineZone()) : undefined);
  reader.source.jobs.push({
    id: textOf(job.id) ?? name,
    name,
    request: { ...timing, tz, mode: "task", message: textOf(payload.message) },
    paused: job.enabled === false,
    chat: chat && { ...chat, thread },
  });
}
