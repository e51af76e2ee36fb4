import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findHome } from "../../core/home.ts";
import { Refusal } from "../../lib/errors.ts";
import type { CommonOptions } from "../context.ts";
import { runnable } from "../output.ts";

export function create(name: string, options: CommonOptions): void {
  if (!/^[a-z\d][a-z\d-]{0,62}$/.test(name)) {
    throw new Refusal("A skill's name has up to 63 lower-case letters, digits and hyphens, such as tide-tables.");
  }
  const folder = join(findHome(options.home).skills, name);
  if (existsSync(folder)) throw new Refusal(`${folder} exists already. Edit it, or choose another name.`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), template(name));
  console.log(join(folder, "SKILL.md"));
  console.error(runnable(options, `Edit that file, then run: bellhop skills check ${name}`));
}

function template(name: string): string {
  return `---
name: "${name}"
description: Say what this skill does and when to use it. The model picks skills by this line.
triggers:
  - type: keyword
    keywords: ["${name.replaceAll("-", " ")}"]
# requires:
#   env: [EXAMPLE_API_KEY]
#   bins: [curl]
---

# ${name}

Write the steps that the model should follow, and only what it does not know already.
`;
}
