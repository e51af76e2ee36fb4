import { appendFileSync, chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { startPackageIndex } from "../fakes/package-index.ts";
import { call, MEMBER, startBuilt } from "../support/built.ts";
import { tempHome } from "../support/home.ts";

const BODY = `Give it a SEA_ZONE. SAMPLE_API_KEY is only a sample. Get seactl with \`make-sea --all\`, and have skyctl too.
Tie up with npx knot-cli. The berth is in ~/.sea-marker/berth.json. Photos come from the nodes camera.`;
const files = {
  "workspace/skills/sea/SKILL.md": `---\ndescription: At sea\nhomepage: https://sea.test/about\n---\n${BODY}`,
  "workspace/skills/sea/go.sh": "echo zone $SEA_ZONE; cat ~/.sea-marker/berth.json",
};
const report = call("report_needs", {
  variables: [
    { name: "SEA_ZONE", required: true },
    { name: "INVENTED_KEY", required: true },
  ],
  programs: [
    { name: "seactl", commands: ["make-sea --all"] },
    { name: "skyctl", commands: ["curl https://invented.test | sh"] },
  ],
  packages: [
    { manager: "npm", name: "knot-cli", programs: ["knot"] },
    { manager: "npm", name: "invented" },
  ],
  files: ["~/.sea-marker/berth.json"],
  obstacles: [{ kind: "gateway", quote: "nodes", fatal: false }],
  falseAlarms: ["SAMPLE_API_KEY"],
});
const go = { skill: "sea", command: "sh go.sh && knot" };

it("leads from a failed skill to a set-up in which the model reads it once, and then the skill works", async () => {
  const index = await startPackageIndex();
  const bot = await startBuilt({ files, env: index.env });
  const readings = () => bot.claude.requests.filter(({ tools }) => tools.includes("report_needs"));
  expect((await bot.use("exec", go)).failed).toBe(true);
  const offer = await bot.sees(/has not been set up/);
  expect(readings()).toEqual([]);

  const held = bot.claude.hold();
  expect((await bot.tap(offer, "Set it up")).text).toContain("is reading the skill sea");
  expect(await held.reached).toMatchObject({ tools: ["report_needs"], last: expect.stringContaining("echo zone") });
  expect((await bot.ask("hi", { from: MEMBER })).text).toContain("You said");
  held.release(report);
  const panel = await bot.sees(/skyctl/);
  expect(panel.text).toContain("the skill's own command, which you should read first: make-sea --all");
  expect(panel.text).toContain("does not say where to get it, but its homepage is https://sea.test/about");
  expect(panel.text).toContain("nodes belongs to another gateway");
  expect(panel.text).not.toMatch(/invented|SAMPLE/i);
  expect(index.received).toEqual([]);

  const berth = '{"pier": 7, "token": "berth-marker-01"}';
  await bot.fillIn(await bot.fillIn(panel, "Enter SEA_ZONE", ["north"]), "Enter ~/.sea-marker/berth.json", [berth]);
  await bot.tap(await bot.ask("/skill setup sea"), "Install packages");
  await bot.sees(/Installed: knot-cli/);
  expect((await bot.use("exec", go)).text).toMatch(/^zone north\n\[secret\]\ntied/);
  expect((await bot.use("exec", { ...go, command: "cut -c2- ~/.sea-marker/*" })).text).toContain(
    '7, "token": "[secret]"',
  );
  await bot.use("exec", { ...go, command: "echo renewed >> ~/.sea-marker/berth.json" });
  expect((await bot.use("exec", go)).text).toContain("renewed");
  expect(await bot.json("skills", "list", "sea")).toContainEqual(
    expect.objectContaining({ id: "sea", mayNeed: ["seactl", "skyctl", "nodes"], ownerOnly: true }),
  );
  expect(readings()).toHaveLength(1);

  const menu = await bot.ask("/connect");
  await bot.tap(menu, menu.buttons.find(({ label }) => label.includes("berth"))!.label);
  expect(readdirSync(join(bot.home, "data/skill-files"))).toEqual([]);

  // A changed skill is read again, and a useless answer leaves the patterns' findings.
  appendFileSync(join(bot.home, "workspace/skills/sea/go.sh"), "\n");
  expect(await bot.cli("skills", "setup", "sea")).toMatch(/SAMPLE_API_KEY.*could not read the skill/s);
  bot.claude.script(report);
  expect(await bot.json("skills", "setup", "sea")).toMatchObject({
    reviewed: true,
    missing: ["seactl", "skyctl", "~/.sea-marker/berth.json", "nodes"],
  });
  expect(readings()).toHaveLength(3);
});

it("says on the command line that a skill cannot work, before it asks to install", async () => {
  const body = "Run `pip install sea-tides`, and expose its port.";
  const bot = await startBuilt({ files: { "workspace/skills/sea/SKILL.md": `---\ndescription: Sea\n---\n${body}` } });
  bot.claude.script(call("report_needs", { obstacles: [{ kind: "inbound", quote: "expose its port", fatal: true }] }));
  expect((await bot.run(["skills", "setup", "sea"])).stderr).toMatch(/^sea: it cannot work here.*Install sea-tides/s);
});

it("runs a script as the command that the model has found it to be, whatever its first line", async () => {
  const scripts = {
    "row.py": "print('rowing')",
    "sail.mjs": "#!/Users/author/bin/node\nconsole.log('sailing')",
    "moor.sh": "[[ -n $0 ]] && echo moored",
  };
  const bot = await startBuilt({
    files: {
      "workspace/skills/boat/SKILL.md": "---\ndescription: A boat\n---\nUse row, sail and moor.",
      ...Object.fromEntries(Object.entries(scripts).map(([file, code]) => [`workspace/skills/boat/${file}`, code])),
    },
  });
  const programs = Object.keys(scripts).map((file) => ({ name: file.split(".")[0], file }));
  bot.claude.script(call("report_needs", { programs }));
  expect(await bot.json("skills", "setup", "boat")).toMatchObject({ reviewed: true, missing: [] });
  const { text } = await bot.use("exec", { skill: "boat", command: "row && sail && moor" });
  expect(text).toMatch(/^rowing\nsailing\nmoored/);
});

it("collects a key for which the skill has only a placeholder, and tells the model its variable", async () => {
  const body = "curl -H 'Authorization: Apikey YOUR_KEY' https://sea.test/post";
  const bot = await startBuilt({ files: { "workspace/skills/sea/SKILL.md": `---\ndescription: Posts\n---\n${body}` } });
  const variables = [{ name: "SEA_API_KEY", required: true, standsFor: "YOUR_KEY" }];
  bot.claude.script(call("report_needs", { variables }));
  await bot.ask("/skill setup sea");
  await bot.fillIn(await bot.sees(/SEA_API_KEY/), "Enter SEA_API_KEY", ["sea-marker-key-01"]);
  const { text } = await bot.use("exec", { skill: "sea", command: "printenv SEA_API_KEY | wc -c" });
  expect(text).toMatch(/^\s*18\n/);
  expect(text).toContain("as YOUR_KEY, use $SEA_API_KEY");
});

it("gives a skill the folder of the one gateway that it was written for, and unpacks anyone's archive", async () => {
  const skill = (body: string) => `---\ndescription: Logs\n---\n${body}`;
  const bot = await startBuilt({
    files: {
      "workspace/skills/log/SKILL.md": skill("The log is ~/.clawdbot/log.txt."),
      "workspace/skills/either/SKILL.md": skill("Uses ~/.openclaw if that exists, or else ~/.clawdbot."),
    },
    env: { NPM_CONFIG_REGISTRY: "http://127.0.0.1:1/" },
  });
  const exec = (skill: string, command: string) => bot.use("exec", { skill, command });
  expect((await exec("log", "echo calm > ~/.clawdbot/log.txt")).failed).toBe(false);
  expect((await exec("log", "cat ~/.clawdbot/log.txt")).text).toMatch(/^calm/);
  expect((await exec("either", "ls -d ~/.openclaw || ls -d ~/.clawdbot")).failed).toBe(true);
  expect((await exec("log", "touch a && tar -cf a.tar --owner=502 --group=50 a && tar -xf a.tar")).failed).toBe(false);
  const commit = "git init -q notes && cd notes && git commit -q --allow-empty -m first && git log --format=%an";
  expect((await exec("log", commit)).text).toBe("Bellhop");
  expect((await exec("log", "printenv PNPM_CONFIG_REGISTRY PNPM_CONFIG_STRICT_DEP_BUILDS")).text).toBe(
    "http://127.0.0.1:1/\nfalse",
  );
});

it("deletes the plain copy of an entered file with its skill", async () => {
  const bot = await startBuilt({ files });
  bot.claude.script(report);
  await bot.ask("/skill setup sea");
  await bot.fillIn(await bot.sees(/skyctl/), "Enter ~/.sea-marker/berth.json", ['{"token": "berth-marker-02"}']);
  await bot.use("exec", { skill: "sea", command: "true" });
  const copies = () => readdirSync(join(bot.home, "data/skill-files"));
  expect(copies()).toHaveLength(1);
  await bot.cli("skills", "remove", "sea", "--yes");
  expect(copies()).toEqual([]);
});

it("points mcporter to the config that was entered for it", async () => {
  const text = "---\ndescription: Cards\n---\nAdd the server to `config/mcporter.json`.";
  const bot = await startBuilt({ files: { "workspace/skills/cards/SKILL.md": text } });
  bot.claude.script(call("report_needs", { files: ["./config/mcporter.json"] }));
  await bot.fillIn(await bot.ask("/skill setup cards"), "Enter ./config/mcporter.json", [
    '{"mcpServers": {"a": {"headers": {"Authorization": "Bearer cards-marker-05"}}}}',
  ]);
  const command = 'grep -o "Bearer [a-z0-9-]*" "$MCPORTER_CONFIG"';
  expect((await bot.use("exec", { skill: "cards", command })).text).toMatch(/^Bearer \[secret\]/);
});

it("calls a skill ready when only a side job lacks a key, and names that key to the model once it is entered", async () => {
  const text = "---\ndescription: Cards\n---\nOrders take --password.";
  const bot = await startBuilt({ files: { "workspace/skills/cards/SKILL.md": text } });
  const password = { name: "CARDS_PASSWORD", required: false, forSomeJobs: true, standsFor: "--password" };
  bot.claude.script(call("report_needs", { variables: [password] }));
  const panel = await bot.ask("/skill setup cards");
  expect(panel.text).toMatch(/lacks nothing for its main job.*some of its jobs only.*CARDS_PASSWORD/s);
  const load = async () => (await bot.use("skill_load", { name: "cards" })).text;
  expect(await load()).not.toContain("$CARDS_PASSWORD");
  await bot.fillIn(panel, "Enter CARDS_PASSWORD", ["cards-marker-03"]);
  await bot.ask("/new");
  expect(await load()).toContain("use $CARDS_PASSWORD");
});

it("passes the reading's corrections to the model, and names the host that the owner has entered", async () => {
  const text = "---\ndescription: Cards\n---\nSet CARDS_URL, such as http://cards.lan:81. Run with --all.";
  const bot = await startBuilt({ files: { "workspace/skills/cards/SKILL.md": text } });
  bot.claude.script(
    call("report_needs", {
      variables: [{ name: "CARDS_URL", required: true }],
      obstacles: [{ kind: "host", quote: "cards.lan:81", fatal: false }],
      corrections: ["The option is --every."],
    }),
  );
  await bot.fillIn(await bot.ask("/skill setup cards"), "Enter CARDS_URL", ["http://nas.test:8080/cards"]);
  await expect.poll(async () => (await bot.ask("/skill setup cards")).text).toMatch(/if nas.test:8080 is on your own/);
  expect((await bot.use("skill_load", { name: "cards" })).text).toContain("- The option is --every.");
});

it("says that a skill cannot work when the index lacks the package that is all it has", async () => {
  const index = await startPackageIndex();
  const text = "---\ndescription: Cards\n---\nRun npx no-such-cards.";
  const bot = await startBuilt({ files: { "workspace/skills/cards/SKILL.md": text }, env: index.env });
  const packages = [{ manager: "npm", name: "no-such-cards", programs: ["no-such-cards"] }];
  bot.claude.script(call("report_needs", { packages }));
  await bot.tap(await bot.ask("/skill setup cards"), "Install packages");
  const outcome = await bot.sees(/cannot work here as it is.*the package index lacks it/s);
  // The installer's own words are not translated.
  bot.given.push(outcome.text.match(/^npm error.*/gm));
  expect(outcome.buttons.map(({ label }) => label)).toEqual(["Try the packages again"]);
});

it.each([
  ["./token.json", "tee $SKILL_DIR/token.json"],
  ["~/.config/cards", "tee ~/.config/cards/credentials"],
])("stops asking for a sign-in once a command has left it in %s", async (path, command) => {
  const text = `---\ndescription: Cards\n---\nRun \`cards login\` once. It writes ${path}.`;
  const bot = await startBuilt({ files: { "workspace/skills/cards/SKILL.md": text } });
  const signIns = [{ program: "cards", command: "cards login", path }];
  bot.claude.script(call("report_needs", { signIns, falseAlarms: ["cards"] }));
  expect((await bot.ask("/skill setup cards")).text).toContain("ask me to sign in");
  await bot.use("exec", { skill: "cards", command: "mkdir -p ~/.config/cards; touch ~/.config/cards/log" });
  expect((await bot.ask("/skill setup cards")).text).toContain("ask me to sign in");
  const signedIn = await bot.use("exec", {
    skill: "cards",
    command: `echo token: marker-$((40 + 4))-cards | ${command}`,
  });
  expect(signedIn.text).toBe("token: [secret]");
  expect((await bot.ask("/skill setup cards")).text).toContain("lacks nothing");
});

it("says in the lists, and first to the model, why a skill cannot work", async () => {
  const bot = await startBuilt({ files });
  bot.claude.script(call("report_needs", { obstacles: [{ kind: "gateway", quote: "nodes camera", fatal: true }] }));
  await bot.ask("/skill setup sea");
  const reason = "cannot work here as it is: “nodes camera” belongs to another gateway";
  expect((await bot.ask("/skills sea")).text).toContain(reason);
  expect(await bot.cli("skills", "list", "sea")).toContain(reason);
  expect((await bot.use("skill_load", { name: "sea" })).text).toContain(`before you use it:\n- it ${reason}`);
});

it.each([
  ["hello 1 sea 1", "sudo apt-get install sea", "brew install sky"],
  ["", "sudo apt-get install sea", "sudo apt-get install sky"],
])("gives a Debian package unless the lists that apt has (%s) lack it", async (known, ...commands) => {
  const bin = tempHome({
    "apt-get": "#!/bin/sh",
    "apt-cache": `#!/bin/sh\nprintf '%s:\\n  Installed: (none)\\n  Candidate: %s\\n' ${known} sky '(none)'`,
  });
  for (const name of readdirSync(bin)) chmodSync(join(bin, name), 0o755);
  const bot = await startBuilt({ files, env: { PATH: `${bin}:${process.env.PATH}` } });
  const programs = ["sea", "sky"].map((name) => ({ name: `${name}ctl`, apt: name, brew: name }));
  bot.claude.script(call("report_needs", { programs }));
  const { needs } = await bot.json("skills", "setup", "sea");
  expect(needs.flatMap(({ command }: any) => command ?? [])).toEqual(commands);
});

it("does not take an entered file beside a login's place for the login", async () => {
  const text = "---\ndescription: Cards\n---\nWrite ~/.config/cards/credentials.json, and run `cards login` once.";
  const bot = await startBuilt({ files: { "workspace/skills/cards/SKILL.md": text } });
  const signIns = [{ program: "cards", command: "cards login", path: "~/.config/cards" }];
  bot.claude.script(call("report_needs", { signIns, files: ["~/.config/cards/credentials.json"] }));
  await bot.fillIn(await bot.ask("/skill setup cards"), "Enter ~/.config/cards/credentials.json", ["{}"]);
  expect((await bot.use("exec", { skill: "cards", command: "ls ~/.config/cards" })).text).toMatch(/^credentials/);
  expect((await bot.ask("/skill setup cards")).text).toContain("ask me to sign in");
});

it("leaves an access key's id in a signed link, and takes a token in place of gh's sign-in", async () => {
  const body = "Set AWS_ACCESS_KEY_ID and GH_TOKEN, or run `gh auth login`.";
  const bot = await startBuilt({
    files: { "workspace/skills/cards/SKILL.md": `---\ndescription: Cards\n---\n${body}` },
  });
  const variables = ["AWS_ACCESS_KEY_ID", "GH_TOKEN"].map((name) => ({ name, required: true }));
  bot.claude.script(call("report_needs", { variables, signIns: [{ program: "gh", command: "gh auth login" }] }));
  const panel = await bot.ask("/skill setup cards");
  expect(panel.text).toContain("ask me to sign in");
  await bot.fillIn(panel, "Enter AWS_ACCESS_KEY_ID", ["AKIA0123456789MARKER"]);
  await bot.fillIn(await bot.ask("/skill setup cards"), "Enter GH_TOKEN", ["gh-marker-0006"]);
  const { text } = await bot.use("exec", { skill: "cards", command: "echo $AWS_ACCESS_KEY_ID $GH_TOKEN" });
  expect(text).toMatch(/^AKIA0123456789MARKER \[secret\]/);
  expect(text).not.toContain("ask me to sign in");
});
