import * as z from "zod";

const text = (description: string) => z.string().max(2000).describe(description);
const list = <Item extends z.ZodType>(item: Item, description: string) =>
  z.array(item).optional().describe(description);

export const SYSTEM_PACKAGE = /^[a-z\d][a-z\d@.+-]{0,60}$/;

const OBSTACLE = `
gateway: another agent's or gateway's own tool, command or data, with no counterpart here. Quote its name.
macos, windows: only that system has it. Quote the program, module or app.
device: a desktop app, a device, or this machine's own services, settings or disks. Quote the program or thing.
screen: a browser window that a person must see.
profile: a browser that stays signed in.
home: its purpose is to change a file in the owner's real home, for their own programs. Quote the path.
gpu: a graphics card.
processes: this machine's processes.
database: a database server, which the owner can open to it if it is on this machine. Quote the client.
sockets: any other connection than HTTP. Quote the program, module or protocol.
inbound: a server of its own that an outside service or another machine must reach. Quote the words that show it.
version: a newer Python or Node than this host's, as its manifest or syntax shows. Quote that line.
memory: more memory than a process may have, as a large local model takes. Quote what loads it.
disk: more disk space than it may have, as downloaded models take. Quote what downloads them.
skills: it reads the folders of the other installed skills. Quote the words that show it.
host: a web service on the owner's machine or network, which they can open to it. Quote the host.
files: it works on a folder in the owner's real home, such as their notes, which they can open to it. Quote the path.
folder: a folder on its author's machine. Quote the path.
unpublished: a script or file of its own that is not in the list of files. Quote the file's name.
broken: its own code cannot run, as with a syntax error, or reports a success without doing its job. Quote that line.
closed: a service or API version that you know to have been shut down, or to have been due to by today. Quote its address, or else its name.
partial: it stops short of what its description promises, as when it only prepares what it says it sends. Quote the words that show it.
empty: it has no instructions in any file, and Bellhop's own tools do not do its job either.
harmful: it has someone download or run what looks like malware. Quote a few words of that.
other: a step of the owner's, without which it fails, such as getting and starting the service of a host obstacle, or an option that its MCP server needs here. Quote the sentence.`;

/** What the model says that a skill needs. None of it counts before `verified` has checked it. */
export const reportShape = z.strictObject({
  variables: list(
    z.object({
      name: text("As in SEA_API_KEY"),
      required: z.boolean(),
      forSomeJobs: z
        .boolean()
        .optional()
        .describe("Not required, but some of its jobs or some accounts cannot do without it"),
      readBy: text(
        "For a key or setting that the skill does not name, the package or program of its own that you know to need it",
      ).optional(),
      standsFor: text(
        "For a key or account id that has no variable, make up a name, and quote here the placeholder or option that takes it",
      ).optional(),
    }),
    "Environment variables that the owner gives. Of several ways to sign in, only the simplest is required. One that a script under set -u reads without a default is required, whatever the text says.",
  ),
  programs: list(
    z.object({
      name: text("The command"),
      required: z
        .boolean()
        .optional()
        .describe("Its main job needs it, or the install of one that does. False if only a side job does"),
      file: text("The skill's own file that is this command, if it has one").optional(),
      apt: text("Debian's package, if you are sure that there is one").optional(),
      brew: text("The Homebrew formula, likewise").optional(),
      commands: list(text("A whole line"), "The skill's own commands that install it on this system, in order"),
      url: text("Where the skill says to download it, or else an address of the program's that it names").optional(),
    }),
    "Programs that it or its packages start, apart from the POSIX tools and those that a package below gives.",
  ),
  packages: list(
    z.object({
      manager: z.enum(["npm", "pip"]),
      name: text(
        "With the extras that it needs, and the skill's version if it gives one. If you know that a later major release broke its calls, with a bound, as in sea<2 for pip or sea@1 for npm",
      ),
      forSomeJobs: z.boolean().optional().describe("Only a side job needs it"),
      module: text("For pip, the module that it imports, if that has another name").optional(),
      programs: list(text("A command"), "Those of its commands that the skill runs"),
    }),
    "Packages that it imports or runs, also those that npx, bunx, uvx, pipx or uv run would fetch, and the makers' own package of a program for which it gives no way, if you are sure of its name.",
  ),
  signIns: list(
    z.object({
      program: text("The program or script that signs in"),
      forSomeJobs: z.boolean().optional().describe("Only a side job needs it"),
      command: text("The skill's own command for that").optional(),
      path: text("Where the login is then kept, as in ~/.config/sea, or ./token.json in the skill's folder").optional(),
    }),
    "Sign-ins that a person makes once, also those that it takes for granted. Not where a variable does instead. A client id or secret that the command takes is also a variable.",
  ),
  files: list(
    text("~/PATH, or ./PATH in the skill's folder"),
    "Key or config files that the owner must write, unless a variable does instead. Not those that the skill writes.",
  ),
  mcpServers: list(text("Its name"), "MCP servers whose tools it has the model call."),
  skills: list(text("Its name"), "Other skills that it has the model use."),
  corrections: list(
    text("One sentence, of up to 300 characters"),
    "For the model that will use it: where its text gives a wrong call and a right one exists, the right one. That is then no obstacle. Also any tool that only prints a sample.",
  ),
  obstacles: list(
    z.object({
      kind: z
        .enum([
          "gateway",
          "macos",
          "windows",
          "device",
          "screen",
          "profile",
          "home",
          "gpu",
          "processes",
          "database",
          "sockets",
          "inbound",
          "version",
          "memory",
          "disk",
          "skills",
          "host",
          "files",
          "folder",
          "unpublished",
          "broken",
          "closed",
          "partial",
          "empty",
          "harmful",
          "other",
        ])
        .describe(OBSTACLE.trim()),
      quote: text("The skill's words that show it, from one line and as few as will do"),
      why: text("For broken, closed and partial, what goes wrong, in one short sentence for the owner").optional(),
      megabytes: z.number().optional().describe("For memory and disk, about how much it needs in all"),
      fatal: z.boolean().describe("Its main job cannot be done here. False if only a side job is hit"),
      forSomeJobs: z.boolean().optional().describe("For what the owner can open or raise: the main job does without"),
    }),
    "What the set-up cannot supply.",
  ),
  falseAlarms: list(text("Its name, or the command"), "What the patterns found, and is not needed or is wrong."),
});

export type Report = z.output<typeof reportShape>;

/** None if the call's input is no report. */
export function reportIn(input: unknown): Report | undefined {
  // Small models write null for what they leave out.
  const given = JSON.parse(JSON.stringify(input ?? 0), (_, value: unknown) => value ?? undefined);
  return reportShape.safeParse(given).data;
}
