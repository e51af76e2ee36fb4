import { ownCommand } from "../../core/own-command.ts";
import type { Settings } from "../../core/settings.ts";
import { awaitsReview, type SkillEntry, skillSetup, whyUnusable } from "../../features/skills/index.ts";
import { Refusal } from "../../lib/errors.ts";
import { oneLine } from "../../lib/text.ts";
import { inEnglish, t } from "../../locales/text.ts";
import { type CommonOptions, withServices } from "../context.ts";
import { agree, pipedText } from "../input.ts";
import { interruptSignal } from "./interrupt.ts";
import { openSkills } from "./open.ts";

type Options = CommonOptions & { yes?: boolean; grant?: string[]; key?: string };
type Given = [name: string, value?: string];

export async function setUp(name: string, options: Options): Promise<void> {
  const { namedNeed, needRows, needsOf, supply } = await skillSetup();
  const { settings, skillSet } = await openSkills(options);
  let entry = skillSet.get(name);
  if (entry.status === "invalid") throw new Refusal(inEnglish(whyUnusable(entry, { role: "owner" }) ?? ""));
  const named = await namedOnTheLine(options);
  // Someone who came to give a key has seen the needs.
  const reviewed = named.length === 0 && awaitsReview(entry) ? await review(entry, options) : undefined;
  if (reviewed) entry = (await openSkills(options)).skillSet.get(entry.id);
  for (const [each, value] of named) namedNeed(entry, each, value !== undefined);

  // Before the first question, so that nobody answers in vain.
  for (const { verdict, remedy } of needsOf(entry))
    if (verdict && !options.json) console.error(`${entry.id}: ${oneLine(inEnglish(remedy))}`);
  const { installed, failed } = await install(entry, settings, options);
  const asks = process.stdin.isTTY && !options.yes && !options.json && named.length === 0;
  const given = asks ? await askFor(entry.id, needsOf(entry)) : named;
  if (given.length > 0) {
    await withServices(options, (services) =>
      services.store.transaction(async (tx) => {
        for (const [each, value] of given)
          await supply(services, tx, entry, namedNeed(entry, each, value !== undefined), value);
      }),
    );
  }

  const { id } = entry;
  const after = (await openSkills(options)).skillSet.get(id);
  const [granted, needs] = [given.map(([each]) => each), needRows(after)];
  if (failed.length > 0) process.exitCode = 1;
  if (options.json) {
    const missing = needs.map((need) => need.name);
    const outcome = { id, status: after.status, reviewed: !awaitsReview(after), installed, granted, failed };
    return console.log(JSON.stringify({ ...outcome, missing, needs }));
  }
  const again = (option: string) => ownCommand(settings.home, `skills setup ${id} ${option}`);
  const remedyFor = ({ name: lacking, kind, remedy, optional }: (typeof needs)[number]) => {
    const when = (reason: string) => (optional ? inEnglish(t("skill.sideJob", { reason })) : reason);
    if (kind === "package") return `install ${lacking}`;
    if (kind === "variable") return when(`give it ${lacking}, piped into: ${again(`--key ${lacking}`)}`);
    if (kind === "file") return `give it the file, piped into: ${again(`--key '${lacking}'`)}`;
    const isHere = kind === "grant" || kind === "login";
    return isHere ? when(`grant it ${lacking} with: ${again(`--grant '${lacking}'`)}`) : oneLine(remedy);
  };
  const lines = [
    installed.length > 0 && `Installed: ${installed.join(", ")}.`,
    granted.length > 0 && `It now has ${granted.join(", ")}.`,
    ...failed.map((each) => `${each.name} could not be installed: ${oneLine(each.why)}`),
    needs.length > 0 ? `Still missing for ${id}:` : inEnglish(t("skillSetup.ready", { id })),
    ...needs.map((need) => `- ${remedyFor(need)}`),
    reviewed === false && inEnglish(t("skillSetup.notRead")),
  ];
  console.log(lines.filter(Boolean).join("\n"));
}

async function review(entry: SkillEntry, options: Options): Promise<boolean> {
  const { reviewSkill } = await skillSetup();
  if (process.stderr.isTTY) console.error(`The model is reading ${entry.id}…`);
  return withServices(options, (services) => reviewSkill(entry, services, new AbortController().signal));
}

async function namedOnTheLine({ grant = [], key }: Options): Promise<Given[]> {
  // The shell may have expanded the ~ of a path.
  const asWritten = (name: string) => (name.startsWith("/") ? name.replace(process.env.HOME ?? "~", "~") : name);
  const granted = grant.map((name): Given => [asWritten(name)]);
  if (key === undefined) return granted;
  const value = (await pipedText()).trim();
  if (!value) throw new Refusal(`Pipe the value of ${key} in, or leave --key out to be asked for it.`);
  return [...granted, [asWritten(key), value]];
}

async function install(entry: SkillEntry, settings: Settings, options: Options) {
  const { installPackages, pendingPackages, Runner } = await skillSetup();
  const packages = pendingPackages(entry).map(
    ({ manager, spec, guessed }) => `${spec} (${manager}${guessed ? ", the model's guess" : ""})`,
  );
  // Someone who came to give a key is not asked about packages.
  const onlyGives = (options.grant || options.key) && !options.yes;
  if (packages.length === 0 || onlyGives) return { installed: [], failed: [] };
  const warning = (await new Runner(settings).lacksSandbox()) ? `${inEnglish(t("skill.noSandbox"))} ` : "";
  await agree(`${warning}Install ${packages.join(", ")} for ${entry.id} alone?`, options);
  return installPackages(entry, settings, interruptSignal());
}

async function askFor(id: string, needs: SkillEntry["missing"]): Promise<Given[]> {
  const prompts = await import("@clack/prompts");
  const given: Given[] = [];
  for (const { name, kind } of needs) {
    const answer =
      kind === "variable"
        ? await prompts.password({ message: `${name} for ${id} (Enter skips it)` })
        : (kind === "grant" || kind === "login") &&
          (await prompts.confirm({ message: `Let ${id} read this machine's ${name}?`, initialValue: false }));
    if (prompts.isCancel(answer)) break;
    if (answer === true) given.push([name]);
    else if (answer && answer.trim()) given.push([name, answer.trim()]);
  }
  return given;
}
