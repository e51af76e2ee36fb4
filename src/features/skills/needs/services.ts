import { unique } from "../read/values.ts";
import { found, type Sources, textsIn } from "./sources.ts";

export const GATEWAYS = ["clawdbot", "openclaw", "moltbot"];

const GATEWAY = GATEWAYS.join("|");
// Scheduling, messages and a skill's own set-up have their equivalents here.
const GATEWAY_COMMAND = new RegExp(
  String.raw`(?:^[ \t]*(?:\$ )?|\x60|\$\()(${GATEWAY}) (?!cron|config|secret|onboard|gateway (?:(?:re)?start|wake)|restart|doctor|skill|hooks|status|message|send|memory search)[a-z]`,
  "gm",
);
const GATEWAY_DATA = new RegExp(
  String.raw`\.(${GATEWAY})(?:/|["'], ["']|["'] / ["'])(?:agents|sessions|logs|cron|workspace[/"', ]{1,5}MEMORY)\b`,
  "g",
);
const GATEWAY_FOLDER = new RegExp(String.raw`[/"'](\.(?:${GATEWAY}))\b`, "g");
const PRIVATE_ADDRESS =
  /\bhttps?:\/\/((?:localhost|127\.0\.0\.1):\d{2,5}|(?:192\.168|10\.\d+)\.[\dx]+\.[\dx]+|[\w-]{1,60}\.local)\b/g;
// A program's own server, the way back from a sign-in, or the person's project under development.
const NOT_A_SERVICE = /redirect|callback|oauth|proxy|example|:(3000|5173|8545|18789)\b/i;
const LISTENS = /\.listen\(|HTTPServer|TCPServer|uvicorn|app\.run\(|Bun\.serve/;

/** The other gateway that the skill is about, or its tool: the skill reads its data, runs its commands, or manages it. */
export function gatewaysIn({ body, scripts }: Sources, description: string): string[] {
  const text = [body, ...scripts.map((script) => script.text)].join("\n");
  // A skill that was merely written for one names its config once or twice, for the key.
  const usesOf = (name: string) =>
    found(text, new RegExp(String.raw`\b${name}(\.json| cron| config| gateway| doctor| hooks| status)`, "g"));
  const managed = GATEWAYS.filter((name) => description.toLowerCase().includes(name) && usesOf(name).length > 2);
  const located = found(body, new RegExp(`(?:command -v |which |node_modules/)(${GATEWAY})\\b`, "g"));
  const tools = found(description, /\bthe `?(discord|slack|canvas|nodes|gateway)`? tool\b/gi);
  return unique([
    ...tools,
    // Here the model sends messages, but cannot look through a channel's.
    ...found(body, /^(message) action=(?:read|search)\b/gm),
    ...managed,
    ...located,
    ...found(text, GATEWAY_COMMAND),
    ...found(text, GATEWAY_DATA),
  ]).slice(0, 1);
}

const listens = ({ scripts }: Sources) => scripts.some(({ text }) => LISTENS.test(text));

export const callsOwnServer = (sources: Sources) =>
  listens(sources) && /\bcurl .{0,80}\b(localhost|127\.0\.0\.1):\d/.test(sources.body);

/** The services on the owner's machine or network that its commands or scripts call. */
export function privateHostsIn(sources: Sources): string[] {
  const { blocks, scripts } = sources;
  if (listens(sources)) return [];
  const calls = textsIn(blocks, "shell").flatMap((text) => text.match(/^.*(?:curl|URL=|HOST=).*/gm) ?? []);
  const configured = textsIn(blocks, "other").flatMap(
    (text) => text.match(/^ {0,4}"(?:url|host|base_?url)": .*/gim) ?? [],
  );
  const lines = [...calls, ...configured, ...scripts.flatMap(({ text }) => text.split("\n"))];
  return found(lines.filter((line) => line.includes("://") && !NOT_A_SERVICE.test(line)).join("\n"), PRIVATE_ADDRESS);
}

/** Those whose tools it calls, and the first of a sample config. */
export function mcpServersIn(body: string): string[] {
  return unique(found(body, /\bmcp__([a-z][a-z\d-]*)__\w|"mcpServers":\s{0,40}\{\s{0,40}"([\w-]+)"/g)).slice(0, 3);
}

/**
 * Where another gateway is installed its folder exists, so a skill writes there without making it. One that names several
 * may choose by which of them exists, and gets none.
 */
export function gatewayFolderIn({ body, scripts }: Sources): string | undefined {
  const text = [body, ...scripts.map((script) => script.text)].join("\n");
  const folders = unique(found(text, GATEWAY_FOLDER));
  return folders.length === 1 ? folders[0] : undefined;
}
