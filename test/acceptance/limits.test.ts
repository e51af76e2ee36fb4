import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { MEMBER, startBuilt } from "../support/built.ts";

const MB = 1024 * 1024;
const skill = { "workspace/skills/big/SKILL.md": "---\ndescription: Needs room\n---\nGo." };

describe.runIf(process.platform === "linux")("a command", () => {
  it("gets 1 GB for each process, unless its skill is given more", async () => {
    const bot = await startBuilt({
      files: skill,
      config: { skills: { access: { big: { limits: { memory_mb: 2000 } } } } },
    });
    const command = `python3 -c 'print(len(bytes(1200 * 2**20)))'`;
    expect((await bot.use("exec", { command })).text).toContain(
      "A process may have 1024 MB. The owner can raise skills.limits.memory_mb",
    );
    expect((await bot.use("exec", { command, skill: "big" })).text).toContain(String(1200 * MB));
  });

  it("cannot start 500 children", async () => {
    const bot = await startBuilt();
    const spawning = "import subprocess as s, time\nfor _ in range(500): s.Popen(['sleep', '20'])\ntime.sleep(20)";
    const { text } = await bot.use("exec", { command: `python3 -c "${spawning}"` });
    expect(text).toContain("It may have 256 processes");
  });

  it.each(["/tmp", "$TMPDIR", "/dev/shm", "/dev"])("cannot write 300 MB to %s", async (folder) => {
    const bot = await startBuilt();
    const { text, failed } = await bot.use("exec", { command: `head -c 300M /dev/zero > ${folder}/big` });
    expect([failed, text]).toEqual([true, expect.stringMatching(/No space left|Read-only/)]);
  });

  it.each([
    ["for n in $(seq 60); do sleep 20 & done; wait", "It may have 20 processes"],
    ["head -c 30M /dev/zero > $TMPDIR/big; sleep 20", "holds 5 MB"],
  ])("is stopped without a sandbox too: %s", async (command, limit) => {
    const bot = await startBuilt({ config: { skills: { sandbox: false, limits: { temp_mb: 5, processes: 20 } } } });
    await bot.tap((await bot.use("exec", { command })).reply, "Allow");
    await expect.poll(() => JSON.stringify(bot.claude.requests.at(-1))).toContain(limit);
  });

  it("leaves nothing that erasing its person cannot delete", async () => {
    const bot = await startBuilt();
    const nest = "mkdir shut; touch shut/a; chmod 0 shut; for n in $(seq 60); do mkdir $long; cd $long; done";
    const command = `long=$(printf 'x%.0s' {1..100}); (${nest}); cd $HOME; ${nest}`;
    expect((await bot.use("exec", { command }, { from: MEMBER })).failed).toBe(false);
    await bot.tap(await bot.ask(`/people erase telegram-${MEMBER}`), "Erase");
    await bot.sees(/Erased all/);
    expect(readdirSync(join(bot.home, "workspace/files/people"))).not.toContain(`telegram-${MEMBER}`);
  });

  it("cannot take a person's files past their limit, in one file or many, and can still delete", async () => {
    const bot = await startBuilt({ config: { skills: { limits: { files_mb: 30 } } } });
    const folder = join(bot.home, "workspace/files/people", `telegram-${MEMBER}`);
    const used = () => readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    const exec = (command: string) => bot.use("exec", { command }, { from: MEMBER });
    await exec("head -c 2M /dev/zero > mine");
    await exec("cp mine copy; fallocate -l 25M copy; mv copy mine; fallocate -l 20M part; sleep 20");
    expect(readdirSync(folder)).toEqual(["mine"]);
    await exec("truncate -s 2M mine");
    expect((await exec("for n in $(seq 100); do fallocate -l 20M part$n; done; sleep 20")).text).toContain(
      "files may take 30 MB",
    );
    expect(used()).toBeLessThanOrEqual(30 * MB);
    const small = "for n in $(seq 400); do fallocate -l 500K part-$n; done; sleep 20";
    expect((await exec(small)).text).toContain("files were deleted");
    expect(used()).toBeLessThanOrEqual(30 * MB);
    expect((await exec("head -c 100M /dev/zero > big; ls")).text).toContain("files may take 30 MB");
    expect(used()).toBeLessThanOrEqual(30 * MB);
    expect(
      (await bot.use("write_file", { path: "a.txt", content: "x".repeat(9000) }, { from: MEMBER })).text,
    ).toContain("used up");
    expect((await exec("rm -f big part*; ls")).text).toBe("mine");
    expect((await bot.use("exec", { command: "head -c 20M /dev/zero > big" })).failed).toBe(false);
  });
});
