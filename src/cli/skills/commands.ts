import type { Command } from "commander";
import { jsonCommand, subcommand } from "../subcommand.ts";

export function addSkillCommands(program: Command): void {
  const skills = program.command("skills").description("list, try, write and install skills");
  const changing = (usage: string, about: string) =>
    subcommand(skills, usage, about).option("-y, --yes", "agree without being asked");

  jsonCommand(skills, "list [filter]", "list the skills, with what each is missing").action(async (filter, options) =>
    (await import("./list.ts")).list(filter, options),
  );
  jsonCommand(skills, "match <text...>", "show which skills a message would trigger").action(async (words, options) =>
    (await import("./list.ts")).match(words.join(" "), options),
  );
  jsonCommand(skills, "show <skill>", "show one skill as it was read").action(async (name, options) =>
    (await import("./show.ts")).show(name, options),
  );
  jsonCommand(skills, "check [skills...]", "explain the problems of skills, given by name or folder; fails on an error")
    .option("--strict", "fail on warnings too")
    .action(async (targets, options) => (await import("./check.ts")).check(targets, options));
  jsonCommand(skills, "run <skill> <tool>", "run a skill's script or handler, as the owner")
    .option("--input <json>", "what it gets on stdin")
    .option("-y, --yes", "run it although this machine has no sandbox")
    .action(async (name, tool, options) => (await import("./run.ts")).run(name, tool, options));
  jsonCommand(skills, "setup <skill>", "install a skill's packages, give it its keys, and say what is still missing")
    .option("-y, --yes", "install the packages without being asked")
    .option("--grant <names...>", "let it have these variables or logins of this machine")
    .option("--key <name>", "give it this variable or file, whose value is piped in")
    .action(async (name, options) => (await import("./setup.ts")).setUp(name, options));
  subcommand(skills, "new <name>", "start a skill in the workspace").action(async (name, options) =>
    (await import("./new.ts")).create(name, options),
  );
  changing("install <source>", "install from a URL, a git address, a name in skills.sources or a folder")
    .option("--name <id>", "the id that it gets")
    .action(async (source, options) => (await import("./install.ts")).install(source, options));
  changing("update [skills...]", "fetch installed skills again").action(async (names, options) =>
    (await import("./install.ts")).update(names, options),
  );
  changing("remove <skill>", "delete a skill from the workspace").action(async (name, options) =>
    (await import("./install.ts")).remove(name, options),
  );
}
