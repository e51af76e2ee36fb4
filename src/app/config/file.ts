import { type Document, parseDocument } from "yaml";
import { PLATFORMS } from "../platforms.ts";
import { withPastedServers } from "./pasted-servers.ts";

/** The variables that these keys fall back on. */
export const USUAL_VARIABLES: Record<string, string> = {
  "model.api_key": "ANTHROPIC_API_KEY",
  ...Object.fromEntries(PLATFORMS.map(({ name, token }) => [`channels.${name}.token`, token.variable])),
};

/** `config.yml` with its comments, and every value as it is written. */
export function parseConfig(source: string): Document {
  return parseDocument(withPastedServers(source), { schema: "failsafe", customTags: ["null"] });
}

export function printConfig(document: Document): string {
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
