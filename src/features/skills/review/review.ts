import { dirname } from "node:path";
import writeAtomically from "write-file-atomic";
import type { Settings } from "../../../core/settings.ts";
import { MINUTE, withTimeout } from "../../../lib/clock.ts";
import { messageOf, Refusal, rethrowDefect } from "../../../lib/errors.ts";
import { KeyedQueue } from "../../../lib/keyed-queue.ts";
import type { Services } from "../../../sessions/deps.ts";
import { awaitsReview, type SkillEntry } from "../entry.ts";
import { sourcesIn } from "../needs/sources.ts";
import { madeFolder } from "../run/runner.ts";
import { markChanged } from "../supplied.ts";
import { withGuides } from "./guides.ts";
import { withoutAbsentPackages } from "./host.ts";
import { reportIn } from "./report.ts";
import { questionAbout, REPORT_TOOL } from "./request.ts";
import { reviewFile, storedReview } from "./stored.ts";
import { verified } from "./verify.ts";

const TIMEOUT_MS = 3 * MINUTE;

const reviewing = new KeyedQueue();

/**
 * Has the model read the skill, unless it has read this content before, and stores what could be verified. Resolves to
 * false if the model gave no usable answer. Call it only at the owner's request.
 */
export async function reviewSkill(
  entry: SkillEntry,
  deps: Settings & Services<"ask">,
  signal: AbortSignal,
): Promise<boolean> {
  const { id, skill, folder } = entry;
  const { noticed } = skill;
  if (!awaitsReview(entry) || !folder || !noticed) return true;
  const file = reviewFile(deps.home, id);
  return reviewing.run(file, async () => {
    try {
      const sources = withGuides(sourcesIn(folder, skill), folder);
      if (storedReview(deps.home, id, sources.hash)) return true;
      const question = await questionAbout(skill, noticed, sources, deps);
      const { content, stop } = await withTimeout(deps.clock, { ms: TIMEOUT_MS, signal }, (limited) =>
        deps.ask(question, limited),
      );
      const [input] = content.flatMap((block) =>
        block.type === "tool_use" && block.name === REPORT_TOOL ? [block.input] : [],
      );
      const report = reportIn(input);
      if (!report || stop !== "answered") throw new Refusal("Its answer was no report.");
      const review = verified(await withoutAbsentPackages(report, deps), skill, sources, deps);
      madeFolder(dirname(file));
      await writeAtomically(file, JSON.stringify(review));
      markChanged(deps.home);
      return true;
    } catch (error) {
      rethrowDefect(error);
      deps.log.info(`[skills] The model has not read ${id}: ${messageOf(error)}`);
      return false;
    }
  });
}
