import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { createServer, type Server } from "node:https";
import { isIP } from "node:net";
import type { Duplex } from "node:stream";
import { createSecureContext } from "node:tls";
import { type Home, pathIn } from "../core/home.ts";
import type { Settings } from "../core/settings.ts";
import { codeOf, messageOf, Refusal, rethrowDefect } from "../lib/errors.ts";
import { decodeText } from "../lib/text-file.ts";
import { localUrl } from "./address.ts";
import type { TlsConfig } from "./config.ts";

/** Reads and checks the two files. A refusal names the one that is wrong. */
export function readCertificate(home: Home, tls: TlsConfig) {
  function read<Parsed>(setting: keyof TlsConfig, what: string, parse: (text: string) => Parsed) {
    const path = pathIn(home, tls[setting]);
    const wrong = (why: string) => new Refusal(`${path} ${why}. Correct web.tls.${setting} in config.yml.`);
    let text: string | undefined;
    try {
      text = decodeText(readFileSync(path), path);
      return { path, text, parsed: parse(text) };
    } catch (error) {
      rethrowDefect(error);
      if (codeOf(error) === "ENOENT") throw wrong("does not exist");
      if (setting === "key_file" && text?.includes("ENCRYPTED"))
        throw new Refusal(`${path} has a passphrase. Save it without one: openssl pkey -in ${path} -out NEW_FILE`);
      throw wrong(
        codeOf(error)?.match(/^E[A-Z]+$/) ? `cannot be read (${codeOf(error)})` : `is no ${what} in PEM format`,
      );
    }
  }
  const cert = read("cert_file", "certificate", (text) => new X509Certificate(text));
  const key = read("key_file", "private key", (text) => createPrivateKey({ key: text, passphrase: "" }));
  if (!cert.parsed.checkPrivateKey(key.parsed))
    throw new Refusal(
      `${key.path} is not the key of the first certificate in ${cert.path}. Correct web.tls in config.yml.`,
    );
  const pem = { cert: cert.text, key: key.text };
  try {
    createSecureContext(pem);
  } catch (error) {
    rethrowDefect(error);
    throw new Refusal(`${cert.path} cannot be used for TLS (${messageOf(error)}). Have a new certificate made.`);
  }
  return { pem, certificate: cert.parsed };
}

/** Where a browser gets no warning about the name: the local address if the certificate has it, or else its first name. */
export function certifiedUrl(certificate: X509Certificate, host: string, port: number): string {
  const local = localUrl(host, port, true);
  const name = new URL(local).hostname.replace(/^\[|\]$/g, "");
  if (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)) return local;
  const [, first] = /(?:^|, )(?:DNS|IP Address):([\w.:-]+)(?=,|$)/.exec(certificate.subjectAltName ?? "") ?? [];
  return first ? localUrl(first, port, true) : local;
}

/** Takes up a renewed certificate at the next connection, and keeps the last good one while the files do not fit. */
export function createTlsServer({ home, log }: Pick<Settings, "home" | "log">, tls: TlsConfig) {
  const stampNow = () => [tls.cert_file, tls.key_file].map((file) => changedAt(pathIn(home, file))).join();
  let stamp = stampNow();
  let current = readCertificate(home, tls);
  const server: Server = createServer(current.pem);
  server.prependListener("connection", () => {
    if (stamp === (stamp = stampNow())) return;
    try {
      current = readCertificate(home, tls);
      server.setSecureContext(current.pem);
    } catch (error) {
      rethrowDefect(error);
      log.warn(`[web] ${messageOf(error)} The earlier certificate stays in use.`);
    }
  });
  let hasWarned = false;
  server.on("tlsClientError", (error) => {
    if (hasWarned || codeOf(error) !== "ERR_SSL_HTTP_REQUEST") return;
    hasWarned = true;
    log.warn("[web] A client spoke plain HTTP. With web.tls, its address must start with https://.");
  });
  // The server's own list lacks those whose handshake is not done, and one of them would hold up a stop for minutes.
  const sockets = new Set<Duplex>();
  server.on("connection", (socket) => void sockets.add(socket.once("close", () => sockets.delete(socket))));
  return {
    server,
    certificate: () => current.certificate,
    urlAt: (host: string, port: number) => certifiedUrl(current.certificate, host, port),
    endConnections: () => sockets.forEach((socket) => socket.destroy()),
  };
}

function changedAt(path: string): number {
  try {
    return statSync(path).ctimeMs;
  } catch (error) {
    rethrowDefect(error);
    return 0;
  }
}
