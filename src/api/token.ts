import { join } from "node:path";
import type { Settings } from "../core/settings.ts";
import { Refusal } from "../lib/errors.ts";
import { createSecretFile } from "../lib/secret-file.ts";
import { readTextFile } from "../lib/text-file.ts";

/** `web.token`, or else the one in `data/web-token`, which is made on first use. It is masked from then on. */
export function webToken({ config, home, secrets }: Pick<Settings, "config" | "home" | "secrets">): string {
  const path = join(home.data, "web-token");
  const token = config.web.token || (readTextFile(path) ?? generate(path))?.trim();
  if (!token) throw new Refusal(`${path} is empty. Delete it, and a new token is made.`);
  secrets.add(token);
  return token;
}

function generate(path: string): string | undefined {
  createSecretFile(path);
  return readTextFile(path);
}
