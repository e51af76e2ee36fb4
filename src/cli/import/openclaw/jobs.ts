import { join } from "node:path";
import { type Fields, jsonIn } from "../../../lib/json.ts";
import { machineZone } from "../../../lib/zones.ts";
import { at, fieldsOf, isoTime, itemsOf, numberOf, textOf } from "../reader.ts";
import type { Chat } from "../source.ts";
import type { Installation } from "./installation.ts";

const OWN_UPKEEP = /^(heartbeat|skill-collection-review|memory-core):|^__openclaw_/;

/** From the database, and from the `jobs.json` of releases before 2026.6. */
export function readJobs(installation: Installation): void {
  const { reader, config, tables } = installation;
  const file = reader.json(reader.path(textOf(at(config, "cron.store")) ?? join("cron", "jobs.json")));
  const rows = (tables.cron_jobs ?? []).map((row) => ({
    declarationKey: row.declaration_key,
    name: row.name,
    ...fieldsOf(jsonIn(textOf(row.job_json) ?? "")),
    id: row.job_id,
    enabled: row.enabled !== 0,
  }));
  const jobs = [...itemsOf(Array.isArray(file) ? file : at(file, "jobs")).map(fieldsOf), ...rows] as Fields[];
  const byId = new Map(jobs.map((job) => [textOf(job.id ?? job.jobId ?? job.name) ?? JSON.stringify(job), job]));
  for (const [id, job] of byId) readJob(installation, id, job);
}

function readJob({ reader, config, tables, agentId }: Installation, id: string, job: Fields): void {
  const { source } = reader;
  const name = textOf(job.name) ?? id;
  const what = `Job "${name}"`;
  const schedule = typeof job.schedule === "string" ? { expr: job.schedule } : fieldsOf(job.schedule);
  const [payload, delivery] = [fieldsOf(job.payload ?? job), fieldsOf(job.delivery ?? job.payload)];
  const message = textOf(payload.message ?? payload.text);
  if ((textOf(job.agentId) ?? agentId) !== agentId) return reader.skip(what, "It belongs to another agent.");
  if (payload.kind === "heartbeat") {
    // Newer releases keep HEARTBEAT.md here.
    const checklist = textOf(tables.cron_job_scratch?.find((row) => row.job_id === id)?.content);
    if (checklist) source.files["HEARTBEAT.md"] ??= `${checklist}\n`;
    return;
  }
  if ([job.declarationKey, message].some((each) => OWN_UPKEEP.test(textOf(each) ?? "")))
    return reader.skip(what, "It is OpenClaw's own upkeep.");
  if (payload.kind === "command" || payload.kind === "script" || job.trigger)
    return reader.skip(what, "It runs a program or script of its own. Ask in the chat for a task that does the same.");
  if (delivery.mode === "webhook") return reader.skip(what, "It reports to a webhook, and a task reports to a chat.");
  const timing = timingOf(schedule, job);
  if (!timing) return reader.skip(what, "It has no schedule by the clock.");
  if (delivery.mode === "none") reader.skip(`The silence of job "${name}"`, "A task reports to its chat here.");
  if (payload.model || payload.toolsAllow)
    reader.skip(`The model and tool list of job "${name}"`, "A task has those of its chat.");
  if (job.pacing) reader.skip(`The pacing of job "${name}"`, "A task keeps to its schedule here.");
  if (delivery.accountId) reader.skip(`The account of job "${name}"`, "It is sent by the home's bot.");
  // A system event wakes the model too, so only one that reads as a reminder can do without it.
  const isEvent = payload.kind === "systemEvent" && !textOf(job.declarationKey)?.startsWith("heartbeat-task:");
  const isReminder = isEvent && ("at" in timing || /remind/i.test(`${name} ${message}`));
  const sessionKey = /^session:(.+)/.exec(textOf(job.sessionTarget) ?? "")?.[1] ?? textOf(job.sessionKey);
  source.jobs.push({
    id,
    name,
    request: { tz: textOf(schedule.tz), ...timing, message, mode: isReminder ? "reminder" : "task" },
    paused: job.enabled === false || at(config, "cron.enabled") === false,
    chat: chatOf(delivery, sessionKey, source.accounts[0]?.platform),
  });
}

function timingOf(schedule: Fields, job: Fields) {
  const expr = textOf(schedule.expr ?? schedule.cron);
  if (expr) return { cron_expr: expr, tz: textOf(schedule.tz) ?? machineZone() ?? "UTC" };
  const every = numberOf(schedule.everyMs);
  if (every) return { every_seconds: every / 1000, start: isoTime(numberOf(schedule.anchorMs ?? job.createdAtMs)) };
  const when = schedule.atMs ?? schedule.at;
  // A time without an offset is UTC there.
  const instant = isoTime(numberOf(when)) ?? textOf(when)?.replace(/(T\d\d:\d\d(:[\d.]+)?)$/, "$1Z");
  return instant ? { at: instant } : undefined;
}

/** `to` is like `1001`, `telegram:-100500:topic:7`, `user:5` or `channel:9`. A session's key ends in a like way. */
function chatOf({ channel, provider, to, threadId }: Fields, sessionKey = "", usual = "telegram"): Chat | undefined {
  const session = /^agent:[^:]+:(?:(\w+):(?:[^:]+:)?)??((?:direct|dm|group|channel):.+)$/.exec(sessionKey);
  const target = textOf(to) ?? session?.[2];
  const elsewhere = textOf(channel)?.replace(/^(last|telegram|discord)$/, "");
  if (!target) return elsewhere ? { platform: elsewhere, id: "" } : undefined;
  const named = [textOf(to) ? textOf(channel ?? provider) : session?.[1], /^(telegram|discord):/.exec(target)?.[1]];
  const [, id = target, topic] = /^(?:[a-z]+:)*(-?\d+)(?::(?:topic:|thread:)?(\d+))?$/.exec(target) ?? [];
  return {
    platform: named.find((each) => each && each !== "last") ?? usual,
    id,
    isUser: /(^|:)(user|direct|dm):/.test(target),
    thread: textOf(threadId) ?? topic,
  };
}
