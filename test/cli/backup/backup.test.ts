import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as tar from "tar";
import { describe, expect, it } from "vitest";
import { loadSettings } from "../../../src/app/settings.ts";
import { backUp } from "../../../src/cli/backup/back-up.ts";
import { redactConfig } from "../../../src/cli/backup/redact.ts";
import { restoreBackup } from "../../../src/cli/backup/restore.ts";
import { findHome } from "../../../src/core/home.ts";
import { Secrets } from "../../../src/lib/secrets.ts";
import { startWeb } from "../../api/support.ts";
import { type Bellhop, startBellhop } from "../../support/bellhop.ts";
import { tempHome, writeFiles } from "../../support/home.ts";
import { DATABASES } from "../../support/postgres.ts";
import { runBellhop, spawnBellhop } from "../../support/process.ts";
import { makeWorld } from "../../support/world.ts";

async function archiveOf(where: Pick<Bellhop, "home" | "env">, withSecrets = false) {
  const settings = await loadSettings({ home: where.home, env: where.env, logLevel: "silent" });
  return backUp(settings, join(tempHome(), "backup.tgz"), withSecrets);
}

const refuse = (replaced: string[]) => Promise.reject(new Error(`asked about ${replaced.join(", ")}`));
const restore = (file: string, home: string, agree: (replaced: string[]) => Promise<void> = refuse) =>
  restoreBackup(file, { home: findHome(home), env: {}, agree });

describe.each(DATABASES)("on %s", (database) => {
  it("brings back facts, reminders and conversations from a backup taken while running", async () => {
    const bellhop = await startBellhop({ database });
    await bellhop.ask("/remember my boat is called Juniper");
    await bellhop.ask("/remind 2h cast off");
    await bellhop.ask("the mooring is number twelve");
    await bellhop.ask("/recall mooring");
    const { file } = await archiveOf(bellhop, true);
    await bellhop.ask("/remind 3h too late");
    await bellhop.ask("/remember my car is red");

    await expect(restore(file, bellhop.home, async () => {})).rejects.toThrow("Stop it first");
    await bellhop.stop();
    await expect(restore(file, bellhop.home)).rejects.toThrow(/asked about config.yml, memory/);
    expect(fs.readFileSync(join(bellhop.home, "memory/MEMORY.md"), "utf8")).toContain("red");
    const { kept } = await restore(file, bellhop.home, async () => {});
    expect(fs.readFileSync(join(kept!, "memory/MEMORY.md"), "utf8")).toContain("red");
    expect(fs.existsSync(join(kept!, "data/bellhop.db"))).toBe(true);

    await bellhop.start();
    expect(await bellhop.app.store.db.selectFrom("reminders").select("message").execute()).toEqual([
      { message: "cast off" },
    ]);
    expect((await bellhop.ask("/memory")).text).toMatch(/^(?![^]*red)[^]*Juniper/);
    expect((await bellhop.ask("/recall mooring")).text).toContain("twelve");
    await bellhop.ask("and now?");
    expect(JSON.stringify(bellhop.claude.requests.at(-1)!.body.messages)).toContain("number twelve");
  });
});

it("holds no secret unless asked to, wherever it was written", async () => {
  const files = {
    ".env": "TIDE_KEY=marker-in-env\n",
    "data/web-token": "marker-for-the-web\n",
    "workspace/skills/tides/.env": "X=marker-in-a-skill",
    "workspace/skills/tides/.env.local": "X=marker-in-a-variant",
    "workspace/files/owner/notes.txt": "é marker-in-env and marker-for-the-web",
  };
  const world = await makeWorld({ database: "sqlite", files });
  const { file, notes } = await archiveOf(world);
  const bytes = gunzipSync(fs.readFileSync(file)).toString("latin1");
  for (const secret of ["marker-", world.chat.token, world.claude.key]) expect(bytes).not.toContain(secret);
  expect(notes.join()).toMatch(/ANTHROPIC_API_KEY, TELEGRAM_BOT_TOKEN.*notes\.txt/);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);

  const home = tempHome({ ".env": `ANTHROPIC_API_KEY=${world.claude.key}\nTELEGRAM_BOT_TOKEN=${world.chat.token}` });
  await restore(file, home);
  expect((await loadSettings({ home, env: {} })).config).toEqual((await loadSettings(world)).config);
  const whole = tempHome();
  await restore((await archiveOf(world, true)).file, whole);
  for (const [name, text] of Object.entries(files)) expect(fs.readFileSync(join(whole, name), "utf8")).toBe(text);
});

it("holds no open invitation, though the console's chat has shown it", async () => {
  const { bellhop, awaited } = await startWeb({ database: "sqlite" });
  const [code] = /\b[A-Z2-9]{10}\b/.exec((await awaited("/api/turns", { text: "/invite" })).reply)!;
  expect(gunzipSync(fs.readFileSync((await archiveOf(bellhop)).file)).includes(code)).toBe(false);
});

it.runIf(process.platform === "linux")("keeps empty folders, and names that are not UTF-8", async () => {
  const home = tempHome({ "config.yml": "" });
  fs.mkdirSync(join(home, "workspace/.git/refs"), { recursive: true });
  fs.writeFileSync(Buffer.from(`${home}/workspace/café`, "latin1"), "");
  const { file, notes } = await archiveOf({ home, env: {} as any });
  expect(notes).toEqual([]);
  const copy = tempHome();
  await restore(file, copy);
  expect(fs.readdirSync(join(copy, "workspace/.git"))).toEqual(["refs"]);
  expect(fs.existsSync(Buffer.from(`${copy}/workspace/café`, "latin1"))).toBe(true);
});

