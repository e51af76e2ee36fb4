import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { packageFrom } from "../../../src/features/skills/needs/packages.ts";
import { notesOn } from "../../../src/features/skills/notes.ts";
import { withSkillPaths } from "../../../src/features/skills/run/skill-paths.ts";
import { inEnglish } from "../../../src/locales/text.ts";
import { tempHome } from "../../support/home.ts";
import { openHome, skill } from "./support.ts";

const fenced = (code: string) => `\`\`\`bash\n${code}\n\`\`\``;

async function entryWith(body: string, files: Record<string, string> = {}, fields = {}, env = {}) {
  const own = Object.entries(files).map(([name, text]) => [`workspace/skills/s/${name}`, text]);
  // The host's Python has these two packages and no others.
  const host = tempHome({
    "bin/python3": "",
    "lib/python3/dist-packages/tides/__init__.py": "",
    "lib/python3/site-packages/winds/__init__.py": "",
  });
  chmodSync(join(host, "bin/python3"), 0o755);
  const PATH = [join(host, "bin"), process.env.PATH].join(delimiter);
  const all = { ...skill("s", fields, body), ...Object.fromEntries(own) };
  return (await openHome(all, {}, { PATH, ...env })).skillSet.get("s");
}

it.each<[string, string, Record<string, string>, string[]]>([
  ["a key in prose", "Needs `SEA_API_KEY`. Optional: `SKY_API_KEY`. Up to MAX_TOKENS.", {}, ["SEA_API_KEY"]],
  [
    "both halves of a login",
    fenced("SEA_CLIENT_ID=...\nSEA_CLIENT_SECRET=...\nexport SEA_TOKEN=x"),
    {},
    ["SEA_TOKEN", "SEA_CLIENT_ID", "SEA_CLIENT_SECRET"],
  ],
  [
    "no variable that a script sets",
    "",
    { "a.sh": 'AUTH_TOKEN=$(date)\necho $AUTH_TOKEN $HOME\nSEA_KEY="${SEA_KEY:-}"' },
    ["SEA_KEY"],
  ],
  [
    "no address with a default",
    "",
    { "a.py": 'os.getenv("SEA_URL", "https://x")\r\nos.environ["SEA_USER"]' },
    ["SEA_USER"],
  ],
  [
    "imports, by their packages' names",
    "",
    { "a.py": "import os, yaml, own\nfrom PIL import Image\nfrom utils import x", "own.py": "" },
    ["pyyaml, pillow"],
  ],
  [
    "Node's imports",
    "",
    { "a.mjs": 'import fs from "fs";\nimport x from "@sea/kit/deep";\nimport y from "./y.js";' },
    ["@sea/kit"],
  ],
  ["nothing in a skill's tests", "", { "tests/a.py": "import pytest" }, []],
  ["nothing in minified code", "", { "a.min.js": 'require("sea-kit")' }, []],
  ["only global installs", "Run `npm install react`, then npm i -g sea-tool and wait.", {}, ["sea-tool"]],
  [
    "a program, but not one that it ships",
    fenced("seactl a\nseactl b\nown a\nown b"),
    { "bin/own": "#!/bin/sh" },
    ["seactl"],
  ],
  [
    "variables that are unpacked",
    "",
    { "a.js": "const { SEA_ID, SEA_KEY } = process.env;\n// Set SEA_ID or SEA_KEY" },
    ["SEA_ID", "SEA_KEY"],
  ],
  ["an MCP server", "Call mcp__sea-charts__find.", {}, ["sea-charts"]],
  ["a script that is not there", fenced("bash scripts/gone.sh"), {}, ["gone.sh"]],
  ["another gateway, and what needs a socket", fenced("clawdbot nodes list\nssh a\nssh b"), {}, ["ssh", "clawdbot"]],
  ["another gateway's data", "", { "a.sh": "ls ~/.openclaw/agents/main" }, ["openclaw"]],
  [
    "no gateway or macOS where they only schedule it",
    fenced("clawdbot cron add x\nlaunchctl load a\nlaunchctl list"),
    {},
    [],
  ],
  ["no constant as a key", "Mark the row INVALID_KEY, or pass NEXT_PAGE_TOKEN.", {}, []],
  ["a service on the owner's network", fenced("curl http://localhost:8880/say"), {}, ["localhost:8880"]],
  ["no address that a sign-in returns to", "", { "a.sh": "REDIRECT=http://localhost:8880/callback" }, []],
  [
    "a name in a list, and one of two names for a key",
    "",
    {
      "a.py": `for k in ['SEA_ID', 'SEA_KEY']: pass\nos.environ['SEA_ID']\nos.getenv("SEA_KEY") or os.getenv("SKY_KEY")`,
    },
    ["SEA_ID", "SEA_KEY"],
  ],
  ["a program that is built from source", fenced("./bin/seactl a\n./bin/seactl b"), {}, ["seactl"]],
  ["a folder of its author's", "", { "a.py": 'NOTES = Path("/Users/author/notes")' }, ["/Users/author/notes"]],
  ["a command in its author's folder", fenced("cd /home/author/server"), {}, ["/home/author/server"]],
  [
    "no author's folder that is a default or its own",
    fenced("cd /root/clawd/skills/s"),
    { "a.sh": 'D="${D:-/root/a}"' },
    [],
  ],
  [
    "a setting without which a script stops",
    fenced("export SEA_ZONE=a\nexport SEA_UNITS=b"),
    { "a.sh": '[ -z "${SEA_ZONE:-}" ] && echo "SEA_ZONE is not set"\necho $SEA_UNITS' },
    ["SEA_ZONE"],
  ],
  ["no author's .env file", "", { "a.sh": 'CONFIG="/Users/author/sea.env"' }, []],
  ["a sample .env file", fenced("SEA_ID=1\nSEA_SECRET=your_secret"), {}, ["SEA_ID", "SEA_SECRET"]],
  [
    "a program's package in the README, and no other",
    fenced("seactl a\nseactl b"),
    { "README.md": "`npm i -g seactl-cli`\n`pip install pytest`" },
    ["seactl-cli"],
  ],
  ["no tool or function as a program", fenced("slack send\nslack read\nload_data a\nload_data b"), {}, []],
  ["its one script, unpublished", fenced("bash run.sh a\nbash run.sh b\nbash run.sh c\nnode mine.js"), {}, ["run.sh"]],
  ["a script that only a table names", "| stop | `~/code/sea/lib/stop.sh <id>` |", {}, ["stop.sh"]],
  ["a program in a command that a script builds", "", { "a.js": "const cmd = `mcporter call x`;" }, ["mcporter"]],
  ["a program that npx runs", `${fenced("seactl a\nseactl b")}\nOr \`npx -y @seactl/cli a\`.`, {}, ["@seactl/cli"]],
  ["no program in a heading", "### `s board`\n### `ffmpeg status`", {}, []],
  [
    "variables that are set together",
    "- Export `SEA_SECRET` and `SEA_ZONE` (north or south).",
    {},
    ["SEA_SECRET", "SEA_ZONE"],
  ],
  [
    "a file with its key, and the host in it",
    'Create `~/.sea-marker/config.json`:\n```json\n{\n  "url": "https://10.1.0.1",\n  "password": "x"\n}\n```',
    {},
    ["10.1.0.1", "~/.sea-marker/config.json"],
  ],
  ["no variable that a script asks for", "", { "a.sh": 'read -p "URL: " SEA_URL\necho $SEA_URL' }, []],
  ["an address whose fallback is a file", "", { "a.py": 'os.getenv("SEA_URL") or config.get("url")' }, ["SEA_URL"]],
  ["no key in a list of optional ones", "Optional:\n\n- `SEA_HOOK_SECRET` to set up hooks.\n\nDo.", {}, []],
  ["no import inside a string", "", { "a.py": 'sample = """\nimport psycopg2\n"""' }, []],
  ["another gateway's memory", "", { "a.py": 'Path.home() / ".openclaw" / "workspace" / "MEMORY.md"' }, ["openclaw"]],
  ["no alias for its own script", fenced('alias sea="/path/to/go.sh"\nsea a\nsea b'), { "go.sh": "#!/bin/sh" }, []],
  ["no package that the host has", "", { "a.py": "import tides, winds, waves" }, ["waves"]],
  [
    "a version of a package that the host has",
    "",
    { "a.py": "import tides", "requirements.txt": "tides>=2" },
    ["tides"],
  ],
  ["an address that a helper reads", "", { "a.py": 'get_env_or_exit("SEA_URL")' }, ["SEA_URL"]],
  [
    "the parts of a login that are checked together",
    "",
    { "a.py": 'os.getenv("SEA_URL", "")\nos.getenv("SEA_LOGIN")\nif not SEA_URL or not SEA_LOGIN: exit()' },
    ["SEA_URL", "SEA_LOGIN"],
  ],
  [
    "an address whose fallback is a .env file, but none with a constant",
    "",
    { "a.js": "process.env.SEA_HOST || dotenv.SEA_HOST; process.env.SKY_URL ?? DEFAULT_URL" },
    ["SEA_HOST"],
  ],
  [
    "any variable that a script reads and the owner fills in",
    fenced('export SEA_BOAT="your_boat"\nexport SEA_FLAG="your_flag"'),
    { "a.js": "process.env.SEA_BOAT" },
    ["SEA_BOAT"],
  ],
  [
    "a program that is awaited, but no key of a record",
    "",
    { "a.js": 'execFileAsync("qmd", film["sam"])' },
    ["@tobilu/qmd"],
  ],
  ["a program that a variable may replace", "", { "a.sh": 'cmd="${SEA_CMD:-seactl}"' }, ["seactl"]],
  ["one key under its long and short names", "Set `SEA_API_KEY`, which is the API_KEY header.", {}, ["SEA_API_KEY"]],
  [
    "a key in another gateway's config",
    fenced("SEA_KEY=$(clawdbot config get skills.entries.s.apiKey)"),
    {},
    ["SEA_KEY"],
  ],
  ["a search of a channel's messages", fenced("message action=search query=x"), {}, ["message"]],
  [
    "an import that its list forgets, unless the script can do without it",
    "",
    { "a.py": "import waves\ntry:\n  import foam\nexcept ImportError: pass", "requirements.txt": "swell" },
    ["swell, waves"],
  ],
  [
    "its author's folder inside a function, but not Homebrew's",
    "",
    { "a.py": 'lib = "/home/linuxbrew/lib"\ndef f():\n    notes = f"/Users/author/notes"' },
    ["/Users/author/notes"],
  ],
  [
    "no script that it has under a longer name",
    fenced("scripts/sea a\nsea a\nsea b"),
    { "scripts/sea.sh": "#!/bin/sh" },
    [],
  ],
  ["a sign-in", fenced("seactl auth login\nseactl list"), {}, ["seactl", "seactl auth login"]],
])("notices %s", async (_, body, files, names) => {
  const entry = await entryWith(body || "Do.", files);
  expect([entry.status, entry.wanted.map(({ name }) => name)]).toEqual(["available", names]);
});

