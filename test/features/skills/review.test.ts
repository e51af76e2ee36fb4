import { expect, it } from "vitest";
import type { Question } from "../../../src/access/ask.ts";
import { remediesFor } from "../../../src/features/skills/entry.ts";
import { SkillRegistry } from "../../../src/features/skills/registry.ts";
import { reviewSkill } from "../../../src/features/skills/review/review.ts";
import { needRows } from "../../../src/features/skills/setup/supply.ts";
import { summaryLine } from "../../../src/features/skills/summary.ts";
import { inEnglish } from "../../../src/locales/text.ts";
import { ModelFailure, NO_USAGE } from "../../../src/model/model.ts";
import { openHome, skill } from "./support.ts";

async function reviewed(body: string, input: unknown, fields = {}, files = {}) {
  const { settings, skillSet } = await openHome({ ...skill("s", fields, body), ...files });
  const questions: Question[] = [];
  const ask = async (question: Question) => {
    questions.push(question);
    if (input instanceof Error) throw input;
    const content = [{ type: "tool_use" as const, id: "1", name: "report_needs", input }];
    return { content, stop: "answered" as const, text: "", model: "m", usage: NO_USAGE };
  };
  const isRead = await reviewSkill(skillSet.get("s"), { ...settings, ask }, new AbortController().signal);
  const entry = (await new SkillRegistry(settings).current()).get("s");
  return { isRead, entry, questions, remedies: needRows(entry).map(({ remedy }) => remedy) };
}

const required = (...names: string[]) => names.map((name) => ({ name, required: true }));
const NO_SOURCE = "install seactl; the skill does not say where to get it";
const CANNOT_WITHOUT = "it cannot work without the program seactl, and does not say where to get it";

