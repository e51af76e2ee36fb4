import { existsSync } from "node:fs";
import * as z from "zod";
import { requireRole } from "../../access/authorize.ts";
import { connectionsOf } from "../../access/connections.ts";
import { OWNER } from "../../core/caller.ts";
import type { CommandInfo } from "../../core/channel.ts";
import type { Feature } from "../../core/feature.ts";
import { temporaryFolder } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import { defineTool, type Tool } from "../../core/tool.ts";
import { removeFolder } from "../../lib/processes/disk.ts";
import { inEnglish, t } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { eraseChoices } from "./choices.ts";
import { eraseCleanUps } from "./clean-ups.ts";
import { commandsOf, skillCommands } from "./commands.ts";
import { accessOf } from "./config.ts";
import { SkillPrompt } from "./prompt.ts";
import { SkillRegistry } from "./registry.ts";
import type { SkillSet } from "./skill-set.ts";
import { mergeState, stateFolder } from "./state-folder.ts";
import { CONNECTION_PREFIX, enteredFolder, hasConnections, markChanged } from "./supplied.ts";
import { skillTools } from "./tools.ts";

type SkillsFeatureDeps = Settings &
  Services<"store" | "ask" | "knownHosts" | "outbox" | "people" | "meter" | "features">;

export async function createSkills(deps: SkillsFeatureDeps): Promise<Feature> {
  const provided = deps.features.all.flatMap((feature) => feature.providedSkills ?? []);
  const registry = new SkillRegistry(deps, {
    watches: true,
    provided,
    connections: () => connectionsOf(deps, deps.store.db, { person: OWNER }),
  });
  const stopped = new AbortController();
  const setup = () => import("./setup/chat.ts");
  await registry.current();
  const { tools = [], watchSources, revoke } = skillTools(deps, registry);
  let followed: { skillSet?: SkillSet; connections: string[] } = { connections: [] };
  /** Another process may have given a skill a login, or taken one back. */
  async function followConnections(): Promise<void> {
    const [before, skillSet] = [followed, registry.latest];
    if (before.skillSet === skillSet) return;
    const holders = [...skillSet.entries.values()].filter(
      ({ id, skill, supplied, holdsKey }) =>
        hasConnections(supplied) ||
        (holdsKey && skill.noticed?.signIns.length) ||
        accessOf(deps.config.skills, id).read.length > 0,
    );
    followed = { skillSet, connections: holders.flatMap(({ supplied }) => supplied.connections) };
    for (const kind of before.connections) if (!followed.connections.includes(kind)) await revoke(kind);
    if (holders.length > 0) await (await import("./run/login-secrets.ts")).maskLogins(deps, holders);
  }
  await followConnections();
  deps.knownHosts.add((host) => registry.latest.namesHost(host));
  let menu: { skillSet: SkillSet; commands: CommandInfo[] } | undefined;
  return {
    prompt: new SkillPrompt(deps, registry),
    tools: [...tools, installTool(deps, registry)],
    watchSources,
    commands: skillCommands(deps, registry, stopped.signal),
    routes: async () => [
      ...(await import("./api.ts")).routes(deps, registry),
      ...(await import("./setup/api.ts")).setupRoutes(deps, registry),
    ],
    connectors: async ({ actor }) => (actor.role === "owner" ? (await setup()).keyConnectors(deps, registry) : []),
    async connectionRemoved(tx, { kind }) {
      if (!kind.startsWith(CONNECTION_PREFIX)) return;
      await revoke(kind);
      await removeFolder(enteredFolder(deps.home, kind));
      tx.afterCommit(() => markChanged(deps.home));
    },
    mcpTools: async () => (await import("./api.ts")).mcpTools(deps, registry),
    turnCommands() {
      if (menu?.skillSet !== registry.latest)
        menu = { skillSet: registry.latest, commands: commandsOf(registry.latest) };
      return menu.commands;
    },
    hasUnlistedCommand(name) {
      const entry = registry.latest.find(name);
      return !!entry?.skill.userInvocable && entry.source !== "built-in";
    },
    buttons: {
      setup: async (key, context) => (await setup()).pressSetup(deps, registry, key, context, stopped.signal),
      async install(contentHash, context) {
        requireRole(context.actor, "owner");
        const reply = await (await import("./install/chat.ts")).installStaged(contentHash, deps, registry);
        return { ...reply, note: inEnglish(reply.text) };
      },
    },
    async status() {
      const entries = [...(await registry.current()).entries.values()];
      const available = entries.filter(({ status }) => status === "available").length;
      return t("skill.status", { available, total: entries.length });
    },
    peopleMerged: async (_, from, into) => mergeState(deps.home, from, into),
    async erasePerson(person) {
      await eraseChoices(deps.store.db, person);
      await eraseCleanUps(deps.store.db, person);
      await removeFolder(stateFolder(deps.home, person.scope));
      await removeFolder(temporaryFolder(deps.home, person.scope));
    },
    // Keeps the command menu and the log up to date between turns.
    tick: () => registry.sweep().then(followConnections),
    async cleanUp(now) {
      if (existsSync(temporaryFolder(deps.home, "")))
        await (await import("./run/temporary.ts")).removeUnusedTemporary(deps, now);
    },
    async stop() {
      stopped.abort();
      registry.invalidate();
    },
  };
}

function installTool(deps: SkillsFeatureDeps, registry: SkillRegistry): Tool {
  return defineTool({
    name: "skill_install",
    description: "From a URL or this chat's files.",
    signature: "source, name",
    input: z.object({ source: z.string().trim().min(1), name: z.string().optional() }),
    minRole: "owner",
    effect: "repeatable",
    assess: async (input, context) => (await import("./install/chat.ts")).assessInstall(input, deps, context),
    async run(_, { approvalState = "" }) {
      const confirmation = await (await import("./install/chat.ts")).installStaged(approvalState, deps, registry);
      return { text: inEnglish(confirmation.text), confirmation };
    },
  });
}
