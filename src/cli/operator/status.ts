import { activeJobs } from "../../features/reminders/index.ts";
import { oneLine } from "../../lib/text.ts";
import { statusOf } from "../../sessions/overview.ts";
import { type CommonOptions, withServices } from "../context.ts";
import { runnable } from "../output.ts";

export async function status(options: CommonOptions): Promise<void> {
  const found = await withServices(options, async (services) => ({
    ...(await statusOf(services)),
    reminders: await activeJobs(services.store.db),
  }));
  if (options.json) return console.log(JSON.stringify(found));
  const { home, database, processes, model, channels, messages, deliveries, reminders } = found;
  const platforms = Object.entries(channels).map(([name, { state, bot, problem }]) => [
    name,
    `${state}${bot ? ` (${bot.name})` : ""}${problem ? `. ${problem}` : ""}`,
  ]);
  const lines = [
    ["gateway", ['not running; start it with "bellhop start"', "running"][processes] ?? `${processes} processes`],
    ["home", home],
    ["database", database],
    ["model", model ?? 'no API key; run "bellhop setup"'],
    ...platforms,
    ["messages", `${messages.waiting} waiting for an answer`],
    ["deliveries", `${deliveries.waiting} waiting, ${deliveries.failed} given up`],
    ["reminders", `${reminders.active} active${reminders.next ? `, the next at ${reminders.next}` : ""}`],
  ];
  for (const [label = "", text = ""] of lines) console.log(`${label.padEnd(11)} ${runnable(options, oneLine(text))}`);
}