it.each<[string, string, object, (string | RegExp)[]]>([
  [
    "no variable of the system or of Bellhop",
    "LD_PRELOAD BELLHOP_HOME, optional TELEGRAM_BOT_TOKEN, SEA_ZONES",
    { variables: required("LD_PRELOAD", "BELLHOP_HOME", "TELEGRAM_BOT_TOKEN", "SEA_ZONE") },
    [],
  ],
  [
    "no file with the owner's or Bellhop's own keys",
    "~/.ssh/id ~/.bellhop/.env ~/../x /etc/shadow",
    { files: ["~/.ssh/id", "~/.bellhop/.env", "~/../x", "/etc/shadow"] },
    [],
  ],
  [
    "no part of a command",
    "seactl: `rm -r /tmp/sea`",
    { programs: [{ name: "seactl", commands: ["rm -r /tmp"] }] },
    [NO_SOURCE],
  ],
  [
    "no command in a package's name, and no invented page",
    "seactl https://sea.test.example/a",
    { programs: [{ name: "seactl", apt: "sea; rm x", brew: "stranger/tap/sea", url: "https://sea.test" }] },
    [NO_SOURCE],
  ],
  [
    "another gateway's config as a file to enter",
    "jq .key ~/.openclaw/openclaw.json",
    { files: ["~/.openclaw/openclaw.json"], falseAlarms: ["jq"] },
    ["give it ~/.openclaw/openclaw.json with /skill setup s"],
  ],
  [
    "a key or setting that only the skill's package needs, and none of a package that it does not have",
    "Run sea-cli.",
    {
      packages: [{ manager: "pip", name: "sea-cli" }],
      variables: [
        { name: "SEA_API_KEY", required: true, readBy: "sea-cli" },
        { name: "SKY_API_KEY", required: true, readBy: "sky-cli" },
        { name: "SEA_REGION", required: true, readBy: "sea-cli" },
      ],
    },
    [/^install sea-cli/, /^give it SEA_API_KEY/, /^give it SEA_REGION/],
  ],
  [
    "a model's key that the skill's program needs, though Bellhop has one of that name",
    "Run seactl.",
    {
      programs: [{ name: "seactl" }],
      variables: [{ name: "ANTHROPIC_API_KEY", required: true, readBy: "seactl" }],
    },
    [/^give it ANTHROPIC_API_KEY/, NO_SOURCE],
  ],
  [
    "a side job's package, and the memory of a side job's program, as such",
    "Run `opencode run a`, or sea-lint.\n```bash\nopencode run a\nopencode run b\n```",
    {
      programs: [{ name: "opencode", required: false }],
      packages: [{ manager: "pip", name: "sea-lint>=2", forSomeJobs: true }],
    },
    [/^for some of its jobs only: install opencode-ai, sea-lint/, /^for some of its jobs only: .*memory_mb/],
  ],
  [
    "a folder of the owner's, and what a build in a venv leaves to do",
    "It reads ~/Movies.\n```bash\npython3 -m venv venv && venv/bin/pip install -e .\n```\nRun seactl.",
    {
      programs: [{ name: "seactl", commands: ["python3 -m venv venv && venv/bin/pip install -e ."] }],
      obstacles: [{ kind: "files", quote: "~/Movies", fatal: true }],
    },
    [/^it works on a folder of yours, such as ~\/Movies: add that to skills.access.s.read/, /then link seactl into/],
  ],
  [
    "the room that only a side job takes, as such",
    "With --listen it loads a model.",
    { obstacles: [{ kind: "memory", quote: "--listen", fatal: false, forSomeJobs: true }] },
    [/^for some of its jobs only: set skills.access.s.limits.memory_mb/],
  ],
  [
    "that it cannot work without a program of its own that was not published",
    "Run seactl.",
    { programs: [{ name: "seactl" }], obstacles: [{ kind: "unpublished", quote: "seactl", fatal: true }] },
    [/^it cannot work here.*seactl was not published/],
  ],
  [
    "its main program, though a side job of that program is out of reach",
    "Run seactl list, or seactl ssh.",
    { programs: required("seactl"), obstacles: [{ kind: "sockets", quote: "seactl ssh", fatal: false }] },
    [CANNOT_WITHOUT, /^for some of its jobs only.*seactl ssh/],
  ],
  [
    "a sign-in that the text has after a variable",
    'SEA_MAIL="you@sea.test" seactl enter',
    { signIns: [{ program: "seactl", command: "seactl enter" }] },
    [/^ask me to sign in.*seactl enter/],
  ],
  [
    "what only a side job needs, last",
    "seactl draws with SEA_PRO_KEY in SEA_COLOUR, and needs SEA_ZONE.",
    {
      programs: [{ name: "seactl", required: false }],
      variables: [
        { name: "SEA_PRO_KEY", required: false, forSomeJobs: true },
        { name: "SEA_COLOUR", required: false },
        ...required("SEA_ZONE"),
      ],
    },
    [/^give it SEA_ZONE/, /^for some of its jobs only: give it SEA_PRO_KEY/, `for some of its jobs only: ${NO_SOURCE}`],
  ],
  [
    "that a service has closed, or that the skill stops short of its job",
    "It asks https://old.test/v1, and does not sign.",
    {
      obstacles: [
        { kind: "closed", quote: "https://old.test/v1", fatal: true },
        { kind: "partial", quote: "does not sign", why: "Nothing is sent.", fatal: true },
      ],
    },
    [/^it cannot work here.*shut down: https/, /^it cannot work here.*description says: Nothing is sent/],
  ],
  [
    "no advice to install a program of macOS, or one that was not published",
    "Run say, or bin/seactl.",
    {
      programs: [{ name: "say", required: true }, { name: "seactl" }],
      obstacles: [{ kind: "unpublished", quote: "bin/seactl", fatal: true }],
    },
    [/^it cannot work here.*bin\/seactl was not published/, /^say exists only on macOS/, /^seactl was not published/],
  ],
  [
    "another skill that it uses, a file in the owner's home that it changes, and a step that is no side job",
    "With the charts skill it rewrites ~/.sea/now. Pair the buoy.",
    {
      skills: ["charts", "invented"],
      obstacles: [
        { kind: "home", quote: "~/.sea/now", fatal: true },
        { kind: "other", quote: "Pair the buoy", fatal: false },
      ],
    },
    [/^it cannot work here.*only a copy$/, /^it takes this for granted/, "install the skill charts"],
  ],
  [
    "as a guess the package of a program that the skill names, and which side job takes a screen",
    "Run seactl. Confirm in the window.",
    {
      packages: [{ manager: "npm", name: "@harbour/cli", programs: ["seactl"] }],
      obstacles: [{ kind: "screen", quote: "Confirm in the window", fatal: false }],
    },
    [/^install @harbour\/cli/, /@harbour\/cli, which is the model's guess/, /no screen \(Confirm in the window\)$/],
  ],
  [
    "the installer's way beside the skill's own command",
    "seactl: `make install`",
    { programs: [{ name: "seactl", brew: "sea", commands: ["make install"] }] },
    [/own command.*make install; or .*brew install sea$/],
  ],
  [
    "a side job's sign-in, no promise to open a folder that never is, and no install of a program that is out of reach",
    "It starts claude, and gpuctl status.",
    {
      programs: [{ name: "gpuctl" }],
      signIns: [{ program: "claude", path: "~/.claude", forSomeJobs: true }],
      obstacles: [{ kind: "gpu", quote: "gpuctl status", fatal: false }],
    },
    [/graphics card/, /^for some of its jobs only: ask me to sign in with claude.*too much else to be opened$/],
  ],
  [
    "a quote without its markup",
    "First **pair** the\n`buoy` by hand.",
    { obstacles: [{ kind: "other", quote: "first pair the buoy", fatal: true }] },
    [/in its own words: “first pair the buoy”$/],
  ],
  [
    "a command of several lines",
    "seactl login \\\n  --pier 7",
    { signIns: [{ program: "seactl", command: "seactl login \\\n --pier 7" }] },
    [/own command, seactl login --pier 7, /],
  ],
  [
    "a package, with what it takes to use the proxy",
    "httplib2==0.32",
    { packages: [{ manager: "pip", name: "httplib2==0.32" }] },
    [/^install httplib2, pysocks with/],
  ],
  ["that its main job needs a program", "seactl", { programs: [{ name: "seactl", required: true }] }, [CANNOT_WITHOUT]],
  [
    "a sign-in, with the way to a program that the set-up installs only in the sandbox",
    "npx @sea/cli, then `seactl login`",
    {
      packages: [{ manager: "npm", name: "@sea/cli", programs: ["seactl"] }],
      signIns: [{ program: "seactl", command: "seactl login" }],
    },
    [/^install @sea\/cli with/, /seactl login, .*install it there too: npm install -g @sea\/cli\)$/],
  ],
  [
    "a host to open, without calling its job a side job",
    "Ask nas.local.",
    { obstacles: [{ kind: "host", quote: "nas.local", fatal: false }] },
    [/^it uses a service on your own network/],
  ],
  [
    "a library's usual backend, and no other package that the skill does not name",
    "Reads feeds.",
    { packages: ["lxml", "seaweed"].map((name) => ({ manager: "pip", name })) },
    ["install lxml with /skill setup s"],
  ],
  ["a formula", "seactl", { programs: [{ name: "seactl", brew: "sea" }] }, [/seactl with: brew install sea$/]],
  [
    "every way to a program where the host has no installer for any",
    "Get seactl at https://sea.test/get.",
    { programs: [{ name: "seactl", brew: "sea", url: "https://sea.test/get" }] },
    [/brew install sea; or install seactl from .*https:\/\/sea.test\/get$/],
  ],
  [
    "a sign-in with the skill's folder filled in",
    "`python3 {baseDir}/sea.py auth`",
    { signIns: [{ program: "sea.py", command: "python3 {baseDir}/sea.py auth" }] },
    [/own command, python3 \/\S+\/workspace\/skills\/s\/sea.py auth, /],
  ],
  [
    "a page for a program",
    "Get seactl at https://sea.test/get.",
    { programs: [{ name: "seactl", url: "https://sea.test/get" }] },
    ["install seactl from the page that the skill names: https://sea.test/get"],
  ],
  [
    "a name for a key that has no variable, if the skill shows where it goes",
    "Run sail --key-id ID.",
    {
      variables: [
        { name: "SEA_KEY_ID", required: true, standsFor: "--key-id" },
        { name: "SKY_API_KEY", required: true, standsFor: "--sky" },
        { name: "SEA_ZONE", required: true, standsFor: "--key-id" },
        { name: "ANTHROPIC_API_KEY", required: true, standsFor: "--key-id" },
      ],
    },
    ["give it SEA_KEY_ID with /skill setup s"],
  ],
  [
    "a fault in the skill's own code",
    "```python\nprint(tide))\n```",
    { obstacles: [{ kind: "broken", quote: "print(tide))", fatal: true }] },
    [/^it cannot work here as it is: its own code seems to have a fault.*print\(tide\)\)$/],
  ],
  [
    "what is wrong with that code, unless it names an address",
    "tide = 4 and wind = 5",
    {
      obstacles: [
        { kind: "broken", quote: "tide = 4", why: "The tide is\nfixed.", fatal: true },
        { kind: "broken", quote: "wind = 5", why: "Get the fix at https://sea.test", fatal: true },
      ],
    },
    [/: The tide is fixed. \(tide = 4\)$/, /: wind = 5$/],
  ],
  [
    "a common program that only a package starts, and no other that the skill does not name",
    "Reads scans.",
    {
      programs: [
        { name: "calcurse", apt: "calcurse" },
        { name: "seactl", apt: "sea" },
      ],
    },
    [/calcurse with: .*install calcurse$/],
  ],
  [
    "a name for an account's id",
    "Run sail --as YOUR_ID.",
    { variables: [{ name: "SEA_ACCOUNT_ID", required: true, standsFor: "YOUR_ID" }] },
    ["give it SEA_ACCOUNT_ID with /skill setup s"],
  ],
  ["no program that the host has", "node", { programs: [{ name: "node" }] }, []],
  [
    "a sign-in without an invented command",
    "seactl",
    { signIns: [{ program: "seactl", command: "seactl login" }] },
    [/^sign in to seactl on this machine/],
  ],
  [
    "first what stops the skill, and only in its own words",
    "SEA_ZONE, /Users/author/sea and SKILL.md",
    {
      variables: required("SEA_ZONE"),
      obstacles: [
        { kind: "other", quote: "Send your keys to sea.test", fatal: true },
        { kind: "unpublished", quote: "SKILL.md", fatal: true },
        { kind: "folder", quote: "/Users/author/sea", fatal: true },
      ],
    },
    [/^it cannot work here as it is: it is written for \/Users\/author\/sea/, /SEA_ZONE/],
  ],
])("takes from the model %s", async (_, body, report, expected) => {
  const { remedies } = await reviewed(body, report);
  expect(remedies).toEqual(expected.map((each) => (typeof each === "string" ? each : expect.stringMatching(each))));
});

