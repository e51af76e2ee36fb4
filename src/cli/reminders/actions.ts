import {
  addAsOwner,
  changesTiming,
  type JobRequest,
  type Listed,
  listJobs,
  removeAsOwner,
  restoreAsOwner,
  runsOfJob,
} from "../../features/reminders/index.ts";
import { Refusal } from "../../lib/errors.ts";
import { oneLine, shorten } from "../../lib/text.ts";
import { WallClock } from "../../lib/zones.ts";
import { type CommonOptions, withServices } from "../context.ts";
import { printListing, runnable } from "../output.ts";

type TextOption =
  "at" | "in" | "every" | "cron" | "onlyEvery" | "start" | "until" | "times" | "tz" | "nag" | "for" | "chat";
type AddOptions = CommonOptions & Partial<Record<TextOption, string>> & { task?: boolean; skipMissed?: boolean };

export async function add(words: string, options: AddOptions): Promise<void> {
  const given = requestFrom(options);
  const { chat } = options;
  const job = await withServices(options, (services) =>
    changesTiming(given)
      ? addAsOwner(services, { ...given, message: words }, { chat })
      : addAsOwner(services, given, { words, advice: " Or use --at, --in, --every or --cron.", chat }),
  );
  const summary = `Added ${job.mode} ${job.id} for ${job.chat}. ${job.schedule}; next ${nextInWords(job, new WallClock())}.`;
  console.log(options.json ? JSON.stringify(job) : summary);
}

export async function remove(id: string, options: CommonOptions): Promise<void> {
  const job = await withServices(options, (services) => removeAsOwner(services, id));
  console.log(options.json ? JSON.stringify(job) : `Removed ${job.mode} ${job.id}: ${oneLine(job.message)}`);
  if (!options.json) console.error(runnable(options, `To undo that, run: bellhop reminders restore ${job.id}`));
}

export async function restore(id: string, options: CommonOptions): Promise<void> {
  const job = await withServices(options, (services) => restoreAsOwner(services, id));
  console.log(options.json ? JSON.stringify(job) : `Restored ${job.mode} ${job.id}: ${oneLine(job.message)}`);
}

function requestFrom(options: AddOptions): JobRequest {
  const number = (name: TextOption) => {
    const written = options[name];
    if (written !== undefined && !/^\d+$/.test(written)) throw new Refusal(`--${name} takes a whole number.`);
    return written === undefined ? undefined : Number(written);
  };
  const request: JobRequest = {
    at: options.at,
    in_seconds: number("in"),
    every_seconds: number("every"),
    cron_expr: options.cron,
    only_every: options.onlyEvery,
    start: options.start,
    until: options.until,
    times: number("times"),
    tz: options.tz,
    mode: options.task ? "task" : undefined,
    missed: options.skipMissed ? "skip" : undefined,
    nag_seconds: number("nag"),
    for: options.for,
  };
  return Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
}

const MESSAGE_SHOWN = 60;

export async function list(options: CommonOptions): Promise<void> {
  const jobs = await withServices(options, (services) => listJobs(services));
  const wall = new WallClock();
  printListing(jobs, options, {
    columns: (job) => ({
      id: job.id,
      mode: job.mode,
      chat: job.chat,
      next: nextInWords(job, wall),
      schedule: job.schedule,
      status: [job.status, job.reason].filter(Boolean).join(": "),
      message: shorten(job.message, MESSAGE_SHOWN),
    }),
    empty: 'No reminders. To add one, run: bellhop reminders add "10m tea"',
  });
}

function nextInWords({ nextRuns: [next], tz }: Listed, wall: WallClock): string {
  return next ? `${wall.format(Date.parse(next), tz)} ${tz}` : "-";
}

export async function runs(id: string | undefined, options: CommonOptions & { limit: string }): Promise<void> {
  if (!/^[1-9]\d{0,8}$/.test(options.limit)) throw new Refusal("--limit takes a whole number, such as 50.");
  const rows = await withServices(options, (services) => runsOfJob(services, Number(options.limit), id));
  printListing(rows, options, {
    columns: ({ job, due, outcome, reason, answer, skipped, message }) => ({
      job,
      due,
      outcome: [outcome, reason, answer].filter(Boolean).join(": "),
      skipped,
      message: shorten(message, MESSAGE_SHOWN),
    }),
    empty: "No runs are recorded.",
  });
}