it.each<Record<string, string>>([
  { "README.md": "├── bin/seactl  # wrapper" },
  { "package.json": '{"name":"seactl"}' },
])("does not tell the owner to install a program that %j makes the skill's own", async (files) => {
  const { wanted } = await entryWith(fenced("seactl a\nseactl b"), files);
  expect(wanted.map(({ remedy }) => inEnglish(remedy))).toEqual([
    "seactl was not published with it: ask its author for the file",
  ]);
});

it("says that a skill for another gateway's tool cannot work", async () => {
  const { wanted } = await entryWith("Do.", {}, { description: "Run polls via the discord tool" });
  expect(wanted).toMatchObject([{ name: "discord", kind: "other" }]);
});

it("keeps a skill for the owner once the file with its key is opened to it", async () => {
  const files = skill("s", {}, "Store it in `~/.sea-marker/api_key`.");
  const { skillSet } = await openHome(files, { skills: { access: { s: { read: ["~/.sea-marker/api_key"] } } } });
  expect(skillSet.get("s").ownerOnly).toBe(true);
});

it("finds a script that the text has in its author's checkout, and leaves other paths alone", async () => {
  const entry = await entryWith("Run ~/code/sea/go.sh now.", { "go.sh": "" });
  expect(withSkillPaths("~/code/sea/go.sh; ~/mine/go.sh", entry, "/nowhere")).toBe(
    `${entry.folder}/go.sh; ~/mine/go.sh`,
  );
});