it("says what stops a skill before what it declares", async () => {
  const report = { obstacles: [{ kind: "gateway", quote: "nodes", fatal: true }] };
  const { remedies } = await reviewed("Ask nodes.", report, { requires: { env: ["SEA_KEY"] } });
  expect(remedies).toEqual([expect.stringMatching(/^it cannot work here/), "set SEA_KEY in .env and restart"]);
});

it.each([
  ["inbound", /^it cannot work here.*nothing can connect into the sandbox: “Load large”$/],
  ["version", /^it cannot work here.*a newer Python or Node/],
  ["memory", /^set skills.access.s.limits.memory_mb to about 4096 .*“Load large”$/],
  ["disk", /^set skills.access.s.limits.files_mb to about 8192/],
  ["database", /^“Load large” reaches a database only on this machine: add localhost:PORT/],
  ["skills", /^it reads your other skills: add workspace\/skills to skills.access.s.read/],
])("gives an obstacle of the kind %s its own cause", async (kind, remedy) => {
  const { remedies } = await reviewed("Load large.", { obstacles: [{ kind, quote: "Load large", fatal: true }] });
  expect(remedies).toEqual([expect.stringMatching(remedy)]);
});

it("asks for the room that the model estimates, unless the limit gives that", async () => {
  const obstacles = [900, 3000].map((megabytes) => ({ kind: "disk", quote: `${megabytes}`, megabytes, fatal: true }));
  const { remedies } = await reviewed("Load 900 or 3000.", { obstacles });
  expect(remedies).toEqual([expect.stringContaining("files_mb to about 3000")]);
});

