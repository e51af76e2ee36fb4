import { homedir } from "node:os";
import { join } from "node:path";
import type { Fields } from "../../../lib/json.ts";
import { at, fieldsOf, itemsOf, numberOf, textOf, textsOf } from "../reader.ts";
import type { Account, Source } from "../source.ts";
import { type Installation, openInstallation } from "./installation.ts";
import { readJobs } from "./jobs.ts";
import { readModels } from "./models.ts";

const under = (section: string, keys: string) => keys.split(" ").map((key) => `${section}.${key}`);
const ACCOUNT_KEYS = "enabled botToken token tokenFile apiRoot proxy allowFrom dm.allowFrom accounts defaultAccount";
const READ = [
  ..."$schema meta wizard env secrets auth commands.ownerAllowFrom cron.store cron.enabled".split(" "),
  ...under("agents", "list entries.*.workspace entries.*.model entries.*.agentDir"),
  ...under("agents.defaults", "workspace model models userTimezone"),
  ...under("channels.telegram", `${ACCOUNT_KEYS} groups.*.enabled`),
  ...under("channels.discord", `${ACCOUNT_KEYS} guilds.*.slug guilds.*.channels`),
  ...under("models.providers.*", "apiKey api baseUrl"),
  ...under("skills", "load.extraDirs entries.*.enabled entries.*.apiKey entries.*.env"),
  ...under("mcp.servers.*", "enabled type transport command args env cwd workingDirectory url headers auth"),
  ...under("mcp.servers.*", "oauth.scope toolFilter requestTimeoutMs"),
  "tools.web.search.apiKey",
];

export async function readOpenClaw(folder: string): Promise<Source> {
  const installation = await openInstallation(folder);
  const { reader, config, agent, workspace, secret } = installation;
  const { source } = reader;
  source.timezone = textOf(agent.userTimezone);
  reader.contextFiles(workspace, ["SOUL.md", "IDENTITY.md", "AGENTS.md", "USER.md", "TOOLS.md", "HEARTBEAT.md"]);
  source.memory = reader.text(join(workspace, "MEMORY.md")) ?? reader.text(join(workspace, "memory.md"));
  reader.dailyNotes(workspace);
  readSkills(installation);
  for (const platform of ["telegram", "discord"] as const) readAccount(installation, platform);
  source.owners = textsOf(at(config, "commands.ownerAllowFrom")).flatMap((written) => {
    const [, prefix, id] = /^(?:(tg|telegram|discord):)?(?:user:)?(\d+)$/.exec(written) ?? [];
    const platform =
      prefix?.replace("tg", "telegram") ?? source.accounts.find(({ people }) => people.includes(id ?? ""))?.platform;
    return id && platform
      ? `${platform}:${id}`
      : (reader.skip(`The owner ${written}`, "It is no id on Telegram or Discord.") ?? []);
  });
  await readModels(installation);
  readJobs(installation);
  if (/^0+\D*$/.test(textOf(at(agent, "heartbeat.every")) ?? "") && source.files["HEARTBEAT.md"]) {
    delete source.files["HEARTBEAT.md"];
    reader.skip("HEARTBEAT.md", "The heartbeat is turned off there, and here the file would turn it on.");
  }
  for (const [name, entry] of Object.entries(fieldsOf(at(config, "mcp.servers"))))
    readServer(installation, name, fieldsOf(entry));
  const search = fieldsOf(at(config, "tools.web.search"));
  const braveKey = at(config, "plugins.entries.brave.config.webSearch.apiKey") ?? search.apiKey;
  if ((search.provider ?? "brave") === "brave") source.braveKey = secret(braveKey, "The search key");
  else if (search.apiKey) reader.skip("The search key", "Bellhop searches with Claude, Brave or SearXNG.");

  reader.otherSettings(config, READ);
  reader.otherFiles(workspace, folder);
  return source;
}

