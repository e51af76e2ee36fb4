import { randomUUID } from "node:crypto";
import { setPrivateChat } from "../../access/accounts.ts";
import { accountOf } from "../../access/people.ts";
import type { AppContext } from "../../app/context.ts";
import { chatKey } from "../../core/address.ts";
import { localOrigin, OWNER } from "../../core/caller.ts";
import type { Channel, Part } from "../../core/channel.ts";
import type { InboundMessage, Origin } from "../../core/inbound.ts";
import { type Clock, SECOND, sleep, withTimeout } from "../../lib/clock.ts";
import { Refusal } from "../../lib/errors.ts";
import { printable } from "../../lib/text.ts";
import { endConversation } from "../../sessions/conversations.ts";
import { drainChat } from "../../sessions/delivery/drain.ts";
import { ChannelIntake } from "../../sessions/intake.ts";
import { stopTurn } from "../../sessions/turn/ending.ts";
import { partsWaitingIn } from "../../store/outbox-parts.ts";
import { eventByKey } from "../../store/reports.ts";
import { awaitsApproval } from "../../tools/approvals.ts";
import { type CommonOptions, settingsFor } from "../context.ts";
import { pipedText, wholeNumber } from "../input.ts";
import { runnable } from "../output.ts";
import { GatewayHandle } from "./gateway-handle.ts";

const ENDINGS = {
  failed: "There is no answer, and none will come later. Ask again when that is put right.",
  stopped: "Stopped before there was an answer. --timeout gives it longer.",
  "needs approval": 'That needs your approval, which a pipe cannot give. Ask again in "bellhop chat".',
};

export async function ask(words: string, options: CommonOptions & { timeout: string }): Promise<void> {
  const seconds = wholeNumber("--timeout", options.timeout, 1, 86_400);
  const piped = await pipedText();
  const text = words.trim() || piped;
  // With a question given, piped text may be anyone's, so it is untrusted like a forwarded message.
  const quoted = words.trim() && piped ? ({ how: "forward", author: "a pipe", text: piped } as const) : undefined;
  if (!text) throw new Refusal('There is no question. Write it after "bellhop ask", or pipe it in.');
  const settings = await settingsFor(options);
  if (settings.log.level === "warn") settings.log.level = "error";

  const stopping = new AbortController();
  const stop = () => stopping.abort();
  process.on("SIGINT", stop).on("SIGTERM", stop);
  const handle = new GatewayHandle(settings);
  const asking = withTimeout(settings.clock, { ms: seconds * SECOND, signal: stopping.signal }, (signal) =>
    askOnce(handle, settings.clock, { text, quoted }, signal),
  );
  const { outcome, notices, answer } = await asking.finally(() => handle.close());
  if (outcome === "answered") return console.log(textOf(answer));
  console.error(`${textOf([...notices, ...answer])}\n${runnable(options, ENDINGS[outcome])}`.trim());
  process.exitCode = outcome === "needs approval" ? 2 : 1;
}

function textOf(parts: Part[]): string {
  return printable(parts.map(({ file, plain }) => (file ? `File: ${file.path}` : plain)).join("\n\n"));
}

const POLL_INTERVAL_MS = 20;

interface AskResult {
  outcome: "answered" | "needs approval" | "failed" | "stopped";
  /** What was said while the turn was open. */
  notices: Part[];
  answer: Part[];
}

/** One turn as the owner, in a chat of its own. It is stopped when `signal` aborts, or the model cannot be had. */
async function askOnce(
  handle: GatewayHandle,
  clock: Clock,
  words: Pick<InboundMessage, "text" | "quoted">,
  signal: AbortSignal,
): Promise<AskResult> {
  const id = randomUUID();
  const origin = localOrigin("terminal", `ask-${id.slice(0, 8)}`);
  const message = { type: "message", id, messageId: id, origin, at: clock.now(), addressed: true, ...words } as const;
  const read = ({ store }: AppContext) => eventByKey(store.db, `terminal:${id}`);

  await handle.use((app) => new ChannelIntake(app, "terminal").accept([{ ...message, oneShot: true }]));
  let event = await handle.use(read);
  while (event.finished_at === null && event.failing_since === null && !signal.aborted) {
    await sleep(clock, POLL_INTERVAL_MS, signal);
    event = await handle.use(read);
  }
  return handle.use(async (app) => {
    await close(app, origin);
    const { state, finished_at } = await read(app);
    const said = await collect(app, origin, finished_at ?? Number.MAX_SAFE_INTEGER);
    const caller = await app.people.admit(app.store.db, origin);
    const waits = caller && (await awaitsApproval(app.store.db, caller));
    if (state === "done") return { ...said, outcome: waits ? "needs approval" : "answered" };
    return { ...said, outcome: signal.aborted ? "stopped" : "failed" };
  });
}

/** Nobody will read this chat again, so its turn ends here, and reminders that were set in it go to the owner's own. */
async function close(app: AppContext, origin: Origin): Promise<void> {
  const { people, store } = app;
  const chat = chatKey(origin.address);
  const caller = await people.admit(store.db, origin);
  await store.transaction(async (tx) => {
    const { db } = tx;
    if (caller) await stopTurn(app, tx, caller);
    await endConversation(db, `turn ${chat}`);
    await setPrivateChat(db, accountOf(origin), OWNER);
    const own = (await people.privateOrigin(db, OWNER)) ?? localOrigin("terminal");
    await app.features.each((feature) => feature.chatClosed?.(tx, chat, own));
  });
}

async function collect(app: AppContext, origin: Origin, endedAt: number): Promise<Omit<AskResult, "outcome">> {
  const chat = chatKey(origin.address);
  const early = (await partsWaitingIn(app.store.db, chat)).filter(({ created_at }) => created_at < endedAt).length;
  const parts: Part[] = [];
  const reader: Channel = {
    name: "terminal",
    listen: async () => {},
    status: () => ({ state: "connected" }),
    async send({ part, nonce }) {
      parts.push(part);
      return { kind: "sent", messageId: nonce };
    },
  };
  await drainChat(app, [reader], chat, new AbortController().signal);
  return { notices: parts.slice(0, early), answer: parts.slice(early) };
}
