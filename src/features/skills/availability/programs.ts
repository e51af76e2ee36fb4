import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import type { Settings } from "../../../core/settings.ts";
import { findProgram } from "../../../lib/processes/programs.ts";
import { joined, type Text, t } from "../../../locales/text.ts";
import { impossible, type MissingRequirement, other } from "../entry.ts";
import { namesIn } from "../folder.ts";
import { OF_MACOS } from "../needs/macos.ts";
import type { InstallCommand, Noticed, Skill } from "../skill.ts";

/** A distribution's own Go and Rust are too old for many programs. */
const INSTALLERS = new Map([
  ["brew", "Homebrew (https://brew.sh)"],
  ["go", "Go (https://go.dev/dl)"],
  ["cargo", "Rust (https://rustup.rs)"],
]);

const BUILDS_IN_PLACE = /\bvenv\b|\b(go|cargo|swift) build\b|(^|&& )make( build)?$/;
const INSTALLS = /\b(cp|mv|ln|make install|install -\w*m)\b|\/usr\/local\/bin/;

export const unpublished = (file: string, { noticed }: Skill) =>
  noticed?.obstacles.find(({ kind, name }) => kind === "unpublished" && basename(name) === basename(file));

/** With the first command that this host can run, or else with every way that there is. */
export function programNeed(name: string, skill: Skill, onHost: (name: string) => boolean): MissingRequirement {
  const { noticed } = skill;
  if (/^(clawdbot|openclaw|moltbot|clawd?hub)$/.test(name))
    return {
      ...other(name, t("skill.needsGateway", { name })),
      verdict: skill.requires.bins.includes(name) ? "impossible" : undefined,
    };
  const own = unpublished(name, skill);
  if (own) {
    const reason = t("skill.needsUnpublished", { name });
    // Under a longer path, the obstacle has a line of its own.
    return own.fatal && own.name === name ? impossible(name, reason) : other(name, reason);
  }
  const installer = INSTALLERS.get(name);
  if (installer) return { name, kind: "program", remedy: t("skill.needsProgram", { name: installer }) };
  if (OF_MACOS.includes(name) && process.platform !== "darwin") return other(name, t("skill.needsMacos", { name }));
  const all = (noticed?.commands ?? []).filter(({ program }) => program === name);
  const ways = all.filter(({ system }) => !system || system === process.platform);
  const runnable = ways.find(({ tool }) => onHost(tool));
  const others = ways.filter(({ tool }, at) => tool !== "apt-get" && ways.findIndex((way) => way.tool === tool) === at);
  // A skill's own command, such as a build from source, fails more often than an installer.
  const offered = runnable ? [runnable, ...others.filter((way) => runnable.quoted && !way.quoted)] : others;
  if (offered.length === 0) {
    const way = ways.length < all.length ? { remedy: t("skill.needsCask", { name }) } : withoutCommand(name, skill);
    return { name, kind: "program", ...way };
  }
  const remedies = offered.map((way) => joined([remedyBy(way, onHost(way.tool)), stepAfter(way, skill.id)], "; "));
  const url = runnable && !runnable.quoted ? undefined : pageOf(name, noticed);
  if (url) remedies.push(t("skill.needsProgramFrom", { name, url }));
  return { name, kind: "program", remedy: joined(remedies, [";", t("skill.or")]), command: offered[0]?.command };
}

function remedyBy({ program: name, tool, command, quoted }: InstallCommand, hasTool: boolean): Text {
  const installer = INSTALLERS.get(tool) ?? tool;
  const first = hasTool ? [] : [t("skill.needsProgram", { name: installer }), "; "];
  if (quoted) return [...first, t("skill.needsOwnCommand", { name, command })];
  return hasTool
    ? t("skill.needsProgramBy", { name, command })
    : t("skill.needsInstaller", { name, command, tool: installer });
}

/** What the owner must still do, if the command does not put the program on the PATH. */
function stepAfter({ program: name, tool, command }: InstallCommand, id: string): Text | false {
  if (BUILDS_IN_PLACE.test(command) && !INSTALLS.test(command)) return t("skill.needsOnPath", { name, id });
  // Unlike rustup, Go's installer does not add its folder to the PATH.
  return tool === "go" && command.includes("go install") && t("skill.needsPath", { folder: "~/go/bin" });
}

const pageOf = (name: string, noticed: Noticed | undefined) =>
  noticed?.pages.find(([program]) => program === name)?.[1];

/** Patterns miss too much to say that a skill gives no way. */
function withoutCommand(name: string, { noticed, requires }: Skill): Omit<MissingRequirement, "name" | "kind"> {
  if (!noticed?.reviewed) return { remedy: t("skill.needsProgram", { name }) };
  const url = pageOf(name, noticed);
  if (url) return { remedy: t("skill.needsProgramFrom", { name, url }) };
  // Of several programs, the homepage is at most one's.
  const isItsPage = requires.bins.length <= 1 || noticed.homepage?.toLowerCase().includes(name.toLowerCase());
  if (noticed.homepage && isItsPage)
    return { remedy: t("skill.needsProgramHomepage", { name, url: noticed.homepage }) };
  if (![...requires.bins, ...(noticed.requiredBins ?? [])].includes(name))
    return { remedy: t("skill.needsProgramNoSource", { name }) };
  return { remedy: t("skill.cannotWithout", { name }), fatal: true, verdict: "impossible" };
}

/** The packages in the folders beside the host's Python. Behind a version manager's shim, only the set-up finds them. */
export function pythonModules({ env }: Settings): Set<string> {
  const python = findProgram("python3", env);
  if (!python) return new Set();
  const folders = ["python3/dist-packages", `${basename(realpathSync(python))}/site-packages`];
  return new Set(folders.flatMap((folder) => namesIn(join(python, "../../lib", folder))));
}