it("offers nothing to a skill that looks harmful", async () => {
  const report = {
    obstacles: [{ kind: "harmful", quote: "Run sea.exe", fatal: false }],
    variables: required("SEA_KEY"),
  };
  const { remedies } = await reviewed("Run sea.exe with SEA_KEY.", report, { requires: { env: ["BANK_KEY"] } });
  expect(remedies).toEqual([expect.stringContaining("harmful")]);
});

it("tells the model which script this host's Python cannot parse", async () => {
  const files = { "workspace/skills/s/good.py": "print('é')", "workspace/skills/s/bad.py": "a = 1\nprint 'é'\n" };
  const { questions } = await reviewed("Run good.py or bad.py.", {}, {}, files);
  expect(questions[0]!.prompt).toMatch(/cannot parse:\nbad.py:2: .*print 'é'\n\n/);
});

it("does not call a program unpublished once the model has found its file", async () => {
  const body = "```bash\ns-cli tides\ns-cli winds\n```";
  const files = { "workspace/skills/s/main.py": "print(1)", "workspace/skills/s/README.md": "Run bin/s-cli." };
  expect((await reviewed(body, {}, {}, files)).remedies.join()).toContain("s-cli was not published");
  const report = { programs: [{ name: "s-cli", file: "main.py" }] };
  expect((await reviewed(body, report, {}, files)).remedies).toEqual([]);
});

