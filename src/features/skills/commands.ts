import { requireRole } from "../../access/authorize.ts";
import { type Actor } from "../../core/caller.ts";
import type { CommandInfo } from "../../core/channel.ts";
import type { Command } from "../../core/feature.ts";
import type { Settings } from "../../core/settings.ts";
import { literal, md } from "../../lib/markdown/literal.ts";
import { shorten } from "../../lib/text.ts";
import { joined, refusal, type Text, t } from "../../locales/text.ts";
import type { Services } from "../../sessions/deps.ts";
import { choicesIn, setChoice } from "./choices.ts";
import { remediesFor, type SkillEntry, verdictOn } from "./entry.ts";
import { builtInDescription, skillsFitting } from "./listing.ts";
import type { SkillRegistry } from "./registry.ts";
import { problemText } from "./skill.ts";
import { commandName, type SkillSet } from "./skill-set.ts";

type SkillsCommandsDeps = Settings & Services<"store" | "outbox" | "ask">;

const MAX_SHOWN = 40;
const MAX_DESCRIPTION_LENGTH = 90;
const SWITCHES = new Map([
  ["on", { choice: true, outcome: "skill.nowOn" as const }],
  ["off", { choice: false, outcome: "skill.nowOff" as const }],
  ["auto", { choice: undefined, outcome: "skill.nowAuto" as const }],
]);

export function skillCommands(deps: SkillsCommandsDeps, registry: SkillRegistry, stopped: AbortSignal): Command[] {
  return [listCommand(deps, registry), useCommand(deps, registry, stopped)];
}

/** Each skill is also a command of its own. Built-in ones need none: the bot's own commands cover them. */
export function commandsOf(skillSet: SkillSet): CommandInfo[] {
  const offered = [...skillSet.entries.values()].filter(({ skill, source, status }) => {
    return skill.userInvocable && source !== "built-in" && status === "available";
  });
  const info = offered.map(({ id, skill }) => ({
    name: commandName(id),
    description: [literal(shorten(skill.description, MAX_DESCRIPTION_LENGTH) || id)],
    usage: t("skill.usageText"),
  }));
  return info.filter(({ name }) => /^\w{1,32}$/.test(name));
}

function listCommand({ store }: SkillsCommandsDeps, registry: SkillRegistry): Command {
  return {
    name: "skills",
    description: t("skill.commandSkills"),
    usage: t("skill.usageSkills"),
    minRole: "guest",
    async run(filter, { actor, chat }) {
      registry.invalidate();
      const rows = skillsFitting(await registry.current(), filter, chat.language);
      if (rows.length === 0) return { text: filter ? t("skill.noneFits", { filter }) : t("skill.noneYet") };
      const choices = await choicesIn(store.db, chat.key);
      const lines = rows.slice(0, MAX_SHOWN).map((row) => lineFor(row, choices.get(row.id), actor));
      const more = rows.length > MAX_SHOWN && t("skill.more", { count: rows.length - MAX_SHOWN });
      return { text: joined([joined(lines), more], "\n\n") };
    },
  };
}

function lineFor(entry: SkillEntry, choice: boolean | undefined, actor: Actor): Text {
  const errors = entry.problems.filter(({ severity }) => severity === "error" && actor.role === "owner");
  const facts = [
    joined([t(`skill.${entry.status}`), remediesFor(entry)], ": "),
    verdictOn(entry) ??
      (entry.wanted.length > 0 && t("skill.mayNeed", { names: entry.wanted.map(({ name }) => name).join(", ") })),
    choice === false ? t("skill.offHere") : (choice || entry.always) && t("skill.alwaysOn"),
    entry.ownerOnly && t("skill.owners"),
  ];
  const description = builtInDescription(entry) ?? literal(shorten(entry.skill.description, MAX_DESCRIPTION_LENGTH));
  const detail = joined([description, ...errors.slice(0, 2).map(problemText)], " ");
  return [md`- **${entry.id}** (`, joined(facts, t("common.comma")), ") ", detail];
}

function useCommand(deps: SkillsCommandsDeps, registry: SkillRegistry, stopped: AbortSignal): Command {
  const parse = (rest: string) => {
    const [, first = "", more = ""] = /^(\S*)\s*(.*)$/s.exec(rest.trim()) ?? [];
    return { first, more, verb: first.toLowerCase() };
  };
  return {
    name: "skill",
    description: t("skill.commandSkill"),
    usage: t("skill.usageSkill"),
    minRole: "guest",
    startsTurn(rest) {
      const { first, more, verb } = parse(rest);
      if (verb === "setup" && registry.latest.find(more)) return false;
      return !SWITCHES.has(verb) && verb !== "install" && registry.latest.find(first)?.skill.userInvocable === true;
    },
    async run(rest, context) {
      const { first, more, verb } = parse(rest);
      const toggle = SWITCHES.get(verb);
      if (!first || ((toggle || verb === "install") && !more)) {
        throw refusal("skill.howToUse");
      }
      if (verb === "install") {
        requireRole(context.actor, "owner");
        return (await import("./install/chat.ts")).offerInstall(more, deps, context);
      }
      // A sign-in or a file with a key may have been made since the last scan.
      if (verb === "setup" && context.actor.role === "owner") registry.invalidate();
      const skillSet = await registry.current();
      // A skill may itself be called "setup".
      if (verb === "setup" && (skillSet.find(more) || !skillSet.find(verb))) {
        requireRole(context.actor, "owner");
        if (!more) throw refusal("skill.howToUse");
        return (await import("./setup/chat.ts")).startSetup(deps, registry, skillSet.get(more), context, stopped);
      }
      const entry = toggle?.choice ? skillSet.usable(more, context.actor) : skillSet.get(toggle ? more : first);
      if (!entry.skill.userInvocable && (!toggle || toggle.choice)) {
        throw refusal("skill.notByName", { id: entry.id });
      }
      if (!toggle) return { toModel: `/skill ${rest}` };
      requireRole(context.actor, "member");
      if (toggle.choice === false && deps.config.skills.always.includes(entry.id)) requireRole(context.actor, "owner");
      return async (tx) => {
        await setChoice(tx.db, context.chat.key, entry.id, toggle.choice);
        return { text: t(toggle.outcome, { id: entry.id }) };
      };
    },
  };
}
