import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Refusal } from "../../../lib/errors.ts";
import { type Fields, isFields } from "../../../lib/json.ts";
import { at, fieldsOf, itemsOf, Reader, textOf, textsOf } from "../reader.ts";
import { readTables } from "./state.ts";

/** It has had three names. */
export const CONFIG_FILES = ["openclaw.json", "clawdbot.json", "moltbot.json"];
const MAX_INCLUDE_DEPTH = 10;

export type Installation = Awaited<ReturnType<typeof openInstallation>>;

/** OpenClaw's config, its shared database, and the agent that answers by default. */
export async function openInstallation(folder: string) {
  const reader = new Reader("OpenClaw", folder);
  const file = CONFIG_FILES.map((name) => join(folder, name)).find(existsSync) ?? join(folder, "openclaw.json");
  const config = fieldsOf(withIncludes(reader, reader.config(file), file));
  const tables = await readTables(reader, join(folder, "state", "openclaw.sqlite"), [
    "cron_jobs",
    "cron_job_scratch",
    "channel_pairing_allow_entries",
    "config_machine_state",
    "secret_store_entries",
  ]);

  const stored = (tables.secret_store_entries ?? []).filter((row) => row.scope_kind === "team" && !row.deleted_at_ms);
  const inline = Object.entries({ ...fieldsOf(config.env), ...fieldsOf(at(config, "env.vars")) });
  for (const [name, value] of [...stored.map((row) => [String(row.name), row.value] as const), ...inline])
    if (typeof value === "string") reader.source.variables[name] = value;
  reader.dotenv(join(folder, ".env"));

  const roster = [
    ...itemsOf(at(config, "agents.list")).map(fieldsOf),
    ...Object.entries(fieldsOf(at(config, "agents.entries"))).map(
      ([id, entry]): Fields => ({ ...fieldsOf(entry), id }),
    ),
  ];
  const bindings = itemsOf(config.bindings).map(bindingIn);
  const bound = bindings.flatMap(({ channel, agent }) =>
    channel === "telegram" || channel === "discord" ? agent : [],
  );
  const preferred = [textOf(at(config, "agents.defaults.systemAgent.agentId")), "main", ...bound];
  const [main] = [
    ...roster.filter((each) => each.default),
    ...preferred.flatMap((id) => roster.filter((each) => each.id === id)),
    ...roster,
  ];
  for (const other of roster.filter((each) => each !== main))
    reader.skip(`The agent ${textOf(other.id)}`, "A home has one assistant. Import its workspace into another home.");
  const agent: Fields = { ...fieldsOf(config.agent), ...fieldsOf(at(config, "agents.defaults")), ...main };
  const agentId = textOf(agent.id) ?? "main";
  // Among several agents, one without a workspace of its own has a folder under the shared one.
  const shared = textOf(agent.workspace);
  const own = shared ? join(shared, agentId) : `workspace-${agentId}`;
  const hasOwn = roster.length > 1 && !main?.workspace && existsSync(reader.path(own));
  const workspace = reader.workspace(hasOwn ? own : shared);
  const agentFolder = reader.path(textOf(agent.agentDir) ?? join("agents", agentId, "agent"));

  /** A string, or a reference to a variable, a file or the secret store. No command is run. */
  function setting(value: unknown, what: string): string | undefined {
    if (!isFields(value)) return reader.filled(value, what);
    const id = textOf(value.id) ?? "";
    const provider = fieldsOf(fieldsOf(at(config, "secrets.providers"))[textOf(value.provider) ?? ""]);
    const path = reader.path(textOf(provider.path) ?? "");
    const inFile = () => {
      if (provider.mode === "singleValue") return reader.text(path);
      const keys = id.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
      return keys.slice(1).reduce((inner, key) => fieldsOf(inner)[key], reader.json(path));
    };
    if (value.source === "exec") return reader.skip(what, "A command supplies it, and the import runs none.");
    const found = textOf(value.source === "file" ? inFile() : reader.variable(id));
    return found ?? reader.skip(what, `It refers to ${id}, which was not found. Set that, and import again.`);
  }

  /** A key or token can also be written as `$NAME`. */
  const secret = (value: unknown, what: string) =>
    setting(typeof value === "string" ? value.replace(/^\$([A-Z][A-Z\d_]*)$/, "$${$1}") : value, what);

  return { reader, config, tables, roster, bindings, agent, agentId, agentFolder, workspace, setting, secret };
}

/** It sends an account's messages to an agent, or with `isPartial` only those of some people or groups. */
function bindingIn(binding: unknown) {
  const { channel, accountId, ...narrower } = fieldsOf(at(binding, "match"));
  const agent = textOf(at(binding, "agentId")) ?? "";
  return { agent, channel, account: textOf(accountId), isPartial: Object.keys(narrower).length > 0 };
}

function withIncludes(reader: Reader, value: unknown, file: string, depth = 0): unknown {
  if (Array.isArray(value)) return value.map((each) => withIncludes(reader, each, file, depth));
  if (!isFields(value)) return value;
  if (depth > MAX_INCLUDE_DEPTH) throw new Refusal(`${file} includes itself. Mend its $include, and import again.`);
  const { $include, ...rest } = value;
  const included = textsOf($include).map((name) => {
    const path = resolve(dirname(file), name);
    if (!existsSync(path)) return reader.skip(path, `${file} includes it, but it is not there.`) ?? {};
    return withIncludes(reader, reader.json(path), path, depth + 1);
  });
  const own = Object.entries(rest).map(([key, each]) => [key, withIncludes(reader, each, file, depth)]);
  return [...included, ...(own.length > 0 ? [Object.fromEntries(own)] : [])].reduce(merged, {});
}

function merged(under: unknown, over: unknown): unknown {
  if (Array.isArray(under) && Array.isArray(over)) return [...under, ...over];
  if (!isFields(under) || !isFields(over)) return over;
  return {
    ...under,
    ...Object.fromEntries(Object.entries(over).map(([key, each]) => [key, merged(under[key], each)])),
  };
}
