import type { Caller } from "../../../core/caller.ts";
import type { Reply } from "../../../core/channel.ts";
import type { ConversationState, Slot } from "../../../core/conversation-state.ts";
import type { Settings } from "../../../core/settings.ts";
import { joined, t } from "../../../locales/text.ts";
import { awaitsReview, type SkillEntry, verdictOn } from "../entry.ts";
import { setupPanel, startButton } from "./chat.ts";
import { needsOf } from "./supply.ts";

const OFFERED: Slot<string[]> = { name: "skills.offered", initial: [] };

/** Shows the owner a skill's set-up, once in a conversation, if a button can supply something or the model has not read it. */
export async function offerSetup(
  settings: Settings,
  entry: SkillEntry,
  { actor, chat, state, backgroundRun }: Caller & { state: ConversationState; backgroundRun?: string },
): Promise<Reply | undefined> {
  const canHelp = !verdictOn(entry) && needsOf(entry).some(({ kind }) => kind !== "other" && kind !== "program");
  const isAsked = actor.role === "owner" && chat.kind === "private" && !backgroundRun;
  if (!(canHelp || awaitsReview(entry)) || !isAsked || state.get(OFFERED).includes(entry.id)) return undefined;
  state.set(OFFERED, [...state.get(OFFERED), entry.id]);
  if (!awaitsReview(entry)) return setupPanel(settings, entry);
  const panel = canHelp ? await setupPanel(settings, entry) : undefined;
  return {
    text: joined([panel?.text, t("skillSetup.neverSetUp", { id: entry.id })], "\n\n"),
    // Discord takes five rows.
    buttons: [...(panel?.buttons ?? []).slice(0, 4), [startButton(entry)]],
  };
}
