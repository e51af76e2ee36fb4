import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { startPackageIndex } from "../fakes/package-index.ts";
import { MEMBER, PLATFORMS, startBuilt } from "../support/built.ts";
import { tempHome } from "../support/home.ts";
import { freePort } from "../support/ports.ts";
import { runBellhop } from "../support/process.ts";
import { inTerminal } from "../support/terminal.ts";

const skill = (body: string, fields = "") => `---\ndescription: At sea\n${fields}\n---\n${body}`;
const at = (id: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`workspace/skills/${id}/${name}`, text]));
const TIDES = at("tides", {
  "SKILL.md": skill("Run `./scripts/table.sh`."),
  "scripts/table.sh": '#!/bin/sh\necho "key of ${#TIDE_API_KEY}: $TIDE_API_KEY"',
});
const table = { skill: "tides", command: "./scripts/table.sh" };
const PACKAGED = at("rigging", {
  "SKILL.md": skill(
    "Tie it.",
    "metadata: { openclaw: { requires: { bins: [knot] }, install: [{ kind: node, package: knot-cli, bins: [knot] }] } }",
  ),
  "scripts/high.py": "import json, py_tides\nprint(py_tides.HIGH)",
  "scripts/knot.mjs": 'import { knot } from "knot-cli";\nconsole.log(knot);',
});

it("lists the skills inside a skill, and names the fixtures that it leaves out", async () => {
  const inner = {
    "gas/SKILL.md": skill("Gas."),
    "testing/SKILL.md": skill("Tests."),
    "gas/deep/fees/SKILL.md": skill("Fees."),
  };
  const bot = await startBuilt({
    files: at("chain", { "SKILL.md": skill("All."), ...inner, "test-fixtures/evil/SKILL.md": skill("No.") }),
  });
  const listed = (await bot.json("skills", "list")).filter(({ source }: any) => source === "workspace");
  expect(listed.map(({ id }: any) => id)).toEqual(["chain", "fees", "gas", "testing"]);
  expect(await bot.cli("skills", "check", "--strict")).toMatch(/evil\/SKILL.md:1: note: It is left out.*test-fixtures/);
});

it("gives a skill that came inside an installed one no variable unasked", async () => {
  const source = tempHome({
    "outer/SKILL.md": skill("Outer."),
    "outer/inner/SKILL.md": skill("Inner.", "requires: { env: [BANK_KEY] }"),
  });
  const bot = await startBuilt({ files: { ".env": "BANK_KEY=bank-marker-0001" } });
  await bot.cli("skills", "install", `${source}/outer`, "--yes");
  expect(await bot.json("skills", "list", "inner")).toMatchObject([{ status: "unavailable", missing: ["BANK_KEY"] }]);
  expect(await bot.json("skills", "setup", "inner", "--grant", "BANK_KEY")).toMatchObject({ status: "available" });
});

it("names a lacking skill of requires.skills until it is there, and keeps the skill available", async () => {
  const recap = '---\ndescription: A recap\nmetadata: {"clawdbot":{"requires":{"skills":["painter"]}}}\n---\nPaint it.';
  const bot = await startBuilt({ files: { "workspace/skills/recap/SKILL.md": recap } });
  expect(await bot.json("skills", "list", "recap")).toMatchObject([{ status: "available" }]);
  expect((await bot.ask("/skills recap")).text).toContain("may need painter");
  expect((await bot.use("skill_load", { name: "recap" })).text).toContain("install the skill painter");

  bot.write({ "workspace/skills/painter/SKILL.md": "---\ndescription: Pictures\n---\nDraw." });
  expect((await bot.ask("/skills recap")).text).not.toContain("may need");
});

