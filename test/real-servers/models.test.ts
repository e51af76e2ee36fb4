import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { pictureOf } from "../fakes/images.ts";
import { startBuilt } from "../support/built.ts";
import { tempHome } from "../support/home.ts";
import { ANSWER, OLLAMA_TEMPLATE, tinyModel } from "./tiny-model.ts";

const WINDOW = 8192;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

async function serve(program: string, args: string[], env: object, readyAt: string) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  onTestFinished(async () => {
    if (child.exitCode === null && child.kill()) await once(child, "exit");
  });
  await expect
    .poll(
      () =>
        fetch(readyAt).then(
          ({ status }) => status,
          () => log,
        ),
      { timeout: 60_000 },
    )
    .toBe(200);
  return () => log;
}

async function llamaServer() {
  const [port, folder] = [await freePort(), tempHome({ "tiny.gguf": tinyModel() })];
  const url = `http://127.0.0.1:${port}`;
  const args = `--host 127.0.0.1 --port ${port} --offline --no-ui -c ${WINDOW} -np 1 -t 1`.split(" ");
  return { url, log: await serve("llama-server", ["-m", join(folder, "tiny.gguf"), ...args], {}, `${url}/health`) };
}

async function ollama() {
  const Modelfile = `FROM ./tiny.gguf\nTEMPLATE """${OLLAMA_TEMPLATE}"""\nPARAMETER num_thread 1\n`;
  const [port, folder] = [await freePort(), tempHome({ "tiny.gguf": tinyModel(), Modelfile })];
  const url = `http://127.0.0.1:${port}`;
  // Whatever it would ask of the internet goes to a closed port on loopback.
  const offline = { OLLAMA_NO_CLOUD: "1", HTTPS_PROXY: `http://127.0.0.1:${await freePort()}` };
  const env = { ...offline, HOME: folder, OLLAMA_HOST: url, OLLAMA_CONTEXT_LENGTH: String(WINDOW) };
  const log = await serve("ollama", ["serve"], env, `${url}/api/version`);
  execFileSync("ollama", ["create", "tiny"], { cwd: folder, env: { ...process.env, ...env }, stdio: "ignore" });
  return { url, log };
}

describe.each([
  ["llama-server", "openai", llamaServer],
  ["llama-server", "anthropic", llamaServer],
  ["Ollama", "openai", ollama],
] as const)("%s as %s", { timeout: 180_000 }, (_, provider, start) => {
  it("holds a conversation with a tool call, and goes on through a picture and an overflow", async () => {
    const { url, log } = await start();
    const model = { provider, name: "tiny", api_key: "none", base_url: provider === "openai" ? `${url}/v1` : url };
    const bot = await startBuilt({ config: { model } });
    expect((await bot.ask("hello")).text).toBe(ANSWER);
    expect((await bot.ask("/usage")).text).toContain("$0.00 for 2 calls");

    const file = { kind: "image", name: "dot.png", mediaType: "image/png", data: await pictureOf(8, 8) } as const;
    expect((await bot.ask("what is this?", { file })).text).toBe(`This model cannot see pictures.\n\n${ANSWER}`);

    // Each letter is a token, so these fill the window twice over.
    for (let turn = 0; turn < 10; turn++) expect((await bot.ask(`${turn} ${"x".repeat(1500)}`)).text).toBe(ANSWER);
    expect(log()).not.toContain("truncating input");
    expect(await bot.cli("doctor")).toContain("works for tiny");
    bot.configure({ model: { base_url: `${url}/api` } });
    expect((await bot.run(["doctor"])).stdout).toContain(`Set it to ${model.base_url}.`);
  });
});
