import {
  connectionsOf,
  draftIn,
  dropDrafts,
  handOverConnections,
  holdsPlainSecrets,
} from "../../access/connections.ts";
import type { Connection } from "../../core/connector.ts";
import type { Feature } from "../../core/feature.ts";
import type { Tx } from "../../core/store.ts";
import { DAY, MINUTE, SECOND } from "../../lib/clock.ts";
import { Refusal } from "../../lib/errors.ts";
import { inEnglish, t } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { tellOwnerOnce } from "../../sessions/owner-notices.ts";
import type { ConnectDeps } from "./forms.ts";

const OPEN = "connect:open:";
const ANSWER_WITHIN_MS = 15 * MINUTE;
// Later than that, only what could be a password or an address is still taken as the answer.
const LIKE_A_SECRET = /^\S{8,}$|^(\S{4} ){3}\S{4}$/;
const REREAD_EVERY_MS = 5 * SECOND;

/** The same for two logins to one account, which may have different app passwords. */
const identityOf = ({ id, kind, label, settings, secrets, locked }: Connection) =>
  locked ? id : JSON.stringify([kind, label, settings, secrets.password ? "" : secrets]);

/** Encrypts what is still plain, and tells the owner of what the key file does not open. */
async function checkStored(deps: Services<"home" | "secrets" | "store" | "log" | "people" | "outbox" | "clock">) {
  const { store, log, clock } = deps;
  const locked = (await connectionsOf(deps, store.db)).filter((each) => each.locked);
  if (locked.length > 0) {
    const text = t("connect.keyLost", { number: locked.length });
    log.warn(`[connections] ${inEnglish(text)}`);
    await tellOwnerOnce(deps, `key lost ${Math.floor(clock.now() / DAY)}`, text);
  }
  if (!(await holdsPlainSecrets(store.db))) return;
  await (await import("../../access/encrypt-stored.ts")).encryptStored(deps).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    log.warn(`[connections] Passwords stay in plain text for now. ${error.message}`);
  });
}

export async function createConnections(deps: ConnectDeps & Services<"people" | "log">): Promise<Feature> {
  const { store, clock, features, outbox } = deps;
  const forms = () => import("./forms.ts");
  const learnSecrets = () => connectionsOf(deps, store.db);
  let isUnchecked = (await learnSecrets()).length > 0;
  let learntAt = clock.now();
  const remove = async (tx: Tx, connection: Connection) => (await forms()).removeConnection(deps, tx, connection);
  return {
    commands: [
      {
        name: "connect",
        description: t("connect.command"),
        minRole: "member",
        private: true,
        run: async (_, context) => (await forms()).menu(deps, context),
      },
    ],
    buttons: { connect: async (argument, context) => (await forms()).press(deps, argument, context) },
    routes: async () => (await import("./api.ts")).routes(deps),
    async form(data, caller) {
      if (!data.startsWith(OPEN)) return undefined;
      return (await (await forms()).connectorsFor(deps, caller)).find(({ name }) => OPEN + name === data);
    },
    async intercept(event, caller) {
      const { actor, chat } = caller;
      if (event.type === "tap") {
        const draft = { chat: chat.key, person: actor.id, kind: event.data.slice(OPEN.length), answers: {} };
        return event.values && (await forms()).takeAnswers(deps, event, caller, draft);
      }
      const text = event.text.trim();
      if (chat.kind !== "private" || !text) return undefined;
      if (/^\/connect\s+.*[:@\d]/is.test(text)) {
        // Someone has put an address or a password straight after the command.
        const answer = await (await forms()).menu(deps, caller).catch(() => undefined);
        return (
          answer &&
          ((tx) =>
            outbox
              .remove(tx, chat.address, event.messageId)
              .then(() => outbox.post(tx, chat.address, answer, { via: event.via })))
        );
      }
      const draft = await draftIn(deps, store.db, chat.key);
      if (!draft) return undefined;
      const isCommand = features.commands.has(/^\/([\w-]+)(\s|$)/.exec(text)?.[1]?.toLowerCase() ?? "");
      if (!isCommand && (event.at - draft.askedAt < ANSWER_WITHIN_MS || LIKE_A_SECRET.test(text)))
        return (await forms()).takeAnswers(deps, event, caller, draft);
      await dropDrafts(store.db, { chat: chat.key });
      return undefined;
    },
    async tick(now) {
      // Here and not at the creation, which a command also does, perhaps beside a gateway of an earlier release.
      if (isUnchecked) {
        isUnchecked = false;
        await checkStored(deps);
      }
      // Another process may have stored a secret, which this one must mask too.
      if (store.dialect !== "postgres" || Math.abs(now - learntAt) < REREAD_EVERY_MS) return;
      learntAt = now;
      await learnSecrets();
    },
    cleanUp: (now) => dropDrafts(store.db, { before: now - DAY }),
    async peopleMerged(tx, from, into) {
      // One that both had connected would show every event twice, and a mailbox could not be chosen by its address.
      const kept = new Set((await connectionsOf(deps, tx.db, { person: into })).map(identityOf));
      for (const connection of await connectionsOf(deps, tx.db, { person: from }))
        if (kept.has(identityOf(connection))) await remove(tx, connection);
      await handOverConnections(tx.db, from, into);
    },
    async exportFor(person) {
      const own = await connectionsOf(deps, store.db, { person });
      return { connections: own.map(({ kind, label, settings }) => ({ kind, label, settings })) };
    },
    erasePerson: ({ id }) =>
      store.transaction(async (tx) => {
        await dropDrafts(tx.db, { person: id });
        for (const connection of await connectionsOf(deps, tx.db, { person: id })) await remove(tx, connection);
      }),
  };
}
