import { type Home, pathIn } from "../../core/home.ts";
import type { Settings } from "../../core/settings.ts";
import { isWithin, realPathOf } from "../../lib/processes/paths.ts";
import type { SandboxHost } from "../../lib/processes/sandbox.ts";

function secretsOf(home: Home): string[] {
  return [home.envFile, home.configFile, home.data, home.memory, home.files, home.calendars];
}

/** Whether this path lies in, or holds, the gateway's keys or anyone's data, also by way of a link. */
export function exposesPrivateData(home: Home, path: string): boolean {
  const spellings = (each: string) => [each, realPathOf(each) ?? each];
  return [...secretsOf(home), home.state]
    .flatMap(spellings)
    .some((secret) => spellings(path).some((each) => isWithin(secret, each) || isWithin(each, secret)));
}

export function sandboxHost({ home, config, env, clock }: Settings): SandboxHost {
  const hidden = {
    root: home.root,
    // It may lie in /etc, which programs can read.
    secrets: [...secretsOf(home), ...(config.web.tls ? [pathIn(home, config.web.tls.key_file)] : [])],
  };
  return { disabled: config.skills.sandbox ? undefined : "skills.sandbox is false in config.yml.", hidden, env, clock };
}
