import { stripVTControlCharacters } from "node:util";
import type { OutgoingRequest, ToolContext, ToolResult } from "../../../core/tool.ts";
import { SECOND, sleep } from "../../../lib/clock.ts";
import { pageOf } from "../../../lib/documents/paging.ts";
import { messageOf, Refusal, rethrowDefect } from "../../../lib/errors.ts";
import { codeBlock } from "../../../lib/markdown/literal.ts";
import { joined, t } from "../../../locales/text.ts";
import { keepFile } from "../../../sessions/attachments/keep.ts";
import type { Services } from "../../../sessions/deps.ts";
import { trustedUrlsIn } from "../../../tools/trusted-urls.ts";
import type { BrowserInput } from "../inputs.ts";
import type { Outcome } from "./page-actions.ts";
import type { BrowserSession } from "./session.ts";

type BrowserActionsDeps = Services<"home" | "secrets" | "clock" | "quota">;

const MAX_WAIT_SECONDS = 30;
/** The actions that can hand a page something of the model's. */
const SENDING = ["click", "type", "press", "evaluate"] as const;
const REQUIRED: Partial<Record<BrowserInput["action"], (keyof BrowserInput)[]>> = {
  navigate: ["url"],
  click: ["selector"],
  type: ["selector", "text"],
  press: ["key"],
  evaluate: ["script"],
};

interface Step {
  input: BrowserInput;
  session: BrowserSession;
  deps: BrowserActionsDeps;
  context: ToolContext;
}

export function requireFields(input: BrowserInput): void {
  const missing = REQUIRED[input.action]?.find((name) => input[name] === undefined);
  if (missing) throw new Refusal(`The action ${input.action} needs "${missing}".`);
}

/** Without `address`, a script has tried to reach the hosts of `requests`. */
export function approvalRequest(
  input: BrowserInput,
  address: string | undefined,
  requests: OutgoingRequest[],
): ToolResult {
  const { action, selector, text, key, script } = input;
  const details = [address, selector, text, key, script].filter(Boolean).join("\n");
  const reaches = !address && t("web.reaches", { hosts: requests.map(({ url }) => url).join(", ") });
  const heading = t(`web.${SENDING.find((each) => each === action) ?? "navigate"}`);
  return { text: "Not done yet.", ask: { summary: joined([heading, codeBlock(details), reaches]), requests } };
}

export async function needsApproval(requests: OutgoingRequest[], context: ToolContext): Promise<boolean> {
  return (await Promise.all(requests.map((request) => context.mayReach(request)))).includes(false);
}

/** Does one action, unless it would hand something of the model's to a host that needs approval. */
export async function perform(
  input: BrowserInput,
  session: BrowserSession,
  deps: BrowserActionsDeps,
  context: ToolContext,
) {
  session.mayReach = (request) => context.mayReach(request);
  let result: ToolResult;
  try {
    if (SENDING.some((each) => each === input.action)) {
      const address = await session.address();
      if (!address.startsWith("http")) throw new Refusal("No page is open. Use the action navigate first.");
      const requests = (await session.recipients(input)).map((url) => ({ url }));
      if (await needsApproval(requests, context)) return approvalRequest(input, address, requests);
    }
    const step = { input, session, deps, context };
    result = await resultOf(await (input.action === "wait" ? wait(step) : session.act(input)), step);
  } catch (error) {
    context.signal.throwIfAborted();
    rethrowDefect(error);
    if (error instanceof Refusal) throw error;
    const [reason] = stripVTControlCharacters(messageOf(error)).split("\n");
    result = { text: `The browser could not ${input.action}: ${reason}`, failed: true };
  }
  const { refusals, withheld } = session.takeBlocked();
  const notes = [...refusals, ...withheld.map((origin) => `${origin} was not reached: it takes a tap.`)];
  const asks = input.action === "evaluate" && withheld.length > 0;
  const requests = withheld.map((url) => ({ url }));
  const ask = asks ? approvalRequest(input, undefined, requests).ask : undefined;
  return { ...result, text: [result.text, ...notes].join("\n"), untrusted: true, ask } satisfies ToolResult;
}

async function wait({ input, session, deps, context }: Step): Promise<Outcome> {
  const isForSomething = Boolean(input.selector || input.text);
  const seconds = Math.min(input.seconds ?? (isForSomething ? 10 : 2), MAX_WAIT_SECONDS);
  if (isForSomething) return session.act({ ...input, seconds });
  await sleep(deps.clock, seconds * SECOND, context.signal);
  return session.act({ ...input, action: "snapshot" });
}

async function resultOf(outcome: Outcome, { input, session, deps, context }: Step): Promise<ToolResult> {
  if ("value" in outcome) return { text: outcome.value };
  if ("html" in outcome) return { text: pageOf(deps.secrets.mask(outcome.html), input.offset) };
  if ("png" in outcome) {
    const name = await keepFile(deps, context.chat.scope, "screenshot.png", outcome.png, deps.clock.now());
    const images = [{ mediaType: "image/png" as const, base64: outcome.png.toString("base64") }];
    return { text: `Saved as ${name}. To show it to the person, use send_file.`, images };
  }
  const { title, address, tree, status = 200 } = outcome;
  const shown = pageOf(deps.secrets.mask(tree), input.action === "snapshot" ? input.offset : 0);
  const text = `${title}\n${address}\n\n${shown}`;
  // A script of the model's can put any address on the page.
  const trustedUrls = session.scripted ? undefined : trustedUrlsIn(shown, session.written, new URL(address).host);
  return status < 400
    ? { text, trustedUrls }
    : { text: `The site answered ${status}.\n${text}`, trustedUrls, failed: true };
}
