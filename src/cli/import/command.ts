import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { loadConfig } from "../../app/config/load.ts";
import { type BaseServices, openServices } from "../../app/services.ts";
import { expandTilde, findHome, type Home } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import { codeOf, messageOf, Refusal, rethrowDefect } from "../../lib/errors.ts";
import { isWithin } from "../../lib/processes/paths.ts";
import { oneLine } from "../../lib/text.ts";
import { databaseFile } from "../../store/sqlite/open.ts";
import { type CommonOptions, settingsFor, withServices } from "../context.ts";
import { agree } from "../input.ts";
import { runnable } from "../output.ts";
import { paceFor } from "../pace.ts";
import { planAccounts } from "./accounts.ts";
import { planContents } from "./contents.ts";
import { Draft } from "./draft.ts";
import { readNanobot } from "./nanobot.ts";
import { CONFIG_FILES } from "./openclaw/installation.ts";
import { readOpenClaw } from "./openclaw/read.ts";
import { Plan } from "./plan.ts";
import { isFolder } from "./reader.ts";
import { planSettings } from "./settings.ts";
import { planSkills } from "./skills.ts";
import type { Source } from "./source.ts";

const PROGRAMS = {
  openclaw: { read: readOpenClaw, configs: CONFIG_FILES, usual: [".openclaw", ".clawdbot", ".moltbot"] },
  nanobot: { read: readNanobot, configs: ["config.json"], usual: [".nanobot"] },
};
const WORKSPACE_SIGNS = ["SOUL.md", "AGENTS.md", "MEMORY.md", "memory", "skills"];

type Options = CommonOptions & { dryRun?: boolean; yes?: boolean; owner?: string };

export async function importFrom(program: keyof typeof PROGRAMS, given: string | undefined, options: Options) {
  const settings = await settingsFor(options);
  const folder = findFolder(program, given, settings.home);
  const plan = new Plan();
  const draft = new Draft(settings, plan);
  const source = await explained(async () => PROGRAMS[program].read(folder));
  await explained(() => makePlan(source, draft, plan, options));

  const show = options.json ? console.error : console.log;
  const lines = (title: string, items: string[]) =>
    items.length > 0
      ? [title, ...items.map((item) => `  ${settings.secrets.mask(runnable(options, oneLine(item)))}`), ""]
      : [];
  const left = () => plan.skipped.map(({ what, why }) => `${what}: ${why}`);
  const planned = plan.steps.map(({ what }) => what);
  show([...lines(`From ${folder} into ${settings.home.root}:`, planned), ...lines("Left behind:", left())].join("\n"));

  let imported = planned;
  if (planned.length === 0) show("There is nothing to import.");
  else if (options.dryRun) show("Nothing was changed.");
  else {
    await agree("Import this?", options);
    const known = plan.skipped.length;
    imported = await apply(draft, plan, options);
    const next = `Stop ${source.program}, since two programs cannot share a bot. Then run "bellhop doctor", and start or restart Bellhop.`;
    show([...lines("Also left behind:", left().slice(known)), runnable(options, `Imported. ${next}`)].join("\n"));
  }
  const masked = (_: string, value: unknown) => (typeof value === "string" ? settings.secrets.mask(value) : value);
  if (options.json) console.log(JSON.stringify({ imported, skipped: plan.skipped }, masked));
}

function findFolder(program: keyof typeof PROGRAMS, given: string | undefined, home: Home): string {
  const { configs, usual } = PROGRAMS[program];
  const named = given ?? (program === "openclaw" ? process.env.OPENCLAW_STATE_DIR : undefined);
  const candidates = named ? [expandTilde(named)] : usual.map((name) => join(homedir(), name));
  const found = resolve(candidates.find(existsSync) ?? candidates[0] ?? "");
  const folder = configs.includes(basename(found)) ? dirname(found) : found;
  const signs = [...configs, ...WORKSPACE_SIGNS.flatMap((name) => [name, join("workspace", name)])];
  const other = Object.entries(PROGRAMS).find(([, each]) =>
    each.configs.some((name) => existsSync(join(folder, name))),
  );
  if (other && !configs.some((name) => existsSync(join(folder, name))))
    throw new Refusal(`${folder} looks like ${other[0]}'s. Run "bellhop import ${other[0]}" on it.`);
  if (!isFolder(folder) || !signs.some((name) => existsSync(join(folder, name))))
    throw new Refusal(
      `${folder} holds no ${configs[0]} and no workspace. Name the folder, and run: bellhop import ${program} DIR`,
    );
  const real = (path: string): string =>
    existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));
  if (isWithin(real(folder), real(home.root)))
    throw new Refusal(`The home, ${home.root}, is inside ${folder}, which is only read. Choose another with --home.`);
  return folder;
}

async function makePlan(source: Source, draft: Draft, plan: Plan, { owner }: Options): Promise<void> {
  const { settings } = draft;
  const { home, secrets } = settings;
  const hasDatabase = !!settings.config.database || existsSync(databaseFile(home));
  const hasOwner = hasDatabase
    ? await withOpen(settings, ({ people, store }) => people.hasOwner(store.db))
    : settings.config.owner.length > 0;
  if (owner && !/^(telegram|discord):\d+(,(telegram|discord):\d+)*$/.test(owner))
    throw new Refusal("Write --owner as a platform and a numeric id, such as telegram:1001.");
  planAccounts(source, draft, plan, owner?.split(",") ?? [], hasOwner);
  planSettings(source, draft, plan);
  await planSkills(source, draft, plan);
  for (const [name, value] of Object.entries(draft.env)) secrets.addVariable(name, value);

  // The new config is read as a start would read it, and the rest is planned against it.
  const scratch = findHome(mkdtempSync(join(tmpdir(), "bellhop-import-")));
  try {
    writeFileSync(scratch.configFile, draft.text);
    const config = await loadConfig(scratch, draft.env, secrets);
    const future = { ...settings, config, env: draft.env, home: hasDatabase ? home : scratch };
    await withOpen(future, (services) => planContents(source, home, services, plan));
  } finally {
    rmSync(scratch.root, { recursive: true, force: true });
  }
  for (const { what, why } of source.skipped) plan.skip(what, why);
}

/** A step that fails is listed, and the others go on. Resolves to those that were done. */
async function apply(draft: Draft, plan: Plan, options: Options): Promise<string[]> {
  await explained(() => draft.save());
  return withServices(options, async (services) => {
    for (const [name, value] of Object.entries(services.env)) services.secrets.addVariable(name, value);
    const done: string[] = [];
    const pace = await paceFor(services);
    let restedAt = performance.now();
    for (const step of plan.steps) {
      if (performance.now() - restedAt > pace.holdMs) {
        await pace.rest();
        restedAt = performance.now();
      }
      try {
        await step.run?.(services);
        done.push(step.what);
      } catch (error) {
        rethrowDefect(error);
        plan.skip(step.what, messageOf(error));
        process.exitCode = 1;
      }
    }
    return done;
  });
}

async function withOpen<Result>(settings: Settings, work: (services: BaseServices) => Promise<Result>) {
  const services = await openServices(settings);
  return work(services).finally(() => services.store.close());
}

async function explained<Result>(work: () => Promise<Result>): Promise<Result> {
  return work().catch((error: unknown) => {
    if (!/^E[A-Z]+$/.test(codeOf(error) ?? "")) throw error;
    throw new Refusal(`The import stopped: ${messageOf(error)}. Check the rights to that file, and run it again.`);
  });
}
