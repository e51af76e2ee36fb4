import { accountKey, splitAccount } from "../../core/address.ts";
import type { Draft } from "./draft.ts";
import { ALREADY_THERE, type Plan } from "./plan.ts";
import type { Source } from "./source.ts";

/** Tokens, the owner, and the allowed people and groups. `chosen` is the owner as the command line names them. */
export function planAccounts(source: Source, draft: Draft, plan: Plan, chosen: string[], hasOwner: boolean): void {
  const { config, platforms } = draft.settings;
  const owners = hasOwner ? config.owner : chosen.length > 0 ? chosen : ownersIn(source);
  if (!hasOwner && owners.length > 0) draft.set(["owner"], owners, `Owner ${owners.join(", ")}`);
  else if (!hasOwner && source.accounts.length > 0)
    plan.skip(
      "The owner",
      "It is not clear who that is. Import with --owner telegram:ID, or claim the bot at its start.",
    );
  for (const account of chosen.filter((each) => !owners.includes(each)))
    plan.skip(`The owner ${account}`, "The home has an owner already. To change that, edit owner in config.yml.");

  for (const { platform, token, apiRoot, proxy, people, groups } of source.accounts) {
    const section = config.channels[platform];
    const variable = platforms.get(platform)?.token.variable ?? "";
    const what = `The ${platform} token`;
    const path = ["channels", platform];
    // The address goes with the token: another bot's must not be sent there.
    if (token && section?.token && section.token !== token) plan.skip(what, "The home has another, which is kept.");
    else if (token) {
      if (draft.has(...path, "token")) plan.skip(what, ALREADY_THERE);
      else draft.variable(variable, token, what);
      if (apiRoot) draft.set([...path, "api_root"], apiRoot, `The ${platform} API root`);
    }
    if (proxy) draft.set(["proxy"], draft.reference("PROXY_URL", proxy), `The proxy of ${platform}`);
    const named = source.owners.map(splitAccount).flatMap(({ channel, id }) => (channel === platform ? id : []));
    const members = [...new Set([...people, ...named])].filter((id) => !owners.includes(accountKey(platform, id)));
    draft.append([...path, "allow_from"], section?.allow_from ?? [], members, (id) => `Member ${platform}:${id}`);
    draft.append([...path, "allow_groups"], section?.allow_groups ?? [], groups, (id) => `Group ${platform}:${id}`);
  }
}

/** The first account named as an owner on each platform, or else the only one allowed. Two may be two people. */
function ownersIn({ owners, accounts, isShared }: Source): string[] {
  const platformOf = (account: string) => splitAccount(account).channel;
  const named = owners.filter((each) => owners.find((other) => platformOf(other) === platformOf(each)) === each);
  const allowed = accounts.flatMap(({ platform, people }) => people.map((id) => accountKey(platform, id)));
  return named.length > 0 || isShared || allowed.length > 1 ? named : allowed;
}
