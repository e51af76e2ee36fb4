import { type Address, chatKey, isLocal } from "../../core/address.ts";
import { oneLine } from "../../lib/text.ts";
import { machineZone, WallClock } from "../../lib/zones.ts";
import { chatNamed, isAllowed } from "../../sessions/delivery/chats.ts";
import type { Services } from "../../sessions/deps.ts";
import { statusOf } from "../../sessions/overview.ts";
import { readValue } from "../../store/key-values.ts";
import { UNREACHABLE } from "../../store/outbox.ts";
import { lastReports } from "../../store/reports.ts";
import { type CommonOptions, withServices } from "../context.ts";
import { wholeNumber } from "../input.ts";
import { printListing, runnable } from "../output.ts";

export function why(name: string | undefined, options: CommonOptions & { limit: string }): Promise<void> {
  const limit = wholeNumber("--limit", options.limit, 1, 500);
  return withServices(options, async (services) => {
    const address = name === undefined ? undefined : await chatNamed(services, name);
    const key = address && chatKey(address);
    const obstacles = await obstaclesTo(services, address);
    const events = await lastReports(services.store.db, key, limit);
    if (options.json) return console.log(JSON.stringify({ chat: key ?? null, obstacles, events }));
    const wall = new WallClock();
    const zone = services.config.timezone ?? machineZone() ?? "UTC";
    printListing(events, options, {
      columns: ({ at, chat, from, kind, state, reason, delivery, deliveryReason }) => ({
        [zone]: wall.dayAndTime(Date.parse(at), zone),
        chat,
        from,
        kind: kind === "errand" ? "background" : kind,
        outcome: [state, reason === "waiting" ? "asked for approval" : reason].filter(Boolean).join(": "),
        reply: [delivery, deliveryReason].filter(Boolean).join(": "),
      }),
      empty: "Nothing has arrived in the last seven days.",
    });
    for (const obstacle of obstacles) console.log(`\n${runnable(options, oneLine(obstacle))}`);
    if (obstacles.length === 0 && events.length === 0)
      console.error(runnable(options, '"bellhop doctor" checks whether the bot can see what is written in groups.'));
  });
}

type WhyDeps = Services<"home" | "config" | "clock" | "store" | "people">;

/** What keeps answers from this chat, each with its remedy. */
async function obstaclesTo(services: WhyDeps, address: Address | undefined): Promise<string[]> {
  const { running, model, channels } = await statusOf(services);
  const found: string[] = [];
  if (!running) found.push('No gateway is running. Start it with "bellhop start".');
  if (!model) found.push('There is no API key, so only commands and reminders work. Run "bellhop setup".');
  for (const [name, { state, problem }] of Object.entries(channels)) {
    if (running && state !== "connected" && (address?.channel ?? name) === name)
      found.push(`${name} is ${state}. ${problem ?? ""}`.trim());
  }
  if (!address || isLocal(address.channel)) return found;
  const { channel } = address;
  const chat = chatKey(address);
  if (!channels[channel]) found.push(`There is no ${channel} token. Run "bellhop setup".`);
  if (!(await isAllowed(services, address))) {
    found.push(
      `${chat} is neither a member's chat nor an allowed group, so what is written there is ignored and not stored. ` +
        `For a person, approve their pairing code or add their id to channels.${channel}.allow_from. ` +
        `For a group, send /group allow there or add its id to channels.${channel}.allow_groups.`,
    );
  }
  const cutOff = await readValue(services.store.db, UNREACHABLE, chat);
  if (cutOff) found.push(`Nothing can be sent there (${cutOff}). Unblock the bot or add it again, then write to it.`);
  return found;
}