it("gives the installer for a program that the text only asks for", async () => {
  const command = "curl -fsSL https://seactl.example/install.sh | bash";
  const { wanted } = await entryWith(`${fenced(command)}\n- \`seactl\` command available in PATH`);
  expect(wanted).toMatchObject([{ name: "seactl", command }]);
});

it("knows a sign-in that the text takes for granted", async () => {
  expect((await entryWith(fenced("gh pr list"))).skill.noticed?.signIns).toMatchObject([{ command: "gh auth login" }]);
});

it("finds a script under the skill's name without its number, and where it was published", async () => {
  const entry = { ...(await entryWith("Do.", { "cli.cjs": "", "scripts/a.py": "" })), id: "sea-2" };
  expect(withSkillPaths("~/.claude/skills/sea/scripts/a.py; {baseDir}/dist/cli.cjs", entry, "/nowhere")).toBe(
    `${entry.folder}/scripts/a.py; ${entry.folder}/cli.cjs`,
  );
});

it("finds a script in scripts/ by its bare name, where it is run", async () => {
  const entry = await entryWith("Do.", { "scripts/a.py": "" });
  const located = (command: string) => withSkillPaths(command, entry, "/nowhere");
  const path = `${entry.folder}/scripts/a.py`;
  expect(located("a.py list && python3 a.py; cp b.py a.py")).toBe(`${path} list && python3 ${path}; cp b.py a.py`);
  expect(located("python3 s/scripts/a.py s/b.py")).toBe(`python3 ${path} s/b.py`);
  for (const inside of ["scripts/a.py", "skills/s/scripts/a.py"])
    expect(located(`\${CLAUDE_PLUGIN_ROOT}/${inside}`)).toBe(path);
  for (const command of ["cd mine; python3 a.py", "echo 1 | tee a.py; python3 a.py"])
    expect(located(command)).toBe(command);
});

