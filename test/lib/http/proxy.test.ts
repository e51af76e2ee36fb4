import net, { connect } from "node:net";
import { beforeEach, expect, it, vi } from "vitest";
import { AddressGuard } from "../../../src/lib/http/address-guard.ts";
import * as proxy from "../../../src/lib/http/proxy.ts";
import { stubBuiltin } from "../../support/stub-builtin.ts";

// No connection is made here: both ways out are stubs.
const openTunnel = vi.fn();
beforeEach(() => {
  vi.spyOn(proxy, "openTunnel").mockImplementation(openTunnel.mockClear());
  stubBuiltin(net, "connect", () => expect.unreachable());
  expect(vi.isMockFunction(connect)).toBe(true);
});

const PROXY = "socks5://127.0.0.1:1";
const ADDRESSES: Record<string, string> = { "public.test": "93.184.216.34", "intranet.test": "127.0.0.1" };
const guard = new AddressGuard(["named.test"], async (name) => {
  if (!ADDRESSES[name]) throw new Error(`There is no host ${name}`);
  return [{ address: ADDRESSES[name], family: 4 }];
}).through(PROXY);

it("gives the proxy the address that was checked, and a name only if the owner has allowed it", async () => {
  await guard.connect(new URL("https://public.test"));
  await guard.connect(new URL("http://named.test"));
  expect(openTunnel.mock.calls).toEqual([
    [PROXY, { host: ADDRESSES["public.test"], port: 443 }],
    [PROXY, { host: "named.test", port: 80 }],
  ]);
});

it("does not ask the proxy for a name that is private or cannot be checked", async () => {
  await expect(guard.connect(new URL("http://intranet.test"))).rejects.toThrow("private or local");
  await expect(guard.connect(new URL("http://unknown.test"))).rejects.toThrow("tools.allow_hosts");
  expect(openTunnel).not.toHaveBeenCalled();
});