it("leaves no copy behind when it is interrupted, and clears one that a kill has left", async () => {
  const home = tempHome({ "config.yml": "", "data/scratch-old/x": "", "workspace/big": randomBytes(40e6) });
  fs.utimesSync(join(home, "data/scratch-old"), 0, 0);
  const into = join(tempHome(), "new/");
  const running = spawnBellhop({ home }, ["backup", into]);
  await expect.poll(() => fs.existsSync(into) && fs.readdirSync(into).length, { interval: 5 }).toBe(1);
  await running.kill("SIGINT");
  expect([...fs.readdirSync(into), ...fs.readdirSync(join(home, "data"))].join()).not.toMatch(/partial|scratch/);
});

it("clears the unfinished archive of a backup that was killed", async () => {
  const home = tempHome({ "config.yml": "", "workspace/big": randomBytes(40e6) });
  const into = join(tempHome(), "new/");
  const running = spawnBellhop({ home }, ["backup", join(into, "killed.tgz")]);
  await expect.poll(() => fs.existsSync(into) && fs.readdirSync(into).length, { interval: 5 }).toBe(1);
  await running.kill("SIGKILL");
  fs.rmSync(join(home, "workspace/big"));
  await runBellhop({ home }, ["backup", join(into, "next.tgz")]);
  expect([...fs.readdirSync(into), ...fs.readdirSync(join(home, "data"))].join()).not.toMatch(/partial|scratch/);
});

it("takes short, commented-out and embedded secrets out of a config, and nothing else", () => {
  const source = [
    "database: postgres://me:pw@db/x # ours",
    "# token: 123456:an-old-token-of-ours",
    "model: {max_tokens: 9000, api_key: '${KEY}'}",
    "web: {token: abc}",
  ];
  expect(redactConfig(source.join("\n"), new Secrets()).text.split("\n")).toEqual([
    'database: "${DATABASE_URL}" # ours',
    "# token: [secret]",
    source[2],
    'web: {token: "${WEB_TOKEN}"}',
    "",
  ]);
});

it("keeps programs runnable and links as links, through the command", async () => {
  const odd = `workspace/files/owner/@ü ${"long ".repeat(40)}.txt`;
  const home = tempHome({
    "config.yml": "",
    "workspace/skills/a/run.sh": "true",
    [odd]: Buffer.alloc(5e6),
    "src/x": "",
  });
  fs.chmodSync(join(home, "workspace/skills/a/run.sh"), 0o755);
  fs.symlinkSync("run.sh", join(home, "workspace/skills/a/link"));
  const file = (await runBellhop({ home }, ["backup", tempHome()])).stdout.trim();
  expect((await runBellhop({ home }, ["backup", file])).stderr).toContain("exists already");
  expect(await runBellhop({ home }, ["restore", file])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--force"),
  });
  const copy = join(tempHome(), "new");
  expect((await runBellhop({ home: copy }, ["restore", file])).code).toBe(0);
  expect(fs.statSync(join(copy, "workspace/skills/a/run.sh")).mode & 0o100).toBe(0o100);
  expect(fs.readlinkSync(join(copy, "workspace/skills/a/link"))).toBe("run.sh");
  expect(fs.statSync(join(copy, odd)).size).toBe(5e6);
  expect(fs.readdirSync(copy).sort()).toEqual(["config.yml", "data", "workspace"]);
});

describe("an archive that is not as it was written", () => {
  const withLinks = (root: string, links: object, folders: string[] = [], packed: object[] = []) => {
    const manifest = JSON.parse(fs.readFileSync(join(root, "bellhop-backup.json"), "utf8"));
    writeFiles(root, { "bellhop-backup.json": JSON.stringify({ ...manifest, links, folders, packed }) });
    return [];
  };
  const changes: Record<string, (root: string) => string[]> = {
    "a changed file": (root) => (writeFiles(root, { "memory/MEMORY.md": "other" }), []),
    "a path that leads out": (root) => (writeFiles(root, { "../outside": "x" }), ["../outside"]),
    "a file that is no home's": (root) => (writeFiles(root, { "package.json": "x" }), ["package.json"]),
    "a link as an entry": (root) => (fs.symlinkSync("..", join(root, "memory/up")), ["memory/up"]),
    "a folder that leads out": (root) => withLinks(root, {}, ["memory/../../../../outside"]),
    "a packed file that leads out": (root) =>
      withLinks(root, {}, [], [{ path: btoa("memory/../../../../outside"), sameAs: btoa("memory/MEMORY.md") }]),
    "a link beneath a link": (root) => withLinks(root, { "memory/up": "../../../..", "memory/up/outside": "x" }),
  };

  it.each([...Object.keys(changes), "half of it", "plain text"])("is refused untouched: %s", async (change) => {
    const { file } = await archiveOf({
      home: tempHome({ "config.yml": "", "memory/MEMORY.md": "- a" }),
      env: {} as any,
    });
    const bytes = fs.readFileSync(file);
    if (changes[change]) {
      const cwd = join(tempHome({ "in/.keep": "" }), "in");
      await tar.extract({ file, cwd });
      const paths = ["bellhop-backup.json", "data/bellhop.db", "config.yml", "memory/MEMORY.md"];
      await tar.create({ file, cwd, preservePaths: true }, [...paths, ...changes[change](cwd)]);
    } else fs.writeFileSync(file, change === "half of it" ? bytes.subarray(0, bytes.length / 2) : "hello");

    const around = tempHome({ "home/memory/MEMORY.md": "- mine" });
    await expect(restore(file, join(around, "home"), async () => {})).rejects.toThrow("no whole Bellhop backup");
    expect(fs.readdirSync(around)).toEqual(["home"]);
    expect(fs.readFileSync(join(around, "home/memory/MEMORY.md"), "utf8")).toBe("- mine");
  });
});