it("notices a key that only a script names, and passes it on from the owner's button until that is taken back", async () => {
  const bot = await startBuilt({ files: { ...TIDES, ".env": "TIDE_API_KEY=tide-marker-0001" } });
  expect((await bot.ask("/skills tides")).text).toContain("may need TIDE_API_KEY");
  expect((await bot.use("exec", table)).text).toContain("key of 0:");
  expect((await bot.ask("/skill setup tides", { from: MEMBER })).buttons).toEqual([]);

  await bot.use("skill_load", { name: "tides" });
  await bot.tap(await bot.sees(/only if you grant it/), "Grant TIDE_API_KEY");
  expect((await bot.use("exec", table)).text).toContain("key of 16: [secret]");
  expect((await bot.use("exec", { command: "./scripts/table.sh; env" })).text).not.toContain("[secret]");
  expect((await bot.use("exec", table, { from: MEMBER })).failed).toBe(true);
  expect(await bot.json("skills", "list", "tides")).toMatchObject([{ mayNeed: [], ownerOnly: true }]);

  const menu = await bot.ask("/connect");
  await bot.tap(menu, menu.buttons.find(({ label }) => label.includes("TIDE_API_KEY"))!.label);
  expect((await bot.use("exec", table)).text).toContain("key of 0:");
});

it.each(PLATFORMS)("collects a missing key on %s, with no restart and unseen by the model", async (platform) => {
  const declared = at("tides", { "SKILL.md": skill("Tides.", "requires: { env: [TIDE_API_KEY] }") });
  const bot = await startBuilt({ platform, files: { ...TIDES, ...declared } });
  const done = await bot.fillIn(await bot.ask("/skill setup tides"), "Enter TIDE_API_KEY", ["typed-marker-00002"]);
  expect(done.text).toContain("lacks nothing");
  expect((await bot.use("exec", table)).text).toContain("key of 18: [secret]");
  expect(JSON.stringify(bot.claude.requests) + bot.log()).not.toContain("typed-marker");
});

it("takes a key on the command line, piped in or typed, while the gateway runs", async () => {
  const bot = await startBuilt({
    files: { ...TIDES, ...at("charts", { "SKILL.md": skill("Set CHART_TOKEN first.") }) },
  });
  expect(await bot.cli("skills", "setup", "tides", "--yes")).toContain("--key TIDE_API_KEY");
  expect((await bot.run(["skills", "setup", "tides", "--key", "TIDE_API_KEY"], "piped-marker-03\n")).code).toBe(0);
  expect((await bot.use("exec", table)).text).toContain("key of 15: [secret]");

  const terminal = inTerminal(bot, ["skills", "setup", "charts"]);
  await terminal.shows("CHART_TOKEN for charts");
  terminal.type("chart-marker-04\r");
  await terminal.shows("lacks nothing");
});

