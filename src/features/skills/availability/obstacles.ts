import { existsSync } from "node:fs";
import type { Config } from "../../../core/settings.ts";
import { literal } from "../../../lib/markdown/literal.ts";
import { type Text, t } from "../../../locales/text.ts";
import { accessOf, limitsOf } from "../config.ts";
import { impossible, type MissingRequirement, other } from "../entry.ts";
import type { Obstacle } from "../skill.ts";
import type { Supplied } from "../supplied.ts";

const OWNER_MAY_MEND: Obstacle["kind"][] = ["host", "database", "memory", "disk", "skills", "files", "other"];
/** Their sentences do not tell which of its jobs is hit. */
const UNQUOTED: Obstacle["kind"][] = ["screen", "profile", "gpu", "processes"];
/** What a skill is taken to need when the model gives no estimate. */
const USUAL_ROOM = { memory_mb: 4096, files_mb: 8192 };

const WEB_HOST = /^https?:\/\/([\w.:-]+)(?:\/|$)/;
const LOCAL_PORT = /^[\w+]+:\/\/(?:[^/]*@)?((?:localhost|127\.0\.0\.1):\d+)(?:\/|$)/;

/** What the set-up cannot supply. Nothing, if it is not in the way on this machine. */
export function obstacleNeed(id: string, obstacle: Obstacle, config: Config): MissingRequirement[] {
  const { kind, name, fatal } = obstacle;
  const reason = reasonFor(id, obstacle, config);
  if (!reason) return [];
  if (kind === "harmful") return [{ ...other(name, reason), fatal: true, verdict: "harmful" }];
  if (fatal && !OWNER_MAY_MEND.includes(kind)) return [impossible(name, reason)];
  // Only the model's reading tells a side job from the main one.
  // A model also says "not fatal" of a step that every job needs, since the owner can take it.
  const optional = fatal === false && (!!obstacle.forSomeJobs || !OWNER_MAY_MEND.includes(kind));
  const remedy = optional && UNQUOTED.includes(kind) ? [reason, " (", literal(name), ")"] : reason;
  return [{ ...other(name, remedy), fatal, optional }];
}

/** The owner's own address takes the place of the one in the skill's text. */
export function hostNeed(
  id: string,
  obstacle: Obstacle,
  variables: Record<string, string>,
  { files }: Supplied,
  config: Config,
): MissingRequirement[] {
  const given = [...Object.values(variables), ...files.map(({ content }) => content)];
  const words = new Set(given.flatMap((text) => text.split(/[^\w.:-]+/)));
  if (config.tools.allow_hosts.some((host) => words.has(host))) return [];
  const [host, another] = Object.entries(variables).flatMap(
    ([name, value]) =>
      (!/HOOK/.test(name) && (obstacle.kind === "host" ? WEB_HOST : LOCAL_PORT).exec(value)?.[1]) || [],
  );
  return obstacleNeed(id, obstacle, config).map((need) =>
    host && !another ? { ...need, remedy: [need.remedy, "; ", t("skill.needsGivenHost", { host, id })] } : need,
  );
}

function reasonFor(
  id: string,
  { kind, name: quote, megabytes }: Obstacle,
  { skills, tools, mcp, mcpServers }: Config,
): Text | false {
  const { read, write, hosts } = accessOf(skills, id);
  const { sandbox } = skills;
  // Several words of the skill's would read as a part of our sentence.
  const name = quote.includes(" ") ? `“${quote}”` : quote;
  const room = (key: keyof typeof USUAL_ROOM) => {
    const needed = Math.ceil(megabytes ?? USUAL_ROOM[key]);
    const setting = `skills.access.${id}.limits.${key}`;
    return limitsOf(skills, id)[key] < needed && t("skill.needsRoom", { setting, megabytes: String(needed), quote });
  };
  switch (kind) {
    case "gateway":
      return t("skill.needsGateway", { name });
    case "macos":
      return process.platform !== "darwin" && t("skill.needsMacos", { name });
    case "windows":
      return t("skill.needsWindows", { name });
    case "device":
      return sandbox && t("skill.needsDevice", { name: quote });
    case "screen":
      return sandbox && t("skill.needsScreen");
    case "profile":
      return t("skill.needsProfile");
    case "home":
      return sandbox && write.length === 0 && t("skill.needsOwnFile", { path: name });
    case "gpu":
      return sandbox && t("skill.needsGpu");
    case "processes":
      return sandbox && t("skill.needsProcesses");
    case "sockets":
      return sandbox && t("skill.needsSockets", { name });
    case "inbound":
      return sandbox && t("skill.needsInbound", { quote: name });
    case "version":
      return t("skill.needsVersion", { quote });
    case "memory":
      return room("memory_mb");
    case "disk":
      return room("files_mb");
    case "skills":
      return sandbox && read.length === 0 && t("skill.needsOtherSkills", { id });
    case "database":
      return sandbox && hosts.length === 0 && t("skill.needsDatabase", { name, id });
    case "host":
      return (
        sandbox && hosts.length === 0 && !tools.allow_hosts.includes(name) && t("skill.needsHost", { host: name, id })
      );
    case "files":
      return sandbox && read.length + write.length === 0 && t("skill.needsOwnersFolder", { path: name, id });
    case "folder":
      return (
        !(existsSync(quote) && (!sandbox || read.length + write.length > 0)) && t("skill.needsFolder", { path: name })
      );
    case "mcp": {
      const servers = Object.keys({ ...mcp.servers, ...mcp.mcpServers, ...mcpServers });
      return !servers.some((each) => each.toLowerCase() === quote.toLowerCase()) && t("skill.needsMcp", { name });
    }
    case "script":
      return t("skill.needsScript", { file: name });
    case "unpublished":
      return t("skill.needsUnpublished", { name });
    case "broken":
      return t("skill.needsRepair", { quote });
    case "closed":
      return t("skill.needsClosedService", { quote });
    case "partial":
      return t("skill.doesLess", { quote });
    case "empty":
      return t("skill.needsInstructions");
    case "harmful":
      return t("skill.looksHarmful", { quote });
    case "other":
      return t("skill.needsStep", { quote: name });
  }
}
