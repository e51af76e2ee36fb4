/** The kind of key-value in which the last gateway to start left its `WebStart`. */
export const WEB_KIND = "web";

/** Its port and, with TLS, the address that the certificate is for; or the problem that kept it from listening. */
export interface WebStart {
  port?: number;
  secureUrl?: string;
  problem?: string;
}

/** Where a browser on this machine reaches a server that is bound to `host`. */
export function localUrl(host: string, port: number | string, secure = false): string {
  const name = ["0.0.0.0", "::", ""].includes(host) ? "127.0.0.1" : host;
  return `${secure ? "https" : "http"}://${name.includes(":") ? `[${name}]` : name}:${port}/`;
}
