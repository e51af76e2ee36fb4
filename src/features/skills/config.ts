import * as z from "zod";
import { count, flag, httpUrl, list, text } from "../../lib/config/fields.ts";

const megabytes = count(1, 10_000_000);

const limits = {
  memory_mb: megabytes.describe("Data for each process."),
  processes: count(1, 1_000_000).describe("Processes and threads at a time."),
  temp_mb: megabytes.describe("Temporary space for one conversation."),
  files_mb: megabytes.describe("The files of each person or group, with what skills keep for them."),
};

const access = z.strictObject({
  limits: z.strictObject(limits).partial().default({}).describe("In place of skills.limits."),
  members: flag.default(false).describe("Members may use the skill although it holds a key."),
  env: list(text).describe("Variables that it gets besides those it declares, or the gateway's own tokens."),
  read: list(text).describe("Paths that its programs may read."),
  write: list(text).describe("Paths that its programs may read and write."),
  hosts: list(text.toLowerCase()).describe("Hosts that its programs may reach, also private ones."),
});

export const skillsConfig = z.strictObject({
  max_auto_skills: count(0, 100).default(3).describe("How many skills one message can trigger."),
  scripts_enabled: flag.default(true).describe("Whether scripts, handlers and `exec` run at all."),
  sandbox: flag.default(true).describe("Whether they run in the OS sandbox, where the host has one."),
  limits: z
    .strictObject({
      memory_mb: limits.memory_mb.default(1024),
      processes: limits.processes.default(256),
      temp_mb: limits.temp_mb.default(256),
      files_mb: limits.files_mb.default(2048),
    })
    .prefault({}),
  always: list(text).describe("Baseline skills, which are in every prompt."),
  keywords: z.record(z.string(), list(text)).default({}).describe("More trigger words, by skill id."),
  sources: z.record(z.string(), httpUrl).default({}).describe("Skills that are fetched on first use, by id."),
  access: z.record(z.string(), access.prefault({})).default({}).describe("What is opened to a skill, by id."),
  github: z
    .strictObject({
      api_root: httpUrl.default("https://api.github.com"),
      raw_root: httpUrl.default("https://raw.githubusercontent.com"),
    })
    .prefault({})
    .describe("Where the files behind a github.com address are fetched."),
});

export type SkillsConfig = z.infer<typeof skillsConfig>;
export type Access = z.infer<typeof access>;

export function accessOf(config: SkillsConfig, id: string | undefined): Access {
  const opened = id !== undefined && Object.hasOwn(config.access, id) ? config.access[id] : undefined;
  return opened ?? { limits: {}, members: false, env: [], read: [], write: [], hosts: [] };
}

/** A skill's own limits take the place of the general ones. */
export function limitsOf(config: SkillsConfig, id: string | undefined): SkillsConfig["limits"] {
  return { ...config.limits, ...accessOf(config, id).limits };
}

declare module "../../core/settings.ts" {
  interface Config {
    skills: z.infer<typeof skillsConfig>;
  }
}