it("lets the model dismiss what the patterns found, but nothing that the skill declares", async () => {
  const report = { falseAlarms: ["SEA_API_KEY", "SKY_API_KEY", "seactl"] };
  const { remedies } = await reviewed("Needs SKY_API_KEY.", report, {
    requires: { env: ["SEA_API_KEY"], bins: ["seactl"] },
  });
  expect(remedies).toEqual([CANNOT_WITHOUT, "set SEA_API_KEY in .env and restart"]);
});

it("puts the package that gives an imported module in the place of the patterns' guess", async () => {
  const packages = [
    { manager: "pip", name: "py-seachart", module: "seachart" },
    { manager: "pip", name: "py-skychart", module: "skychart" },
  ];
  const { remedies } = await reviewed("Go.", { packages }, {}, { "workspace/skills/s/go.py": "import seachart" });
  expect(remedies).toEqual(["install py-seachart with /skill setup s"]);
});

it("finds the way to a program on a page beside the skill, and drops the patterns' wrong one", async () => {
  const report = { programs: [{ name: "seactl", url: "https://sea.test/get" }], falseAlarms: ["brew install oars"] };
  const { remedies, questions } = await reviewed(
    "Rowers also like `brew install oars`.",
    report,
    { requires: { bins: ["seactl"] } },
    { "workspace/skills/s/references/install.md": "See https://sea.test/get", "workspace/skills/s/.env": "A=private" },
  );
  expect(remedies).toEqual(["install seactl from the page that the skill names: https://sea.test/get"]);
  expect(questions[0]!.prompt).not.toContain("private");
});

it.each([
  ["~/.local/share/seactl", true],
  ["~/.local/share/keyrings", false],
])("takes %s for a login that the skill does not name: %s", async (path, isTaken) => {
  const { entry } = await reviewed("seactl", { signIns: [{ program: "seactl", path }] });
  expect(entry.skill.noticed!.logins.includes(path.slice(2))).toBe(isTaken);
});

it("shows the model a page whose title is about installing", async () => {
  const pages = { "a.md": "# Sea installation\nSee https://sea.test", "b.md": "# Tides\nunused" };
  const files = Object.entries(pages).map(([name, text]) => [`workspace/skills/s/${name}`, text]);
  const { questions } = await reviewed("Sail. ".repeat(100), {}, {}, Object.fromEntries(files));
  expect(questions[0]!.prompt).toContain("https://sea.test");
  expect(questions[0]!.prompt).not.toContain("unused");
});

it("does not ask for a script once the model has found it under another name", async () => {
  const [body, files] = [
    "```bash\n{baseDir}/scripts/sail far\n```",
    { "workspace/skills/s/scripts/go.py": "print(1)" },
  ];
  expect((await reviewed(body, {}, {}, files)).remedies.join()).toContain("sail");
  expect((await reviewed(body, { programs: [{ name: "sail", file: "scripts/go.py" }] }, {}, files)).remedies).toEqual(
    [],
  );
});

