// Runs inside bubblewrap, whose network has nothing but its own loopback. It offers the gateway's proxy there,
// then runs the command. Usage: bridge.cjs PORT SOCKET_FILE "HOST:PORT …" PROGRAM [ARGUMENT…]
const { spawn } = require("node:child_process");
const { connect, createServer } = require("node:net");
const { constants } = require("node:os");

const [port, socketFile, targets, program, ...args] = process.argv.slice(2);
const forwarded = new Map((targets.match(/\S+/g) ?? []).map((target) => [target.split(":")[1], target]));
const FOR_LOOPBACK = /^(CONNECT |[A-Z]+ http:\/\/)(localhost|127\.0\.0\.1):([1-5]?\d{1,4}|6[0-4]\d{3})[/? ]/;

function join(client, server) {
  client.on("error", () => server.destroy());
  server.on("error", () => client.destroy());
  client.pipe(server).pipe(client);
}

/** A program may ask the proxy for a server that it has started itself. All else is the gateway's to decide. */
function route(client, first) {
  client.pause();
  function toGateway() {
    const gateway = connect(socketFile);
    gateway.write(first);
    join(client, gateway);
  }
  const [, verb, , wanted] = FOR_LOOPBACK.exec(first.toString("latin1", 0, 60)) ?? [];
  if (!wanted || wanted === port || forwarded.has(wanted)) return toGateway();
  const own = connect(Number(wanted), "127.0.0.1").once("error", toGateway);
  own.once("connect", () => {
    own.off("error", toGateway);
    if (verb === "CONNECT ") client.write("HTTP/1.1 200 OK\r\n\r\n");
    else own.write(asDirectRequest(first.toString("latin1")), "latin1");
    join(client, own);
  });
}

/** It ends its connection, on which the client might else ask for another host. */
function asDirectRequest(request) {
  const end = request.includes("\r\n\r\n") ? request.indexOf("\r\n\r\n") : request.lastIndexOf("\r\n");
  const head = request
    .slice(0, end)
    .replace(/ http:\/\/[^/? ]+\/?/, " /")
    .replace(/\r\n(proxy-)?connection:.*/gi, "");
  return `${head}\r\nConnection: close${request.slice(end)}`;
}

/** Many clients use no proxy for localhost. The tunnel is asked of the gateway, so its rules still decide. */
function tunnel(client, target) {
  require("node:http")
    .request({ socketPath: socketFile, method: "CONNECT", path: target })
    .on("error", () => client.destroy())
    .on("connect", ({ statusCode }, gateway, head) => {
      if (statusCode !== 200 || client.destroyed) return [client, gateway].forEach((socket) => socket.destroy());
      client.write(head);
      join(client, gateway);
    })
    .end();
}

function listen(at, accept) {
  const server = createServer((client) => accept(client.on("error", () => {})));
  return new Promise((resolve, reject) => server.on("error", reject).listen(Number(at), "127.0.0.1", resolve));
}

function run() {
  // Node opens these two at the first connection, and so makes them non-blocking for the command too. If they are
  // open already, the spawn makes them blocking for good.
  const child = spawn(program, args, { stdio: ["inherit", process.stdout, process.stderr] });
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
  child.on("error", (error) => {
    console.error(`${program}: ${error.code === "ENOENT" ? "No such file or directory" : error.message}`);
    process.exit(127);
  });
}

void Promise.all([
  listen(port, (client) => client.once("data", (first) => route(client, first))),
  // A port that it may not take is still reached through the proxy.
  ...Array.from(forwarded, ([at, target]) => listen(at, (client) => tunnel(client, target)).catch(() => {})),
]).then(run);