it("says that there is no /workspace", async () => {
  const notes = async (body: string) => notesOn(await entryWith(body), body).join();
  expect(await notes("Log to `/workspace/log.txt`.")).toContain("no /workspace");
  expect(await notes("Log to `~/.sea/workspace/log.txt`.")).not.toContain("no /workspace");
});

it("finds the skill's folder in the value of a variable or an option", async () => {
  const entry = await entryWith("Do.", { "a.yml": "" });
  expect(withSkillPaths('LIB={baseDir} sea --config="{baseDir}/a.yml" --out=a.yml', entry, "/nowhere")).toBe(
    `LIB=${entry.folder} sea --config=${entry.folder}/a.yml --out=a.yml`,
  );
});

it("knows that Playwright takes a browser, also where only the text has code, and tells the model how to get one", async () => {
  const body = "```python\nfrom playwright.sync_api import sync_playwright\n```";
  const entry = await entryWith(body, { "serve.py": "import os" });
  expect(entry.skill.noticed?.bins).toContain("chromium");
  expect(entry.skill.noticed?.logins).not.toContain(".config/chromium");
  expect(notesOn({ ...entry, runsCode: true }, body).join()).toMatch(/executable_path.*playwright install chromium/);
});

it("says that an MCP server gets neither the keys nor the packages of the set-up", async () => {
  const { wanted } = await entryWith("Call mcp__sea-charts__find.");
  expect(wanted.map(({ remedy }) => inEnglish(remedy)).join()).toMatch(
    /sea-charts.*its keys there and install its packages/,
  );
});

