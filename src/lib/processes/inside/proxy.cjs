// Preloaded into each Node program that a skill starts, because Node's own `fetch`, `http` and `https` ignore the proxy
// variables.
const { existsSync, readFileSync } = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const net = require("node:net");
const { Duplex } = require("node:stream");

const address = process.env.HTTP_PROXY;
const direct = globalThis.fetch;

let hasDispatcher = false;

/** On first use, since loading undici takes longer than most scripts. */
function setDispatcher() {
  if (hasDispatcher) return;
  hasDispatcher = true;
  const { ProxyAgent, setGlobalDispatcher } = require("undici");
  setGlobalDispatcher(new ProxyAgent({ uri: address, proxyTunnel: false }));
}

if (direct && address) globalThis.fetch = (...args) => (setDispatcher(), direct(...args));

const webSocket = Object.getOwnPropertyDescriptor(globalThis, "WebSocket");
if (webSocket && address) {
  const restored = () => Object.defineProperty(globalThis, "WebSocket", webSocket);
  Object.defineProperty(globalThis, "WebSocket", {
    get: () => (setDispatcher(), restored().WebSocket),
    set(value) {
      restored().WebSocket = value;
    },
  });
}

/** The proxy itself, or a server that a program has started beside this one. */
function isOwnServer({ host, port }) {
  if (!/^(localhost|127\.0\.0\.1|::1)$/.test(host)) return false;
  const listening = new RegExp(`:${Number(port).toString(16).padStart(4, "0")} 0+:0000 0A`, "i");
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter((file) => existsSync(file));
  return String(port) === new URL(address).port || tables.some((file) => listening.test(readFileSync(file, "latin1")));
}

/** A socket to the host that can be written to at once, as some agents expect. It swallows the proxy's own answer. */
function tunnelTo({ host, port }) {
  const target = `${net.isIPv6(host) ? `[${host}]` : host}:${port}`;
  const socket = net.connect(Number(new URL(address).port), "127.0.0.1");
  socket.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n\r\n`);
  let head = "";
  socket.push = (chunk) => {
    head += chunk?.toString("latin1") ?? "\r\n\r\n";
    const end = head.indexOf("\r\n\r\n");
    if (end < 0) return true;
    delete socket.push;
    const rest = head.slice(end + 4);
    if (head.startsWith("HTTP/1.1 200")) return socket.push(Buffer.from(rest, "latin1"));
    socket.destroy(Object.assign(new Error(`No connection to ${target}: ${rest.trim()}`), { code: "ECONNREFUSED" }));
    return false;
  };
  return socket;
}

// WebSocket clients such as ws and Playwright open the connection themselves, and so would not use the agent below.
for (const client of address ? [http, https] : []) {
  const { request } = client;
  const isUpgrade = (options) => Object.keys(options?.headers ?? {}).some((name) => /^upgrade$/i.test(name));
  client.request = (...args) =>
    request(...args.map((each) => (isUpgrade(each) ? { ...each, agent: false, createConnection: undefined } : each)));
}

for (const { Agent } of address ? [http, https] : []) {
  const createConnection = Reflect.get(Agent.prototype, "createConnection");
  Agent.prototype.createConnection = function (...args) {
    const [options] = args;
    if (!options?.host || options.socketPath || options.socket || isOwnServer(options))
      return createConnection.apply(this, args);
    const socket = tunnelTo(options);
    if (Agent === http.Agent) return socket;
    // Given the socket itself, TLS would read from it directly, and see the proxy's answer.
    const secure = createConnection.call(this, { ...options, socket: Duplex.from({ readable: socket, writable: socket }) });
    secure.ref = () => (socket.ref(), secure);
    secure.unref = () => (socket.unref(), secure);
    return secure.on("close", () => socket.destroy());
  };
}
