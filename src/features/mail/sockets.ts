import type { Socket } from "node:net";
import { aborted, SECOND, withTimeout } from "../../lib/clock.ts";
import { codeOf, messageOf, Refusal, rethrowDefect } from "../../lib/errors.ts";
import { AddressGuard } from "../../lib/http/address-guard.ts";
import { oneLine, shorten } from "../../lib/text.ts";
import { ChatRefusal, refusal, t } from "../../locales/text.ts";
import { type Account, LoginNeeded, type MailDeps, type Server } from "./accounts.ts";

const SESSION_TIMEOUT_MS = 90 * SECOND;

/** The server does not speak TLS from the first byte, though it may after STARTTLS. */
export class NotTls extends ChatRefusal {}

export interface Session {
  socket: Socket;
  password: string;
  requireTls: boolean;
}

/** Runs `work` on a connection to the address that the guard has checked. Every failure is a `Refusal`. */
export async function withSocket<Result>(
  { config, clock }: MailDeps,
  { address, password, locked }: Pick<Account, "address" | "password" | "locked">,
  { host, port, security }: Server,
  signal: AbortSignal,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  if (locked) throw new LoginNeeded(t("connect.locked", { name: address }));
  if (!password) throw new LoginNeeded(t("mail.noPassword", { address }));
  const guard = new AddressGuard(config.tools.allow_hosts).through(config.proxy);
  const url = new URL(`https://${host.includes(":") ? `[${host}]` : host}:${port}`);
  const server = `${url.hostname}:${port}`;
  const reason = () => refusal("mail.timeout", { server });
  const connectAndWork = async (limited: AbortSignal, ended: Promise<unknown>) => {
    limited.throwIfAborted();
    const socket = await guard.connect(url).catch((error: unknown) => {
      throw error instanceof Refusal ? refusal("mail.privateHost", { server }) : error;
    });
    // The libraries report errors through their own listeners, which they remove when they close.
    socket.on("error", () => {});
    void ended.then(() => socket.destroy());
    limited.throwIfAborted();
    return work({ socket, password, requireTls: security !== "optional" || !guard.allows(url) });
  };
  try {
    return await withTimeout(clock, { ms: SESSION_TIMEOUT_MS, signal, reason }, (limited) => {
      let end: (value?: unknown) => void;
      const ended = new Promise((resolve) => (end = resolve));
      return Promise.race([aborted(limited), connectAndWork(limited, ended)]).finally(() => end());
    });
  } catch (error) {
    signal.throwIfAborted();
    rethrowDefect(error);
    if (error instanceof Refusal) throw error;
    const { authenticationFailed, tlsFailed, responseText } = error as Record<string, unknown>;
    const detail = shorten(oneLine(typeof responseText === "string" ? responseText : messageOf(error)), 200);
    if (authenticationFailed || codeOf(error) === "EAUTH") throw new LoginNeeded(t("mail.wrongPassword", { server }));
    if (/wrong version number|packet length too long/i.test(messageOf(error)))
      throw new NotTls(t("mail.noTls", { server }));
    if (/certificate/i.test(detail)) throw refusal("mail.badCertificate", { server, detail });
    if (tlsFailed || codeOf(error) === "ETLS") throw refusal("mail.noTls", { server });
    throw refusal("mail.failed", { server, detail: detail || (codeOf(error) ?? "") });
  }
}
