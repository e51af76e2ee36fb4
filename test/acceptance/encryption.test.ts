import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { request } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Database from "better-sqlite3";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { startImap } from "../fakes/imap.ts";
import { type Built, MEMBER, OWNER, startBuilt } from "../support/built.ts";
import { tempHome } from "../support/home.ts";
import { PASSWORD, startSmtp } from "../support/mail-servers.ts";

const KEY_FILE = "data/secrets.key";
const member = { from: MEMBER };

/** As whoever gets hold of the database would. */
async function query(bot: Built, statement: string): Promise<any[]> {
  const { database } = parse(bot.read("config.yml"));
  if (database) {
    const client = new pg.Client(database);
    await client.connect();
    return (await client.query(statement).finally(() => client.end())).rows;
  }
  const file = new Database(join(bot.home, "data/bellhop.db"));
  const prepared = file.prepare(statement);
  const rows = prepared.reader ? prepared.all() : (prepared.run(), []);
  file.close();
  return rows;
}

const filesWithPassword = ({ home }: Built) =>
  readdirSync(join(home, "data"), { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile() && readFileSync(join(each.parentPath, each.name)).includes(PASSWORD))
    .map(({ name }) => name);

it("keeps a mail password encrypted, converts a plain one, and loses nothing with the key file", async () => {
  const imap = await startImap(PASSWORD);
  const smtp = await startSmtp({ allowInsecureAuth: true, disabledCommands: ["STARTTLS"] });
  onTestFinished(() => [imap, smtp].forEach((server) => server.close()));
  const bot = await startBuilt({ config: { tools: { allow_hosts: [imap.host, smtp.host] } } });
  const search = async () => (await bot.use("mail", { action: "search" }, member)).text;
  const keyPath = join(bot.home, KEY_FILE);
  await bot.ask("hi");
  expect(existsSync(keyPath)).toBe(false);

  await bot.fillIn(await bot.ask("/connect", member), "Mail", ["ben@home.example", PASSWORD], member);
  expect(JSON.stringify(await query(bot, "select * from connection_drafts"))).not.toContain(PASSWORD);
  await bot.ask(imap.host, member);
  expect((await bot.tap(await bot.ask(smtp.host, member), "Skip", member)).text).toContain("is connected");
  expect(JSON.stringify(await query(bot, "select * from connections"))).not.toContain(PASSWORD);
  expect(filesWithPassword(bot)).toEqual([]);
  expect(statSync(keyPath).mode & 0o777).toBe(0o600);

  await bot.stop();
  rmSync(keyPath);
  await query(bot, `update connections set secrets = '${JSON.stringify({ password: PASSWORD })}'`);
  const isSqlite = existsSync(join(bot.home, "data/bellhop.db"));
  if (isSqlite) copyFileSync(join(bot.home, "data/bellhop.db"), join(bot.home, "data/before-migration-17.db"));
  else await query(bot, "create schema before_migration_17");
  for (const table of isSqlite ? [] : ["connections", "connection_drafts"])
    await query(bot, `create table before_migration_17.${table} as table ${table}`);
  await bot.start();
  expect(await search()).toContain("1 found");
  for (const table of ["connections", ...(isSqlite ? [] : ["before_migration_17.connections"])])
    expect(JSON.stringify(await query(bot, `select * from ${table}`))).not.toContain(PASSWORD);
  expect(filesWithPassword(bot)).toEqual([]);

  const { file } = await bot.json("backup", tempHome(), "--secrets");
  const rows = await query(bot, "select * from connections");
  await bot.stop();
  rmSync(keyPath);
  await bot.start();
  await bot.sees(/data\/secrets.key is missing.*Nothing was deleted/, bot.chat.chatOf(OWNER));
  await search();
  await bot.sees(/cannot decrypt what was saved for ben@home.example/, bot.chat.chatOf(MEMBER));
  expect((await bot.run(["doctor", "--offline"])).stdout).toContain(`${keyPath} is missing`);
  expect(await query(bot, "select * from connections")).toEqual(rows);

  await bot.stop();
  await bot.cli("restore", file, "--force");
  await bot.start();
  expect(await search()).toContain("1 found");
  expect(statSync(keyPath).mode & 0o777).toBe(0o600);
});

function makeCertificate(name: string) {
  const cwd = tempHome();
  const order = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=${name}`;
  execFileSync("openssl", [...order.split(" "), "-addext", `subjectAltName=DNS:${name}`], { cwd, stdio: "pipe" });
  const read = (file: string) => readFileSync(join(cwd, file), "utf8");
  return { "cert.pem": read("cert.pem"), "key.pem": read("key.pem") };
}

it("serves the console, the API and hooks over TLS, and takes up a renewed certificate", async () => {
  const [first, renewed] = [makeCertificate("nas.test"), makeCertificate("nas.test")];
  const tls = { cert_file: "cert.pem", key_file: "key.pem" };
  const hooks = { ci: { secret: "hook-marker-0001", text: "Built" } };
  const bot = await startBuilt({ files: first, config: { web: { enabled: true, port: 0, tls }, hooks } });
  bot.given.push("Built");
  const link = new URL(await bot.cli("web"));
  expect([link.protocol, link.hostname]).toEqual(["https:", "nas.test"]);
  const token = link.hash.replace("#token=", "");
  const ask = (ca: string, path: string, bearer = token, body?: string) =>
    new Promise<string>((resolve, reject) => {
      const headers = { host: link.host, authorization: `Bearer ${bearer}` };
      const to = { host: "127.0.0.1", port: link.port, servername: "nas.test", agent: false as const };
      request({ ...to, ca, path, headers, method: body ? "POST" : "GET" }, (response) => resolve(text(response)))
        .on("error", reject)
        .end(body);
    });
  expect(await ask(first["cert.pem"], "/")).toContain("console.js");
  expect(JSON.parse(await ask(first["cert.pem"], "/api/hooks")).hooks[0].url).toBe(`${link.origin}/hooks/ci`);
  await ask(first["cert.pem"], "/hooks/ci", hooks.ci.secret, "{}");
  await bot.sees(/Built/);
  await expect(fetch(`http://127.0.0.1:${link.port}/healthz`)).rejects.toThrow("fetch failed");
  await expect.poll(bot.log).toContain("must start with https://");

  bot.write({ "cert.pem": renewed["cert.pem"] });
  expect(await ask(first["cert.pem"], "/healthz")).toContain('"ok":true');
  expect((await bot.run(["doctor", "--offline"])).stdout).toContain("key.pem is not the key of the first certificate");
  bot.write(renewed);
  expect(await ask(renewed["cert.pem"], "/healthz")).toContain('"ok":true');

  // One that never shakes hands must not hold up the stop.
  const idle = connect(Number(link.port), "127.0.0.1").on("error", () => {});
  await ask(renewed["cert.pem"], "/healthz");
  await bot.stop();
  idle.destroy();
  rmSync(join(bot.home, "key.pem"));
  await bot.start();
  expect((await bot.run(["web"])).stderr).toContain("key.pem does not exist. Correct web.tls.key_file");
  await bot.ask("hi");
});
