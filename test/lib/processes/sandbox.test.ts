import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { commandInvocation, declaredInvocation } from "../../../src/features/skills/run/invocations.ts";
import { Runner } from "../../../src/features/skills/run/runner.ts";
import { sandboxHost } from "../../../src/features/skills/sandbox-host.ts";
import { probeSandbox, remedyFor } from "../../../src/lib/processes/sandbox.ts";
import { inline, openHome, scripts, serve, skill } from "../../features/skills/support.ts";
import { tempHome } from "../../support/home.ts";

async function open(...args: Parameters<typeof openHome>) {
  const opened = await openHome(...args);
  const runner = new Runner(opened.settings);
  const context = { scope: "owner", mayReach: async () => false };
  const entry = opened.skillSet.find("s");
  const exec = (command: string) => runner.run(commandInvocation(command, "/bin/sh", entry), context);
  return {
    ...opened,
    exec,
    run: (tool: string, input?: unknown) => runner.run(declaredInvocation(entry!, tool, input), context),
  };
}

it("hides the home and other people's files, and says which setting opens a path", async () => {
  const hidden = [".env", "data/bellhop.db", "memory/MEMORY.md", "workspace/files/people/p/diary.txt"];
  const { exec, home } = await open({
    ...skill("s"),
    ...Object.fromEntries(hidden.map((name) => [name, "A=private"])),
  });
  const { text } = await exec(`cat ${hidden.map((name) => join(home, name)).join(" ")}`);
  expect(text).not.toContain("private");
  expect(text).toContain(`${home}/.env. The gateway's keys and people's data are not for programs.`);
  for (const name of ["SOUL.md", "workspace/skills/x"])
    expect((await exec(`echo x > ${join(home, name)}`)).failed).toBe(true);
  expect((await exec(`cd ${home}/workspace/skills; touch "$PWD/y"`)).text).toContain("skills.access.s.write");
  await exec("echo kept > note");
  expect(readFileSync(join(home, "workspace/files/owner/note"), "utf8")).toBe("kept\n");
});

it("keeps a required program and an opened path readable, wherever they are", async () => {
  const far = tempHome({ "app/bin/real": '#!/bin/sh\ncat "$1"', "links/.keep": "", "notes/a.txt": "opened" });
  chmodSync(join(far, "app/bin/real"), 0o755);
  symlinkSync(join(far, "app/bin/real"), join(far, "links/fernctl"));
  const config = { skills: { access: { s: { read: [join(far, "notes")] } } } };
  const { exec } = await open(skill("s", { requires: { bins: "fernctl" } }), config, {
    PATH: `${far}/links:${process.env.PATH}`,
  });
  expect((await exec(`fernctl ${far}/notes/a.txt`)).text).toBe("opened");
});

it.each([
  "curl -s URL",
  `python3 -c "import urllib.request as u; print(u.urlopen('URL').read().decode())"`,
  `node -e "fetch('URL').then((r) => r.text()).then(console.log)"`,
])("reaches only an allowed loopback server with %s", async (command) => {
  const [allowed, other] = [
    await serve((_, response) => response.end("pong")),
    await serve((_, response) => response.end()),
  ];
  const { exec } = await open({}, { tools: { allow_hosts: [allowed.host] } });
  expect(await exec(command.replace("URL", allowed.url))).toMatchObject({ text: "pong", usedNetwork: true });
  expect((await exec(command.replace("URL", other.url))).text).toContain(`add ${other.host} to tools.allow_hosts`);
  await exec(`curl -s --noproxy '*' ${other.url}`);
  expect(other.seen).toEqual([]);
});

it("runs a Python file with JSON on stdin, and reports a failure's code and stderr", async () => {
  const fields = scripts({ name: "echo", file: "echo.py" }, inline("bad", "echo oops >&2; exit 3"));
  const python = "import json, os, sys\nprint(json.load(sys.stdin)['q'], os.path.basename(os.getcwd()))";
  const { run } = await open({ ...skill("s", fields), "workspace/skills/s/scripts/echo.py": python });
  expect((await run("echo", { q: "héllo" })).text).toBe("héllo scripts");
  expect(await run("bad")).toMatchObject({ failed: true, text: "Failed with exit code 3.\nstderr:\noops" });
});

it("checks a handler's parameters, then calls it with their defaults", async () => {
  const parameters = [
    { name: "city", type: "string", required: true },
    { name: "units", type: "enum", values: ["metric", "imperial"], default: "metric" },
  ];
  const handler = `import type { SkillHandler } from "@yokebot/engine";
export const handler: SkillHandler = async (params) => { console.log("noise"); return params; };`;
  const { run } = await open({ ...skill("s", { parameters }), "workspace/skills/s/index.ts": handler });
  expect(() => run("s", { units: "odd" })).toThrow("city is required; units must be one of metric, imperial");
  expect((await run("s", { city: "Oslo" })).text).toBe('{"city":"Oslo","units":"metric"}');
});

it.each([true, false])("ends a script with its children at the time limit (sandbox: %s)", async (sandbox) => {
  const slow = scripts(inline("slow", 'sleep 100 & touch "$BELLHOP_FILES/begun"; wait', { timeout: 2 }));
  const { run, clock, home } = await open(skill("s", slow), { skills: { sandbox } });
  const result = run("slow");
  await expect.poll(() => existsSync(join(home, "workspace/files/owner/begun"))).toBe(true);
  await clock.advance(2000);
  expect((await result).text).toContain("timed out after 2 s");
});

it("stops endless output", async () => {
  expect((await (await open({})).exec("yes")).text.slice(0, 20)).toBe("It printed over 5 MB");
});

it("says so when the host has no sandbox", async () => {
  const { settings } = await openHome({}, {}, { PATH: tempHome() });
  expect(await probeSandbox(sandboxHost(settings))).toMatchObject({
    kind: "none",
    reason: expect.stringContaining("bubblewrap"),
  });
});

it.each([
  [false, false, /^Allow user namespaces: sudo sysctl/],
  [false, true, /^AppArmor.*profile bwrap \/opt\/bwrap flags=\(unconfined\) \{ userns, \}.*apparmor_parser -r \S+$/],
  [true, false, /^In Docker.*compose\.yml\.$/],
  [true, true, /^In Docker.*apparmor=unconfined.*On the host, run: echo .*apparmor_parser -r \S+$/],
])("gives the whole remedy (in a container: %s, under AppArmor's rule: %s)", (container, appArmor, remedy) => {
  expect(remedyFor("/opt/bwrap", { container, appArmor })).toMatch(remedy);
});
