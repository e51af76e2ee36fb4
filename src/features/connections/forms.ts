import { authorize } from "../../access/authorize.ts";
import {
  connectionsOf,
  type Draft,
  deleteConnection,
  draftIn,
  dropDrafts,
  saveConnection,
  saveDraft,
} from "../../access/connections.ts";
import { isLocal } from "../../core/address.ts";
import { spreadOverRows } from "../../core/button-rows.ts";
import type { Caller } from "../../core/caller.ts";
import type { Button } from "../../core/channel.ts";
import { type Connection, type Connector, connectButton } from "../../core/connector.ts";
import type { Answer, CommandContext } from "../../core/feature.ts";
import type { ButtonPress, InboundMessage } from "../../core/inbound.ts";
import type { Committed, Tx } from "../../core/store.ts";
import { Refusal } from "../../lib/errors.ts";
import { literal } from "../../lib/markdown/literal.ts";
import { storable } from "../../lib/text.ts";
import { ChatRefusal, joined, reasonOf, refusal, t } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";

export type ConnectDeps = Services<"home" | "secrets" | "clock" | "store" | "inbox" | "outbox" | "features">;

const MAX_CONNECTIONS = 60;
const MAX_BUTTONS = 25;
const MAX_ANSWER_LENGTH = 4000;

/** A local chat cannot take a secret out of its history, so the console has a page for that. */
export async function connectorsFor(deps: ConnectDeps, caller: Caller): Promise<Connector[]> {
  return caller.chat.kind !== "private" || isLocal(caller.chat.address.channel) ? [] : connectorsOpenTo(deps, caller);
}

export async function connectorsOpenTo({ features }: ConnectDeps, caller: Caller): Promise<Connector[]> {
  const all = await Promise.all(features.all.map(async (feature) => (await feature.connectors?.(caller)) ?? []));
  return all.flat().filter(({ minRole }) => authorize(caller.actor, minRole).kind === "allow");
}

async function connectorNamed(deps: ConnectDeps, name: string, caller: Caller): Promise<Connector> {
  const connector = (await connectorsFor(deps, caller)).find((each) => each.name === name);
  if (!connector) throw refusal(caller.chat.kind === "private" ? "connect.gone" : "connect.privateOnly");
  return connector;
}

export async function menu(deps: ConnectDeps, caller: Caller): Promise<Answer> {
  if (caller.chat.kind !== "private" || isLocal(caller.chat.address.channel)) throw refusal("connect.privateOnly");
  const own = await connectionsOf(deps, deps.store.db, { person: caller.actor.id });
  const buttons: Button[] = [
    ...(await connectorsFor(deps, caller)).flatMap(({ name, title, unlisted, firstStep }) =>
      unlisted ? [] : firstStep ? { label: title, data: firstStep } : connectButton(name, title),
    ),
    ...own.map(({ id, label }) => ({ label: t("connect.remove", { name: label }), data: `connect:remove:${id}` })),
  ].slice(0, MAX_BUTTONS);
  const names = [
    joined(
      own.map(({ label }) => literal(label)),
      t("common.comma"),
    ),
  ];
  const locked = own.flatMap(({ label, locked }) => (locked ? label : [])).join(", ");
  const lines = [own.length > 0 && t("connect.existing", { names }), locked && t("connect.locked", { name: locked })];
  return {
    text: joined([...lines, t("connect.menu")], "\n\n"),
    buttons: spreadOverRows(buttons),
  };
}

export async function press(deps: ConnectDeps, argument: string, context: CommandContext): Promise<Committed<Answer>> {
  const { actor, chat } = context;
  const [action, rest] = [argument.split(":")[0], argument.slice(argument.indexOf(":") + 1)];
  if (action === "remove") return remove(deps, rest, context);
  if (action === "cancel")
    return ({ db }) => dropDrafts(db, { chat: chat.key }).then(() => ({ text: t("connect.cancelled") }));
  const fresh = { chat: chat.key, person: actor.id, kind: rest, answers: {} as Draft["answers"] };
  const draft = action === "open" ? fresh : await draftIn(deps, deps.store.db, chat.key);
  if (!draft && action === "next") return { text: "" };
  if (draft?.person !== actor.id) throw refusal("connect.gone");
  const connector = await connectorNamed(deps, draft.kind, context);
  if (action === "skip" && connector.fields.some(({ name, optional }) => optional && name === rest))
    draft.answers[rest] ??= "";

  const field = connector.fields.find(({ name }) => draft.answers[name] === undefined);
  if (!field) return finish(deps, connector, draft.answers, context);
  const skip = field.optional ? [{ label: t("connect.skip"), data: `connect:skip:${field.name}` }] : [];
  return async ({ db }) => {
    await saveDraft(deps, db, { ...draft, askedAt: deps.clock.now() });
    const text = joined([["**", field.label, "**"], field.hint, t("connect.ask")]);
    return { text, buttons: [[...skip, { label: t("common.cancel"), data: "connect:cancel" }]] };
  };
}

