const TAGS = [
  ...["think", "thinking", "thought", "reasoning"].map((name) => ({
    opening: `<${name}>`,
    closing: new RegExp(`</${name}>`, "i"),
  })),
  { opening: "[think]", closing: /\[\/think\]/i },
];
// An answer that speaks of the tag has a space or a quote before it.
const LONE_CLOSING = /(?<![ `"'])<\/think>\s*/;

/** What follows the reasoning that a model writes in front of its answer. It is empty while that has not ended. */
function afterReasoning(text: string): string {
  for (let rest = text; ; ) {
    const start = rest.trimStart().slice(0, 20).toLowerCase();
    const tag = TAGS.find(({ opening }) => start.startsWith(opening));
    if (!tag) return rest;
    const end = tag.closing.exec(rest);
    if (!end) return "";
    rest = rest.slice(end.index + end[0].length).trimStart();
  }
}

/** For a whole answer. Some chat templates write the opening tag themselves, so that only the closing one comes. */
export function answerIn(text: string): string {
  const end = LONE_CLOSING.exec(text);
  const isAlone = end && !/<think>/i.test(text.slice(0, end.index));
  return afterReasoning(isAlone ? text.slice(end.index + end[0].length) : text);
}

/** Passes a stream's text on without its leading reasoning. */
export function thinkTagFilter(emit: (delta: string) => void): (delta: string) => void {
  let held: string | undefined = "";
  return (delta) => {
    if (held === undefined) return emit(delta);
    held += delta;
    // Long reasoning is searched again only when a tag may have ended.
    if (held.length > 1000 && !/[>\]]/.test(held.slice(-delta.length - 20))) return;
    const shown = afterReasoning(held);
    const start = shown.trimStart().toLowerCase();
    if (TAGS.some(({ opening }) => opening.startsWith(start))) return;
    held = undefined;
    emit(shown);
  };
}