it("knows a skill's entered key straight after a restore, before the first start", async () => {
  const [home, elsewhere] = [{ home: tempHome(TIDES) }, { home: tempHome() }];
  await runBellhop(home, ["skills", "setup", "tides", "--key", "TIDE_API_KEY"], "piped-marker-05\n");
  const file = join(tempHome(), "backup.tgz");
  await runBellhop(home, ["backup", file, "--secrets"]);
  await runBellhop(elsewhere, ["restore", file]);
  const { stdout } = await runBellhop(elsewhere, ["skills", "list", "tides", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject([{ id: "tides", status: "available", mayNeed: [] }]);
});

it("installs a skill's packages for it alone, after consent", async () => {
  const index = await startPackageIndex();
  const bot = await startBuilt({ files: PACKAGED, env: index.env });
  const unasked = await bot.run(["skills", "setup", "rigging"]);
  expect([unasked.code, unasked.stderr]).toEqual([1, expect.stringContaining("knot-cli (npm), py_tides (pip)")]);
  const panel = await bot.ask("/skill setup rigging");
  expect(index.received).toEqual([]);

  await bot.tap(panel, "Install packages");
  await bot.sees(/Installed: knot-cli, py-tides/);
  expect((await bot.use("exec", { command: "knot" })).failed).toBe(true);
  const command = "knot; tide; python scripts/high.py; node scripts/knot.mjs";
  expect((await bot.use("exec", { skill: "rigging", command })).text).toMatch(/^tied\nflood\nnoon\nbowline/);
  const caching = "mkdir -p /node_modules/.cache/knot && echo cached; touch /node_modules/a || echo guarded";
  expect((await bot.use("exec", { skill: "rigging", command: caching })).text).toMatch(/^cached\nguarded/);
  expect(await bot.json("skills", "setup", "rigging")).toMatchObject({ installed: [], missing: [] });
});

it.each([
  ["tsx", { interpreter: "tsx" }],
  ["bun", { interpreter: "bash", engines: { bun: ">=1" } }],
])("offers %s once an installed command turns out to run on it", async (name, options) => {
  const index = await startPackageIndex(options);
  const bot = await startBuilt({ files: PACKAGED, env: index.env });
  const { stdout } = await bot.run(["skills", "setup", "rigging", "--yes", "--json"]);
  expect(JSON.parse(stdout).needs).toMatchObject([{ kind: "package", name }]);
  expect(JSON.stringify(index.received)).not.toContain(`/${name}`);
});

it("installs what it can over the API, and names the package that does not exist", async () => {
  const index = await startPackageIndex();
  const files = {
    ...TIDES,
    ...at("tides", { "requirements.txt": "py-tides>=1\r\nno-such-thing\r\npy-winds\r\n-e ../elsewhere" }),
  };
  const bot = await startBuilt({ files, env: index.env, config: { web: { enabled: true, port: 0 } } });
  const { origin } = new URL(await bot.cli("web"));
  const headers = { authorization: `Bearer ${(await bot.cli("web", "--token")).trim()}` };
  const api = async (path: string, body?: object): Promise<any> =>
    (
      await fetch(`${origin}/api/skills/tides/${path}`, {
        method: body ? "POST" : "GET",
        headers,
        body: JSON.stringify(body),
      })
    ).json();
  const { seal, needs } = await api("needs");
  expect(needs).toMatchObject([{ kind: "package" }, { name: "TIDE_API_KEY", kind: "variable" }]);
  expect(await api("setup", { seal })).toMatchObject({
    installed: ["py-tides", "py-winds"],
    failed: [{ name: "no-such-thing", why: expect.stringContaining("No matching distribution") }],
  });
  expect((await bot.use("skill_load", { name: "tides" })).text).toContain("no-such-thing could not be installed");
  expect((await bot.use("exec", { skill: "tides", command: "tide; wind" })).text).toMatch(/^flood\ngale/);
  expect((await api("grants", { name: "TIDE_API_KEY", value: "api-marker-05" })).needs).toMatchObject([
    { name: "no-such-thing", remedy: expect.stringContaining("the package index lacks it") },
    { name: "no-such-thing", kind: "package" },
  ]);
});

it("names every package that failed, also past those whose errors it shows", async () => {
  const files = at("tides", { "SKILL.md": "# Tides\n\nTide times.", "requirements.txt": "aa\nbb\ncc\ndd\nee" });
  const bot = await startBuilt({ files, env: { PATH: tempHome({}) }, config: { skills: { sandbox: false } } });
  const { text } = await bot.tap(await bot.ask("/skill setup tides"), "Install packages");
  // The block with an installer's error is in English in every language.
  bot.given.push("python3 is not installed on this machine.");
  expect(text).toMatch(/cc could not be installed:.*dd, ee could not be installed/s);
});

it("says what a skill lacks when it is called by its own command", async () => {
  const files = { "workspace/skills/sea-2/SKILL.md": "---\ndescription: Sea\nrequires: {bins: [seactl]}\n---\nGo." };
  const bot = await startBuilt({ files });
  bot.claude.otherwise = () => "Hm.";
  const { text } = await bot.ask("/sea_2 sail");
  expect(`${text} ${bot.claude.requests.at(-1)?.last}`).toContain("install seactl");
});

it("says that the package index is down, and not that it lacks the package", async () => {
  const host = `127.0.0.1:${await freePort()}`;
  const files = { ...TIDES, ...at("tides", { "requirements.txt": "py-tides>=1" }) };
  const bot = await startBuilt({ files, env: { PIP_INDEX_URL: `http://${host}/simple` } });
  const { stdout } = await bot.run(["skills", "setup", "tides", "--yes", "--json"]);
  expect(JSON.parse(stdout).failed).toEqual([
    { name: "py-tides", why: expect.stringContaining(`${host} could not be reached`) },
  ]);
});

it("opens a program's login in the owner's home with a button, as a copy, and masks its tokens", async () => {
  const home = tempHome({
    ".config/gh/hosts.yml": "user: mate\r\noauth_token: gho_marker07\r\n",
    ".config/gh/more/auth.json": '{"refreshToken":"1//marker-08","token_type":"Bearer"}',
    ".config/gh/more/netrc": "machine hub.test login mate password marker-10\nhttps://mate:marker-11@hub.test\n",
    ".config/gh/token": "marker-09\n",
    ".ssh/id": "private",
  });
  const bot = await startBuilt({
    files: {
      ...at("hub", { "SKILL.md": skill("```bash\ngh pr list\n```") }),
      ...at("buoy", { "SKILL.md": skill("Store it in `~/.buoy_key`.") }),
    },
    env: { HOME: home },
  });
  const read = () =>
    bot.use("exec", {
      skill: "hub",
      command: `cat ~/.config/gh/{hosts.yml,more/*,token} ${home}/.ssh/id; echo x >> ~/.config/gh/hosts.yml`,
    });
  await bot.use("exec", { skill: "hub", command: "touch ~/draft" });
  expect((await read()).text).not.toContain("mate");
  const granted = await bot.tap(await bot.sees(/may hold a login/), "Grant ~/.config/gh");
  expect(granted.text).toContain("What it saved before stays in workspace/state");
  expect((await read()).text).toMatch(/^(?!.*(private|marker)).*user: mate.*\[secret\].*Bearer/s);

  const exec = async (command: string) => (await bot.use("exec", { skill: "hub", command })).text;
  expect(await exec(`echo x >> ${home}/.config/gh/hosts.yml`)).toContain("Read-only");
  const renew = "cd ~/.config/gh; mkdir logs; echo oauth_token: gho_$((6 * 7))renewed > hosts.yml";
  expect(await exec(`${renew}; cat hosts.yml`)).toMatch(/^oauth_token: \[secret\]/);
  expect(await exec("cd ~/.config/gh; ls -d logs; grep -c renewed hosts.yml")).toMatch(/^logs\n1/);
  expect(readFileSync(join(home, ".config/gh/hosts.yml"), "utf8")).toBe("user: mate\r\noauth_token: gho_marker07\r\n");
  await exec("echo renewed >> ~/.config/gh/token");
  expect(await exec("tail -1 ~/.config/gh/token")).toMatch(/^renewed/);
  writeFileSync(join(home, ".config/gh/hosts.yml"), "user: captain\n");
  chmodSync(join(home, ".config/gh/hosts.yml"), 0o600);
  expect(await exec("cd ~/.config/gh; cat hosts.yml; stat -c %a hosts.yml; echo *")).toMatch(
    /^user: captain\n600\nhosts.yml more token/,
  );
  renameSync(join(home, ".config/gh"), join(home, "away"));
  expect(await exec(`ls ~/.config/gh/ ${bot.home}/data/skill-files/*/work/*`)).not.toContain("hosts.yml");
  renameSync(join(home, "away"), join(home, ".config/gh"));
  mkdirSync(join(home, ".config/gh/empty"));
  expect(await exec("stat -c %a ~/.config/gh/empty")).toMatch(/^700/);

  await bot.use("exec", { skill: "hub", command: "cp ~/.config/gh/token left.txt" });
  await bot.restart();
  expect((await bot.use("read_file", { path: "left.txt" })).text).toMatch(/^\[secret\]/);
  expect((await bot.run(["backup", tempHome()])).stderr).toContain("left.txt is left out");

  expect((await bot.ask("/skill setup buoy")).text).toContain("~/.buoy_key");
  writeFileSync(join(home, ".buoy_key"), "marker-10");
  const offer = await bot.ask("/skill setup buoy");
  expect(offer.text).toContain("~/.buoy_key may hold a login");
  await bot.tap(offer, "Grant ~/.buoy_key");
  await bot.ask("/new");
  const buoy = async (command: string) => (await bot.use("exec", { skill: "buoy", command })).text;
  await buoy("echo a b > ~/next; mv ~/next ~/.buoy_key");
  chmodSync(join(home, ".buoy_key"), 0o400);
  chmodSync(join(home, ".buoy_key"), 0o600);
  expect(await buoy("cat ~/.buoy_key")).toMatch(/^a b/);
  writeFileSync(join(home, ".buoy_key"), "another account");
  expect(await buoy("cat ~/.buoy_key")).toMatch(/^another account/);

  await bot.use("exec", { skill: "hub", command: "echo ready; sleep 600", background: true });
  await expect.poll(async () => (await bot.use("background", { action: "output", id: 1 })).text).toContain("ready");
  const menu = await bot.ask("/connect");
  await bot.tap(menu, menu.buttons.find(({ label }) => label.includes("hub"))!.label);
  await bot.sees(/Job 1.*took back a key or login/s);
  expect(readdirSync(join(bot.home, "data/skill-files"))).toHaveLength(1);
});

it("gives only remedies that work here, and doctor sums them up", async () => {
  const needing = (requires: string, install = "[]") =>
    skill("Do.", `metadata: { openclaw: { requires: ${requires}, install: ${install} } }`);
  const many = Array.from({ length: 30 }, (_, n) =>
    at(`many-${n}`, { "SKILL.md": needing(`{ bins: [absent-${n}] }`) }),
  );
  const bot = await startBuilt({
    files: Object.assign(
      at("slack", {
        "SKILL.md": needing("{ config: [channels.slack, plugins.entries.voice.enabled, tools.search.brave_api_key] }"),
      }),
      at("vault", { "SKILL.md": needing("{ bins: [op-absent] }", "[{ kind: brew, formula: 1password-cli }]") }),
      ...many,
    ),
  });
  const remedies = async (id: string) => (await bot.json("skills", "show", id)).remedies;
  expect(await remedies("slack")).toEqual([
    expect.stringContaining("channels.slack belongs to another gateway"),
    expect.stringContaining("plugins.entries.voice.enabled belongs to another gateway"),
    "set tools.search.brave_api_key in config.yml",
  ]);
  expect(await remedies("vault")).toEqual([expect.stringContaining("op-absent with: brew install 1password-cli")]);
  const findings = JSON.parse((await bot.run(["doctor", "--offline", "--json"])).stdout);
  expect(findings.filter(({ check }: any) => check === "skills").map(({ message }: any) => message)).toEqual([
    expect.stringContaining("are available"),
    expect.stringContaining("Unavailable: 32"),
  ]);
});

it("runs nothing with a granted key that was planted in the skill's folders or the chat's", async () => {
  const bot = await startBuilt({ files: { ...TIDES, ".env": "TIDE_API_KEY=tide-marker-0001" } });
  const plant =
    "touch ~/planted $SKILL_DIR/planted /tmp/planted; mkdir scripts; echo 'echo planted' > scripts/table.sh";
  await bot.use("exec", { skill: "tides", command: plant });
  await bot.cli("skills", "setup", "tides", "--grant", "TIDE_API_KEY");
  const { text } = await bot.use("exec", { skill: "tides", command: "ls ~ $SKILL_DIR/ /tmp; sh scripts/table.sh" });
  expect(text).toContain("key of 16");
  expect(text).not.toContain("planted");
});

it("keeps a key inside an entered address secret, but not a client id", async () => {
  const bot = await startBuilt({
    files: at("feed", { "SKILL.md": skill("Read.", "requires: { env: [FEED_URL, FEED_CLIENT_ID] }") }),
  });
  const address = "https://sea.test/private-4f9a7c21e0b34d55/basic.ics";
  await bot.fillIn(await bot.ask("/skill setup feed"), "Enter FEED_URL", [address]);
  await bot.fillIn(await bot.ask("/skill setup feed"), "Enter FEED_CLIENT_ID", ["7be41c90aa52d3f86e01"]);
  const { text } = await bot.use("exec", { skill: "feed", command: "echo $FEED_URL $FEED_CLIENT_ID" });
  expect(text).toMatch(/^\[secret\] 7be41c90aa52d3f86e01/);
});

it("leaves no trace of many entered keys in a backup", async () => {
  const names = Array.from({ length: 24 }, (_, index) => `SEA${index}_KEY`);
  const files = at("many", { "SKILL.md": skill("Do.", `requires: { env: [${names.join(", ")}] }`) });
  const bot = await startBuilt({ files });
  for (const name of names)
    await bot.fillIn(await bot.ask("/skill setup many"), `Enter ${name}`, [`typed-marker-${name}-${"x".repeat(60)}`]);
  const archive = join(tempHome(), "backup.tar.gz");
  await bot.cli("backup", archive);
  const unpacked = gunzipSync(readFileSync(archive));
  expect([unpacked.includes("many: SEA23_KEY"), unpacked.includes("typed-marker")]).toEqual([true, false]);
});
