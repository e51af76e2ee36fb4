import dns from "node:dns/promises";
import { stubBuiltin } from "../support/stub-builtin.ts";

/** For the rest of the test, one name leads to this machine, and no other exists. */
export function stubResolver(): void {
  stubBuiltin(dns, "lookup", async (name: string) => {
    if (name !== "intranet.test") throw new Error(`There is no host ${name}`);
    return [{ address: "127.0.0.1", family: 4 }];
  });
}