async function finish(
  deps: ConnectDeps,
  connector: Connector,
  answers: Draft["answers"],
  context: CommandContext,
): Promise<Committed<Answer>> {
  const close = ({ db }: Tx) => dropDrafts(db, { chat: context.chat.key });
  try {
    const save = await checkAnswers(deps, connector, answers, context);
    return (tx) => close(tx).then(() => save(tx));
  } catch (error) {
    await deps.store.transaction(close);
    if (!(error instanceof Refusal)) throw error;
    return { text: reasonOf(error), buttons: [[connectButton(connector.name, t("connect.tryAgain"))]] };
  }
}

/** Resolves to the write that keeps the connection. */
export async function checkAnswers(
  deps: ConnectDeps,
  connector: Connector,
  answers: Draft["answers"],
  context: CommandContext,
) {
  const person = context.actor.id;
  if ((await connectionsOf(deps, deps.store.db, { person })).length >= MAX_CONNECTIONS)
    throw refusal("connect.tooMany");
  const { saved, ...found } = await connector.check(answers, context);
  return async (tx: Tx) => saved(tx, await saveConnection(deps, tx.db, { ...found, person, kind: connector.name }));
}

export const cleanAnswer = (text = "") => storable(text).trim().slice(0, MAX_ANSWER_LENGTH);

export async function removeConnection({ features }: ConnectDeps, tx: Tx, connection: Connection): Promise<void> {
  await deleteConnection(tx.db, connection.id);
  await features.each((feature) => feature.connectionRemoved?.(tx, connection));
}

async function remove(deps: ConnectDeps, id: string, { actor }: Caller): Promise<Committed<Answer>> {
  const [connection] = await connectionsOf(deps, deps.store.db, { person: actor.id, id });
  if (!connection) throw refusal("connect.gone");
  return async (tx) => {
    await removeConnection(deps, tx, connection);
    return { text: t("connect.removed", { name: connection.label }) };
  };
}

/** Keeps what was typed or submitted with the draft, and leaves the rest to the command lane as a press without it. */
export async function takeAnswers(
  deps: ConnectDeps,
  event: InboundMessage | ButtonPress,
  caller: Caller,
  draft: Omit<Draft, "askedAt">,
) {
  const connector = (await connectorsFor(deps, caller)).find(({ name }) => name === draft.kind);
  const open = connector?.fields.filter(({ name }) => draft.answers[name] === undefined) ?? [];
  // The answers are complete and being checked, so this message is about something else.
  if (open.length === 0 && event.type === "message") return undefined;
  const given =
    event.type === "tap"
      ? open.map(({ name }) => [name, cleanAnswer(event.values?.[name])])
      : open.slice(0, 1).map(({ name }) => [name, cleanAnswer(event.text)]);
  return async (tx: Tx) => {
    const { id, origin, at } = event;
    if (event.type === "message") await deps.outbox.remove(tx, origin.address, event.messageId);
    try {
      const answers = { ...draft.answers, ...Object.fromEntries(given) };
      await saveDraft(deps, tx.db, { ...draft, answers, askedAt: deps.clock.now() });
    } catch (error) {
      // Thrown on, it would have the platform offer this message again and again, ahead of everyone's.
      if (!(error instanceof ChatRefusal)) throw error;
      await dropDrafts(tx.db, { chat: draft.chat });
      await deps.outbox.post(tx, origin.address, { text: error.text }, { via: event.via });
      return;
    }
    const next = { type: "tap" as const, id, origin, at, data: "connect:next", messageId: "" };
    await deps.inbox.add(tx, `connect:${caller.chat.key}:${id}`, `command ${caller.chat.key}`, next);
  };
}