function readSkills({ reader, config, workspace, agentFolder, secret }: Installation): void {
  const { folder, skills } = reader.source;
  reader.skillFolders([
    join(workspace, "skills"),
    join(workspace, ".agents", "skills"),
    ...(folder === join(homedir(), ".openclaw") ? [join(homedir(), ".agents", "skills")] : []),
    join(folder, "skills"),
    join(agentFolder, "workshop-skills"),
    ...textsOf(at(config, "skills.load.extraDirs")).map((each) => reader.path(each)),
  ]);
  for (const [key, entry] of Object.entries(fieldsOf(at(config, "skills.entries")))) {
    const { enabled, apiKey, env } = fieldsOf(entry);
    const variables = Object.entries(fieldsOf(env)).map(([name, value]) => [name, secret(value, `Variable ${name}`)]);
    skills[key] = {
      disabled: enabled === false,
      apiKey: secret(apiKey, `The key of the skill ${key}`),
      env: Object.fromEntries(variables.filter(([, value]) => value)),
    };
  }
}

function readAccount({ reader, config, tables, secret }: Installation, platform: Account["platform"]): void {
  const { folder, variables, accounts } = reader.source;
  const shared = fieldsOf(at(config, `channels.${platform}`) ?? config[platform]);
  const names = Object.keys(fieldsOf(shared.accounts));
  const hasDefault = names.includes("default") || shared.botToken || shared.token || shared.tokenFile;
  const chosen = textOf(shared.defaultAccount) ?? (hasDefault ? "default" : (names[0] ?? "default"));
  for (const name of names.filter((each) => each !== chosen))
    reader.skip(`The ${platform} account ${name}`, "A home has one bot on each platform.");
  const section = { ...shared, ...fieldsOf(fieldsOf(shared.accounts)[chosen]) };
  if (section.enabled === false) return reader.skip(`The channel ${platform}`, "It is turned off there.");

  const tokenFile = textOf(section.tokenFile);
  const token =
    (tokenFile && textOf(reader.text(reader.path(tokenFile)))) ||
    secret(section.botToken ?? section.token, `The ${platform} token`) ||
    variables[`${platform.toUpperCase()}_BOT_TOKEN`];
  if (tokenFile && !token) reader.skip(`The ${platform} token`, `${tokenFile} is not on this machine.`);
  const files = [`${platform}-${chosen}`, ...(chosen === "default" ? [platform] : [])];
  const paired = [
    ...(tables.channel_pairing_allow_entries ?? [])
      .filter((row) => row.channel_key === platform && row.account_id === chosen)
      .map((row) => row.entry),
    ...files.flatMap((name) =>
      itemsOf(at(reader.json(join(folder, "credentials", `${name}-allowFrom.json`)), "allowFrom")),
    ),
  ];
  const isOn = ([, entry]: [string, unknown]) => at(entry, "enabled") !== false && at(entry, "allow") !== false;
  const allowed = (entries: unknown) => Object.entries(fieldsOf(entries)).filter(isOn);
  // A server of which only some channels are allowed must not be opened whole.
  const groups = allowed(section.groups ?? section.guilds).flatMap(([id, entry]) =>
    Object.keys(fieldsOf(at(entry, "channels"))).length > 0 ? allowed(at(entry, "channels")).map(([each]) => each) : id,
  );
  const people = [...itemsOf(section.allowFrom ?? at(section, "dm.allowFrom")), ...paired];
  if (!token && people.length === 0) return;
  accounts.push({
    platform,
    token,
    apiRoot: reader.filled(section.apiRoot, `The ${platform} API root`),
    proxy: reader.filled(section.proxy, `The ${platform} proxy`),
    people: reader.people(platform, section.dmPolicy === "disabled" ? [] : people),
    groups: reader.ids(platform, section.groupPolicy === "disabled" ? [] : groups),
  });
}

function readServer({ reader, secret }: Installation, name: string, entry: Fields): void {
  const [scope, timeoutMs] = [textOf(at(entry, "oauth.scope")), numberOf(entry.requestTimeoutMs)];
  const more = {
    type: (entry.transport ?? entry.type) === "sse" ? "sse" : undefined,
    oauth: scope ? { scope } : undefined,
    tools: textsOf(at(entry, "toolFilter.include")),
    disabledTools: textsOf(at(entry, "toolFilter.exclude")),
    timeout_seconds: timeoutMs && Math.ceil(timeoutMs / 1000),
    disabled: entry.enabled === false,
  };
  reader.server(name, entry, more, secret);
}
