import { randomUUID } from "node:crypto";
import { mkdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Slot } from "../../../core/conversation-state.ts";
import { temporaryFolder } from "../../../core/home.ts";
import type { Settings } from "../../../core/settings.ts";
import type { ToolContext } from "../../../core/tool.ts";
import { DAY } from "../../../lib/clock.ts";
import { shortHash } from "../../../lib/hash.ts";
import { removeFolder } from "../../../lib/processes/disk.ts";
import { namesIn } from "../folder.ts";

const KEPT_MS = 2 * DAY;
const NAME: Slot<string> = { name: "skills.tmp", initial: "" };

/**
 * The folder that keeps this conversation's /tmp. Its first command deletes that of the chat's conversation before.
 * A task keeps one for all its runs, since skills note there what they have reported.
 */
export async function temporaryFor(
  { home, clock }: Settings,
  { chat, state, backgroundRun }: ToolContext,
): Promise<string> {
  const name = backgroundRun ? "task" : state.get(NAME) || randomUUID();
  state.set(NAME, name);
  const ofChat = join(temporaryFolder(home, chat.scope), shortHash(`${chat.key} ${backgroundRun ?? ""}`));
  mkdirSync(ofChat, { recursive: true });
  for (const old of namesIn(ofChat)) if (old !== name) await removeFolder(join(ofChat, old));
  mkdirSync(join(ofChat, name), { recursive: true });
  utimesSync(ofChat, new Date(clock.now()), new Date(clock.now()));
  return join(ofChat, name);
}

export async function removeUnusedTemporary({ home }: Settings, now: number): Promise<void> {
  const root = temporaryFolder(home, "");
  for (const path of namesIn(root).flatMap((scope) => namesIn(root, `${scope}/`))) {
    const usedAt = statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? now;
    if (now - usedAt > KEPT_MS) await removeFolder(join(root, path));
  }
}
