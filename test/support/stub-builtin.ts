import { syncBuiltinESMExports } from "node:module";
import { onTestFinished, vi } from "vitest";

/** Replaces a function of one of Node's modules until the test ends, also where it was imported by name. */
export function stubBuiltin(module: any, name: string, stub: (...args: any[]) => unknown): void {
  const spy = vi.spyOn(module, name).mockImplementation(stub);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}
