import { join } from "node:path";
import type { Fields } from "../../../lib/json.ts";
import { at, fieldsOf, itemsOf, textOf, textsOf } from "../reader.ts";
import type { Account } from "../source.ts";
import type { Installation } from "./installation.ts";

type Platform = Account["platform"];

const PLATFORMS: Platform[] = ["telegram", "discord"];
const OWNER = /^(?:(tg|telegram|discord):)?(?:user:|<@!?)?(\d+)>?$/;
// Telegram's ids have at most 16 digits.
const DISCORD_ID = /^\d{17,}$/;

/** The bots of the agent that is brought, who may write to them, and the owner. */
export function readAccounts(installation: Installation): void {
  for (const platform of PLATFORMS) readAccount(installation, platform);
  const { reader, config, bindings, agentId } = installation;
  const { source } = reader;
  const hasOtherChannels = Object.keys(fieldsOf(config.channels)).some(
    (name) => !/^(telegram|discord|defaults)$/.test(name),
  );
  const named = textsOf(at(config, "commands.ownerAllowFrom"));
  source.owners = named.flatMap((written) => {
    const [, prefix, id = ""] = OWNER.exec(written.toLowerCase()) ?? [];
    const platform =
      prefix?.replace("tg", "telegram") ??
      source.accounts.find(({ people }) => people.includes(id))?.platform ??
      (!hasOtherChannels && (DISCORD_ID.test(id) ? "discord" : "telegram"));
    return id && platform
      ? `${platform}:${id}`
      : (reader.skip(`The owner ${written}`, "It is no id on Telegram or Discord.") ?? []);
  });
  // The only allowed person may then be someone else than the owner, or another agent's.
  source.isShared ||=
    source.owners.length < named.length || bindings.some((each) => each.isPartial && each.agent !== agentId);
}

/** The first of the platform's accounts that is not bound to another agent. */
function chosenAccount({ reader, bindings, agentId }: Installation, platform: Platform, shared: Fields) {
  const listed = Object.keys(fieldsOf(shared.accounts)).sort();
  const hasDefault = listed.includes("default") || shared.botToken || shared.token || shared.tokenFile;
  const usual = textOf(shared.defaultAccount) ?? (hasDefault ? "default" : (listed[0] ?? "default"));
  const whole = bindings.filter(({ channel, isPartial }) => channel === platform && !isPartial);
  const agentOf = (name: string) =>
    (whole.find(({ account }) => (account ?? usual) === name) ?? whole.find(({ account }) => account === "*"))?.agent ??
    agentId;
  const names = [...new Set([usual, ...listed])];
  const chosen = names.find((name) => agentOf(name) === agentId);
  for (const name of names.filter((each) => each !== chosen)) {
    const why =
      agentOf(name) === agentId ? "A home has one bot on each platform." : `It is the agent ${agentOf(name)}'s.`;
    reader.skip(`The ${platform} account ${name}`, why);
  }
  return chosen;
}

function readAccount(installation: Installation, platform: Platform): void {
  const { reader, config, secret } = installation;
  const { variables, accounts } = reader.source;
  const shared = fieldsOf(at(config, `channels.${platform}`) ?? config[platform]);
  const name = chosenAccount(installation, platform, shared);
  if (!name) return;
  const section = { ...shared, ...fieldsOf(fieldsOf(shared.accounts)[name]) };
  if (section.enabled === false) return reader.skip(`The channel ${platform}`, "It is turned off there.");

  const tokenFile = textOf(section.tokenFile);
  const token =
    (tokenFile && textOf(reader.text(reader.path(tokenFile)))) ||
    secret(section.botToken ?? section.token, `The ${platform} token`) ||
    variables[`${platform.toUpperCase()}_BOT_TOKEN`];
  if (tokenFile && !token) reader.skip(`The ${platform} token`, `${tokenFile} is not on this machine.`);
  const people = peopleIn(installation, platform, name, section);
  if (!token && people.length === 0) return;
  accounts.push({
    platform,
    token,
    apiRoot: reader.filled(section.apiRoot, `The ${platform} API root`),
    proxy: reader.filled(section.proxy, `The ${platform} proxy`),
    people: reader.people(platform, people),
    groups: groupsIn(installation, platform, section),
  });
}

/** Pairings count only under the policy `pairing`, so old ones do not let anyone back in. */
function peopleIn({ reader, tables }: Installation, platform: Platform, name: string, section: Fields): unknown[] {
  const policy =
    at(section, "dm.enabled") === false ? "disabled" : textOf(section.dmPolicy ?? at(section, "dm.policy"));
  const files = [`${platform}-${name}`, ...(name === "default" ? [platform] : [])];
  const paired = [
    ...(tables.channel_pairing_allow_entries ?? [])
      .filter((row) => row.channel_key === platform && row.account_id === name)
      .map((row) => row.entry),
    ...files.flatMap((file) =>
      itemsOf(at(reader.json(join(reader.source.folder, "credentials", `${file}-allowFrom.json`)), "allowFrom")),
    ),
  ];
  const listed = itemsOf(section.allowFrom ?? at(section, "dm.allowFrom"));
  if (!policy || policy === "pairing") return [...listed, ...paired];
  const allowed = policy === "disabled" ? [] : listed;
  for (const id of textsOf([...listed, ...paired]).filter((each) => !textsOf(allowed).includes(each)))
    reader.skip(`${id} on ${platform}`, `They cannot write to the bot there, where the policy is ${policy}.`);
  return allowed;
}

function groupsIn({ reader, config }: Installation, platform: Platform, section: Fields): string[] {
  const isOn = (entry: unknown) => at(entry, "enabled") !== false && at(entry, "allow") !== false;
  const usual = section.groupPolicy ?? at(config, "channels.defaults.groupPolicy");
  return Object.entries(fieldsOf(section.groups ?? section.guilds)).flatMap(([id, entry]) => {
    const what = `group ${id} on ${platform}`;
    const policy = at(entry, "groupPolicy") ?? usual;
    if (!isOn(entry) || policy === "disabled") return reader.skip(`The ${what}`, "It is turned off there.") ?? [];
    // A server of which only some channels are allowed must not be opened whole.
    const channels = Object.entries(fieldsOf(at(entry, "channels")));
    const ids = reader.ids(
      platform,
      channels.length > 0 ? channels.flatMap(([each, own]) => (isOn(own) ? each : [])) : [id],
    );
    const senders = textsOf(
      at(entry, "allowFrom") ?? at(entry, "users") ?? at(entry, "roles") ?? section.groupAllowFrom,
    );
    const limitsSenders =
      !senders.includes("*") && (senders.length > 0 || (platform === "telegram" && policy !== "open"));
    if (ids.length > 0 && limitsSenders)
      reader.skip(`Who may ask in ${what}`, "Everyone there can ask here, as a guest. /people block keeps one out.");
    if (ids.length > 0 && !Object.values(fieldsOf(at(entry, "topics"))).every(isOn))
      reader.skip(`The closed topics of ${what}`, "A group is allowed with all of its topics here.");
    return ids;
  });
}