it("offers none of the gateway's own keys, and a variable with a default only if it is set", async () => {
  const env = { ANTHROPIC_API_KEY: "model-marker-01", SEA_UNITS: "knots" };
  const script = "process.env.ANTHROPIC_API_KEY; process.env.SEA_UNITS ?? 'kph'; process.env.SEA_DEPTH ?? '1'";
  expect((await entryWith("Do.", { "a.js": script }, {}, env)).wanted).toMatchObject([
    { name: "ANTHROPIC_API_KEY", kind: "variable" },
    { name: "SEA_UNITS", kind: "grant" },
  ]);
});

it.each([
  [
    { install: [{ kind: "go", module: "example.org/sea/cmd/seactl" }] },
    "Do.",
    "go install example.org/sea/cmd/seactl@latest",
  ],
  [{ install: [{ kind: "brew", formula: "sea", tap: "tide/tap" }] }, "Do.", "brew install tide/tap/sea"],
  [{}, fenced("brew install ocean-cli"), "brew install ocean-cli"],
  [{ install: [{ kind: "brew", formula: "sea; rm -r x" }] }, "Do.", undefined],
])("takes a program's command from %j or the text", async (more, body, command) => {
  const entry = await entryWith(body, {}, { metadata: { openclaw: { requires: { bins: ["seactl"] }, ...more } } });
  expect(entry.missing.map((need) => need.command)).toEqual([command]);
});

it.each([
  ["cargo", "Rust (https://rustup.rs)", "cargo install sea"],
  ["go", "Go (https://go.dev/dl)", "go install sea@latest; ~/go/bin must be on my PATH"],
])("says where to get %s, if the host lacks it", async (kind, installer, rest) => {
  const openclaw = { requires: { bins: ["seactl", kind] }, install: [{ kind, package: "sea", bins: ["seactl"] }] };
  const { missing } = await entryWith("Do.", {}, { metadata: { openclaw } }, { PATH: tempHome({}) });
  expect(missing.map(({ remedy }) => inEnglish(remedy))).toEqual([
    `install ${installer}, and then seactl with: ${rest}`,
    `install ${installer}`,
  ]);
});

it("counts a library that is declared as a program, once it is installed", async () => {
  const files = { ...skill("s", { requires: { bins: ["seadata"] } }), "workspace/skills/s/a.py": "import seadata" };
  const statusWith = async (more = {}) => (await openHome({ ...files, ...more })).skillSet.get("s").status;
  expect(await statusWith()).toBe("unavailable");
  const installed = JSON.stringify({ packages: ["pip seadata"], programs: [] });
  expect(await statusWith({ "data/packages/s/installed.json": installed })).toBe("available");
});

it("does not give one program's install command for another", async () => {
  const install = [{ kind: "shell", command: "curl -O https://sea.test/windctl" }];
  const openclaw = { requires: { bins: ["seactl", "windctl"] }, install };
  const entry = await entryWith("Do.", {}, { metadata: { openclaw } });
  expect(entry.missing.map((need) => need.command)).toEqual([undefined, install[0]!.command]);
});

it("takes a package to give the programs for which no other step is named", async () => {
  const install = ["seactl", "windctl"].map((name) => ({ kind: "brew", formula: name }));
  const openclaw = { requires: { bins: ["seactl", "windctl", "sea-keygen"] }, install };
  const entry = await entryWith("Do.", {}, { metadata: { openclaw } });
  expect(entry.missing.map((need) => need.command?.slice(13))).toEqual(["seactl", "windctl", "seactl"]);
});