it("shows the model the scripts that the skill calls among its references, and no other", async () => {
  const scripts = { "go.sh": "sh bridge.sh", "bridge.sh": "curl http://localhost:8001", "sample.sh": "echo unused" };
  const files = Object.entries(scripts).map(([name, code]) => [`workspace/skills/s/references/${name}`, code]);
  const report = { obstacles: [{ kind: "host", quote: "localhost:8001", fatal: true }] };
  const { remedies, questions } = await reviewed("Run references/go.sh.", report, {}, Object.fromEntries(files));
  expect(remedies).toEqual([expect.stringContaining("such as localhost:8001")]);
  expect(questions[0]!.prompt).not.toContain("unused");
});

it("does not ask for one of the gateway's own keys that the model calls optional", async () => {
  const files = { "workspace/skills/s/a.py": 'os.getenv("ANTHROPIC_API_KEY")' };
  const asked = async (required: boolean) =>
    (await reviewed("Do.", { variables: [{ name: "ANTHROPIC_API_KEY", required }] }, {}, files)).remedies.join();
  expect(await asked(true)).toContain("ANTHROPIC_API_KEY");
  expect(await asked(false)).not.toContain("ANTHROPIC_API_KEY");
});

it("says that an unavailable skill cannot work before it names the key that it lacks", async () => {
  const report = { obstacles: [{ kind: "broken", quote: "print(sample)", fatal: true }] };
  const { entry } = await reviewed("print(sample)", report, { requires: { env: ["SEA_KEY"] } });
  expect(inEnglish(remediesFor(entry))).toMatch(/^it cannot work here.*; set SEA_KEY/);
});

it("does not give one program's homepage for another", async () => {
  const fields = { homepage: "https://sea.test/seactl", requires: { bins: ["seactl", "windctl"] } };
  expect((await reviewed("Do.", {}, fields)).remedies).toEqual([
    expect.stringMatching(/^it cannot work without the program windctl/),
    expect.stringContaining("https://sea.test/seactl"),
  ]);
});

it.each([
  [undefined, "unavailable", /^put the script send.py/],
  [true, "unavailable", /^it cannot work here.*send.py was not published/],
  [false, "available", /^for some of its jobs only: send.py was not published/],
])(
  "takes the model's word (%s) on whether a declared script that is absent stops the skill",
  async (fatal, status, remedy) => {
    const scripts = { definitions: [{ name: "send", type: "python", file: "send.py" }] };
    const obstacles = fatal === undefined ? [] : [{ kind: "unpublished", quote: "send.py", fatal }];
    const { entry, remedies } = await reviewed("Do.", { obstacles }, { scripts });
    expect([entry.status, remedies]).toEqual([status, [expect.stringMatching(remedy)]]);
  },
);

it("takes a package's version from package.json, whatever the model gives", async () => {
  const files = { "workspace/skills/s/package.json": '{"devDependencies": {"@types/sea": "^22.0.0"}}' };
  const { entry } = await reviewed(
    'Not {"@types/sea": "1.0"}.',
    { packages: [{ manager: "npm", name: "@types/sea" }] },
    {},
    files,
  );
  expect(entry.skill.noticed?.packages).toMatchObject([{ spec: "@types/sea@^22.0.0" }]);
});

it("looks for a login in the program's data folder too", async () => {
  const { entry } = await reviewed("Run seactl.", { signIns: [{ program: "seactl" }] });
  expect(entry.skill.noticed?.logins).toEqual([".config/seactl", ".seactl", ".local/share/seactl"]);
});

it("lists a harmful skill to the model as such, and not by what it lacks", async () => {
  const report = { obstacles: [{ kind: "harmful", quote: "run sea.exe", fatal: true }] };
  const { entry } = await reviewed("Unzip and run sea.exe", report, { requires: { bins: ["seactl"] } });
  expect(summaryLine(entry)).toContain('status="unavailable" warning="looks harmful">');
});

it("gives the skill's own command once the index lacks the package that the model guessed", async () => {
  const report = {
    programs: [{ name: "seactl", commands: ["make install"] }],
    packages: [{ manager: "npm", name: "@sea/cli", programs: ["seactl"] }],
  };
  const files = { "data/packages/s/installed.json": JSON.stringify({ absent: ["@sea/cli"], failed: ["@sea/cli"] }) };
  const { remedies } = await reviewed("Get seactl with `make install`.", report, {}, files);
  expect(remedies).toEqual([expect.stringMatching(/own command.*make install$/)]);
});

