import * as z from "zod";
import { count, flag, httpUrl, list, text } from "../lib/config/fields.ts";

const file = (what: string) =>
  z
    .string({ error: `expected the path of ${what}` })
    .trim()
    .min(1);

const tlsConfig = z.strictObject({
  cert_file: file("the certificate's PEM file").describe("PEM: the certificate, followed by its chain."),
  key_file: file("the private key's PEM file").describe("PEM: its private key, without a passphrase."),
});

export type TlsConfig = z.infer<typeof tlsConfig>;

export const webConfig = z.strictObject({
  enabled: flag.default(true),
  host: text.default("127.0.0.1"),
  port: count(0, 65_535).default(8787),
  token: text
    .regex(/^[!-~]*$/, "expected letters, digits and punctuation, without spaces")
    .optional()
    .describe("Gives the owner's rights. By default it is generated into data/web-token."),
  tls: tlsConfig.optional().describe("Serves HTTPS in place of HTTP."),
  url: httpUrl.optional().describe("The address of a reverse proxy in front of the console."),
  allow_hosts: list(text.toLowerCase().regex(/^[\w.-]+$/, "expected a host name, without scheme or port")).describe(
    "Other names under which this machine is reached.",
  ),
});

export type WebConfig = z.infer<typeof webConfig>;

declare module "../core/settings.ts" {
  interface Config {
    web: z.infer<typeof webConfig>;
  }
}