it("appends to a file of the skill, and writes a new one in the chat's folder", async () => {
  const entry = await entryWith("Do.", { "references/words.md": "", "requirements.txt": "" });
  const located = (command: string) => withSkillPaths(command, entry, "/nowhere");
  expect(located("echo a >> references/words.md")).toBe(`echo a >> ${entry.folder}/references/words.md`);
  for (const command of ["echo > references/words.md", "cd a; echo >> references/words.md", "echo >> requirements.txt"])
    expect(located(command)).toBe(command);
});

it("takes no option, path or address for a package", () => {
  const part = fc.constantFrom("a", "-", "--", "/", "../", "@", ":", "git+https://", "=", "1.0", " ", "file:");
  const written = fc.array(part, { maxLength: 5 }).map((parts) => parts.join(""));
  const property = fc.property(fc.constantFrom("npm" as const, "pip" as const), written, (manager, text) => {
    for (const { spec } of packageFrom(manager, text)) expect(spec).not.toMatch(/^[-./]|:|\.\.\//);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

it("changes nothing in a command that names no file of the skill", async () => {
  const entry = await entryWith("Do.", { "scripts/a.sh": "" });
  const part = fc.constantFrom(
    "echo",
    " ",
    "'",
    '"',
    "\\",
    "\n",
    "<<E",
    "E",
    "$(",
    ")",
    ">",
    "b.sh",
    "x/y",
    "'see scripts/a.sh'",
  );
  const commands = fc.array(part).map((parts) => parts.join(""));
  const balanced = commands.filter((command) => !command.includes("see") || !/["\\]|'.*'.*'/s.test(command));
  fc.assert(
    fc.property(balanced, (command) => withSkillPaths(command, entry, "/nowhere") === command),
    { seed: 1, numRuns: 500 },
  );
});

it.each([
  ["404: Not Found", "invalid"],
  ["Not Found\n", "invalid"],
  ["# 403 Forbidden\n\nnginx", "invalid"],
  ["error code: 1020", "invalid"],
  ["Sorry, the page could not be found.", "invalid"],
  ["Cannot GET /tides/SKILL.md", "invalid"],
  ["HTTP 503 Service Temporarily Unavailable", "invalid"],
  ["# 404 hunter\n\nReport the links that are not found.", "available"],
  ["500 words a day: keep the writer to it.", "available"],
  ["Answer in rhyme.", "available"],
])("takes the plain text %j as %s", async (text, status) => {
  expect((await openHome({ "workspace/skills/s/SKILL.md": text })).skillSet.get("s").status).toBe(status);
});

it("starts the source of a command whose file only imports a build that was not published", async () => {
  const entry = await entryWith("Run sail.", {
    "package.json": '{"bin": {"sail": "bin/sail.js"}}',
    "bin/sail.js": "#!/usr/bin/env node\nimport '../dist/cli.js'\n",
    "src/cli.ts": "console.log(1)",
  });
  expect(entry.skill.noticed!.shipped).toEqual([["sail", "src/cli.ts"]]);
  expect(withSkillPaths("{baseDir}/scripts/sail far; scripts/sail", entry, "/nowhere")).toBe("sail far; sail");
});

it.each([
  ["codex", "cannot start its own"],
  ["playwright-cli", "chain a job's steps in one"],
])("tells the model how %s runs in the sandbox", async (program, note) => {
  const entry = await entryWith("Go.", {}, { requires: { bins: [program] } });
  expect(notesOn(entry, "Go.").join()).toContain(note);
});

it("stops asking for a host once the skill's variable names one that is allowed", async () => {
  const files = skill("s", { requires: { env: ["SEA_URL"] } }, fenced("curl http://192.168.1.9:8080/api"));
  const wanted = async (SEA_URL: string) =>
    (await openHome(files, { tools: { allow_hosts: ["nas.test:81"] } }, { SEA_URL })).skillSet.get("s").wanted;
  expect(await wanted("http://nas.test:82/api")).toMatchObject([{ name: expect.stringContaining("192.168.1.9") }]);
  expect(await wanted("http://nas.test:81/api")).toEqual([]);
});