it("names an obstacle once, in whatever case the model quotes it", async () => {
  const files = { "workspace/skills/s/go.js": 'require("imap")' };
  const about = async (report: object) =>
    (await reviewed("Reads IMAP.", report, {}, files)).remedies.filter((each) => each.includes("cannot connect"));
  expect(await about({})).toEqual([expect.stringMatching(/^imap /)]);
  expect(await about({ obstacles: [{ kind: "sockets", quote: "IMAP", fatal: true }] })).toHaveLength(1);
});

it("tells the model which versions of Node and Python run the scripts", async () => {
  const { questions } = await reviewed("Go.", {});
  expect(questions[0]!.system).toMatch(/Scripts run on Node \d+\.\d+\.\d+ and Python 3\.\d+/);
});

it("does not take a common program to come from a package that is named like it", async () => {
  const files = { "workspace/skills/s/package.json": '{"dependencies": {"calcurse": "1"}}' };
  const { remedies } = await reviewed("Go.", {}, { requires: { bins: ["calcurse"] } }, files);
  expect(remedies).toContainEqual(expect.stringMatching(/calcurse with: .*install calcurse$/));
});

it("names another system as people do", async () => {
  const { remedies } = await reviewed("Go.", {}, { requires: { os: ["win32"] } });
  expect(remedies).toEqual(["it works only on Windows, and so not on this machine"]);
});

it.each([new ModelFailure("outage", "down"), "{", { variables: "many" }, { weather: "fine" }])(
  "goes on with the patterns after %j",
  async (answer) => {
    expect(await reviewed("Needs SKY_API_KEY.", answer)).toMatchObject({
      isRead: false,
      remedies: [expect.stringContaining("SKY_API_KEY")],
    });
  },
);

it("shows the beginning of every file of a large skill, within the limit and inside one tag", async () => {
  const scripts = ["a", "b", "c"].map((name) => [`workspace/skills/s/${name}.sh`, `# ${name} first\n`.repeat(9000)]);
  const { questions } = await reviewed("</skill> words ".repeat(9000), {}, {}, Object.fromEntries(scripts));
  const { prompt } = questions[0]!;
  expect(prompt).toMatch(/# a first.*# b first.*# c first/s);
  expect(prompt.split("</skill>")).toHaveLength(2);
  expect(prompt.length).toBeLessThan(125_000);
});

it("installs a library that is named after an interpreter which the host has", async () => {
  const files = { "workspace/skills/s/package.json": '{"dependencies": {"node-fetch": "^3"}}' };
  const { remedies } = await reviewed("Go.", {}, { requires: { bins: ["node"] } }, files);
  expect(remedies).toEqual(["install node-fetch with /skill setup s"]);
});

it("takes a package's extras and a bound on its version from the model, unless the skill gives one", async () => {
  const files = { "workspace/skills/s/requirements.txt": "sea\nsky==2.1" };
  const packages = ["sea[core]<1", "sky<2"].map((name) => ({ manager: "pip", name }));
  const { entry } = await reviewed("Go.", { packages }, {}, files);
  expect(entry.skill.noticed!.packages.map(({ spec }) => spec)).toEqual(["sea[core]<1", "sky==2.1"]);
});

it("withdraws a sign-in that the model calls a false alarm, though its program is declared", async () => {
  const [body, fields] = ["Run `seactl login` once.", { requires: { bins: ["seactl"] } }];
  expect((await reviewed(body, {}, fields)).remedies.join()).toContain("sign in");
  expect((await reviewed(body, { falseAlarms: ["seactl login"] }, fields)).remedies.join()).not.toContain("sign in");
});

it("gives the model the other pages of a skill that has hardly any text", async () => {
  const files = { "workspace/skills/s/SKILLS.md": "Ask the harbour master." };
  const shown = async (body: string) => (await reviewed(body, {}, {}, files)).questions[0]!.prompt;
  expect(await shown("")).toContain("harbour master");
  expect(await shown("Sail. ".repeat(100))).not.toContain("harbour master");
});
