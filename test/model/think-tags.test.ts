import fc from "fast-check";
import { expect, it } from "vitest";
import { answerIn, thinkTagFilter } from "../../src/model/think-tags.ts";

it("streams only the answer, however the text is cut", () => {
  const reasoning = fc.constantFrom(
    "",
    "<think></think>",
    "<think>a</think>\n<THINK>b</THINK>",
    "<reasoning>a</reasoning>",
    `[THINK]${"x".repeat(2000)}[/THINK]`,
    "\n<think>a < b > c</think>\n\n",
    `<thought>${"x".repeat(2000)}</thought>`,
  );
  const answer = fc.constantFrom("Four.", "<b>Four</b>", "[1] Four", "End with `</think>`.", "Write <think> first.");
  const property = fc.property(reasoning, answer, fc.integer({ min: 1, max: 30 }), (before, after, size) => {
    let shown = "";
    const filter = thinkTagFilter((delta) => (shown += delta));
    for (let at = 0; at < (before + after).length; at += size) filter((before + after).slice(at, at + size));
    expect([shown, answerIn(before + after)]).toEqual([after, after]);
  });
  fc.assert(property, { seed: 17 });
});

it.each(["Let me see.</think>Four.", "Let me see.\n</think>Four."])(
  "drops what precedes the lone tag in %j",
  (text) => {
    expect(answerIn(text)).toBe("Four.");
  },
);
