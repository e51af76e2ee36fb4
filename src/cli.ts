import { Command, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addCalendarCommands } from "./cli/calendar/commands.ts";
import { addMemoryCommands } from "./cli/memory/commands.ts";
import { addOperatorCommands } from "./cli/operator-commands.ts";
import { addPeopleCommands } from "./cli/people/commands.ts";
import { addReminderCommands } from "./cli/reminders/commands.ts";
import { addSkillCommands } from "./cli/skills/commands.ts";
import { codeOf, Refusal } from "./lib/errors.ts";
import { printable } from "./lib/text.ts";

const program = new Command("bellhop")
  .description(manifest.description)
  .version(manifest.version)
  .option("--home <dir>", "the folder with config.yml (default: $BELLHOP_HOME, this folder, or ~/.bellhop)")
  .configureHelp({ showGlobalOptions: true })
  .hook("preAction", (root, command) => void command.setOptionValue("home", root.opts().home));

program
  .command("start")
  .description("run the gateway")
  .addOption(new Option("--role <role>", "with PostgreSQL").choices(["all", "gateway", "worker"]).default("all"))
  .action(async (options) => (await import("./cli/start.ts")).start(options));
addSkillCommands(program);
addReminderCommands(program);
addCalendarCommands(program);
addMemoryCommands(program);
addPeopleCommands(program);

// A reader such as `head` may close the pipe before we are done.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));
// The gateway outlives the reader of its log.
process.stderr.on("error", () => {});

// No top-level await: merged chunks could wait for each other forever. The linter refuses it.
addOperatorCommands(program)
  .then(() => program.parseAsync())
  .catch(async (error: unknown) => {
    // A refusal may quote a name or a file, which must not be able to steer the terminal.
    if (error instanceof Refusal)
      console.error(printable((await import("./cli/output.ts")).runnable(program.opts(), error.message)));
    else await (await import("./cli/context.ts")).logFailure(program.opts(), error);
    process.exit(1);
  });
