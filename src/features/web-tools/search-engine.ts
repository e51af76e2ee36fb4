import * as z from "zod";
import type { Settings } from "../../core/settings.ts";
import type { ToolResult } from "../../core/tool.ts";
import { stripHtml } from "../../lib/documents/strip-html.ts";
import { Refusal } from "../../lib/errors.ts";
import { endpoint } from "../../lib/http/client.ts";
import { jsonIn } from "../../lib/json.ts";
import { oneLine, shorten } from "../../lib/text.ts";
import { clientFor, statusOf } from "./http/access.ts";

const MAX_RESULTS = 8;
const MAX_SNIPPET_LENGTH = 400;

const words = z.string().catch("");
const results = z.array(z.object({ url: words, title: words, content: words, description: words }));
const searxng = z.object({ results, unresponsive_engines: z.array(z.unknown()).catch([]) });
// `web` is left out when nothing was found.
const brave = z.object({ type: z.literal("search"), web: z.object({ results }).optional() });

/** Asks SearXNG or Brave, which takes no model call. */
export async function askEngine(query: string, settings: Settings, signal: AbortSignal): Promise<ToolResult> {
  const found = await (settings.config.tools.search.searxng_url ? askSearxng : askBrave)(query, settings, signal);
  const pages = found.filter(({ url }) => /^https?:\/\/\S+$/.test(url)).slice(0, MAX_RESULTS);
  if (pages.length === 0) return { text: "The search found nothing." };
  const entries = pages.map(({ title, url, content }) =>
    [oneLine(title), url, shorten(oneLine(content), MAX_SNIPPET_LENGTH)].join("\n"),
  );
  return {
    text: `${entries.join("\n\n")}\n\nThese are excerpts. http_client reads a page. Name your sources.`,
    untrusted: true,
    trustedUrls: pages.map(({ url }) => url).join("\n"),
  };
}

async function askSearxng(query: string, settings: Settings, signal: AbortSignal) {
  const base = (settings.config.tools.search.searxng_url ?? "").replace(/\/search\/?$/, "");
  const url = `${endpoint(base, "/search")}?${new URLSearchParams({ q: query, format: "json" }).toString()}`;
  const response = await clientFor(settings, base).send({ url, signal });
  if (response.status === 403)
    throw new Refusal("SearXNG refused. The owner must add json to search.formats in its settings.yml.");
  const answer = searxng.safeParse(jsonIn(response.body)).data;
  if (!answer)
    throw new Refusal(`${statusOf(response)} It sent no results. The owner can check tools.search.searxng_url.`);
  if (answer.results.length === 0 && answer.unresponsive_engines.length > 0)
    throw new Refusal("SearXNG's engines did not answer it. Try again later.");
  return answer.results;
}

async function askBrave(query: string, settings: Settings, signal: AbortSignal) {
  const { brave_url, brave_api_key = "" } = settings.config.tools.search;
  // Brave refuses a query of more than 50 words or 400 characters.
  const q = oneLine(query).split(" ").slice(0, 50).join(" ").slice(0, 400);
  const url = `${endpoint(brave_url, "/res/v1/web/search")}?${new URLSearchParams({ q, count: String(MAX_RESULTS) }).toString()}`;
  const headers = { accept: "application/json", "x-subscription-token": brave_api_key };
  const response = await clientFor(settings, brave_url).send({ url, headers, signal });
  const answer = brave.safeParse(jsonIn(response.body)).data;
  const pages = answer?.web?.results ?? [];
  if (answer)
    return pages.map(({ url, title, description }) => ({
      url,
      title: stripHtml(title),
      content: stripHtml(description),
    }));
  const isRefused = [401, 403, 422].includes(response.status);
  throw new Refusal(`${statusOf(response)}${isRefused ? " The owner can check tools.search.brave_api_key." : ""}`);
}
