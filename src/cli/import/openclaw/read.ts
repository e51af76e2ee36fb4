import { homedir } from "node:os";
import { join } from "node:path";
import type { Fields } from "../../../lib/json.ts";
import { at, fieldsOf, numberOf, textOf, textsOf } from "../reader.ts";
import type { Source } from "../source.ts";
import { readAccounts } from "./accounts.ts";
import { type Installation, openInstallation } from "./installation.ts";
import { readJobs } from "./jobs.ts";
import { readModels } from "./models.ts";

const under = (section: string, keys: string) => keys.split(" ").map((key) => `${section}.${key}`);
const ACCOUNT_KEYS =
  "enabled botToken token tokenFile apiRoot proxy allowFrom dmPolicy dm.allowFrom dm.policy groupPolicy accounts defaultAccount";
const READ = [
  ..."$schema meta wizard env secrets auth commands.ownerAllowFrom cron.store cron.enabled".split(" "),
  ...under("agents", "entries.*.id entries.*.default entries.*.workspace entries.*.model entries.*.agentDir"),
  "channels.defaults.groupPolicy",
  ...under("agents.defaults", "workspace model models userTimezone"),
  ...under("channels.telegram", `${ACCOUNT_KEYS} groups.*.enabled groups.*.groupPolicy`),
  ...under("channels.discord", `${ACCOUNT_KEYS} guilds.*.slug guilds.*.channels`),
  ...under("models.providers.*", "apiKey api baseUrl baseURL"),
  ...under("skills", "load.extraDirs entries.*.enabled entries.*.apiKey entries.*.env"),
  ...under("mcp.servers.*", "enabled type transport command args env cwd workingDirectory url headers auth"),
  ...under("mcp.servers.*", "oauth.scope toolFilter requestTimeoutMs"),
  "tools.web.search.apiKey",
];

export async function readOpenClaw(folder: string): Promise<Source> {
  const installation = await openInstallation(folder);
  const { reader, config, roster, agent, workspace, secret } = installation;
  const { source } = reader;
  source.timezone = textOf(agent.userTimezone);
  reader.contextFiles(workspace, ["SOUL.md", "IDENTITY.md", "AGENTS.md", "USER.md", "TOOLS.md", "HEARTBEAT.md"]);
  source.memory = reader.text(join(workspace, "MEMORY.md")) ?? reader.text(join(workspace, "memory.md"));
  reader.dailyNotes(workspace);
  readSkills(installation);
  readAccounts(installation);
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

  const entries = Object.fromEntries(roster.map((each) => [textOf(each.id), each]));
  reader.otherSettings({ ...config, agents: { ...fieldsOf(config.agents), list: undefined, entries } }, READ);
  reader.otherFiles(workspace, folder);
  return source;
}

function readSkills({ reader, config, workspace, agentFolder, setting, secret }: Installation): void {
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
    const variables = Object.entries(fieldsOf(env)).map(([name, value]) => [name, setting(value, `Variable ${name}`)]);
    skills[key] = {
      disabled: enabled === false,
      apiKey: secret(apiKey, `The key of the skill ${key}`),
      env: Object.fromEntries(variables.filter(([, value]) => value)),
    };
  }
}

function readServer({ reader, setting }: Installation, name: string, entry: Fields): void {
  const [scope, timeoutMs] = [textOf(at(entry, "oauth.scope")), numberOf(entry.requestTimeoutMs)];
  const more = {
    type: (entry.transport ?? entry.type) === "sse" ? "sse" : undefined,
    oauth: scope ? { scope } : undefined,
    tools: textsOf(at(entry, "toolFilter.include")),
    disabledTools: textsOf(at(entry, "toolFilter.exclude")),
    timeout_seconds: timeoutMs && Math.ceil(timeoutMs / 1000),
    disabled: entry.enabled === false,
  };
  reader.server(name, entry, more, setting);
}
