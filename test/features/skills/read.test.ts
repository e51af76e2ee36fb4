import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, it } from "vitest";
import { readSkill } from "../../../src/features/skills/read/read-skill.ts";
import { requiredWordsOf } from "../../../src/features/skills/read/required-words.ts";

const read = (text: string) => readSkill("folder", "SKILL.md", text);
const front = (yaml: string) => read(`---\n${yaml}\n---\n\n# Title\n\nFirst words.\n`);

it("reads the whole SpoonOS schema", async () => {
  const skill = await front(`name: tides # a comment
description: Tide tables
version: 1.10
author: Harbour Office
tags: [sea, boats]
triggers:
  - { type: keyword, keywords: [tide], priority: 80 }
  - { type: pattern, patterns: ["(?i)high.*water"], priority: 70 }
  - { type: intent, intent_category: sailing }
parameters:
  - { name: port, type: float, required: true, default: null }
prerequisites:
  env_vars: [TIDE_KEY, "MOON_KEY (optional, for phases)"]
scripts:
  working_directory: ./scripts
  definitions:
    - { name: table, file: table.py, working_directory: ./custom, timeout: 9999 }
    - { name: hello, type: shell, inline: echo hi, run_on_activation: true }`);
  expect(skill).toMatchObject({
    name: "tides",
    version: "1.10",
    tags: ["sea", "boats"],
    triggers: [{ priority: 80 }, { kind: "pattern" }, { intents: ["sailing"], priority: 0 }],
    parameters: [{ name: "port", type: "number", required: true }],
    requires: { env: ["TIDE_KEY"] },
    optionalEnv: ["MOON_KEY"],
    scripts: [
      { interpreter: "python3", directory: "./custom", timeoutSeconds: 600 },
      { interpreter: "sh", onActivation: true, timeoutSeconds: 30 },
    ],
    problems: [],
  });
});

it("reads the heading format, and leaves a plain title alone", async () => {
  const text = "# Rose Care\n\nPrune and\nfeed roses.\n\nversion: 1.2.0\nauthor: garden-club\n\n## Tools\n";
  const expected = { name: "Rose Care", description: "Prune and feed roses.", version: "1.2.0", author: "garden-club" };
  expect(await read(text)).toMatchObject({ ...expected, bodyOffset: 0 });
  expect(await read("# Rose Care\n\n```\ncode\n```\nPrune.")).toMatchObject({ name: "folder", description: "Prune." });
});

it.each([
  "requires: { bins: fernctl }",
  "bins: [fernctl]",
  "prerequisites: { commands: [fernctl] }",
  'metadata: {"clawdbot":{"requires":{"bins":["fernctl"]}}',
  `metadata: '{"nanobot":{"requires":{"bins":["fernctl"]}}}'`,
  "metadata:\n  {\n    // why\n    openclaw: { requires: { bins: ['fernctl',], }, },\n  }",
  "requires:\n\tbins: [fernctl]",
  "Requires:\n  - bins: [fernctl>=2]",
  "requires:\n  npm: [@scope/pkg]\n  bins: { required: [fernctl], optional: [jq] }",
  "metadata:\n  author: [me] <me@example.org>\n  moltbot:\n    requires: { bins: [fernctl, jq (optional, for logs)] }",
  'metadata: {\n"openclaw": {\n"requires": {"bins": ["fernctl"]}\n}\n}',
  'metadata: {"clawdis":{"requires":{"bins":["fernctl"]}}}}',
  `metadata:\n  openclaw: '{"requires":{"bins":["fernctl"]}}'`,
  "tags:\n\n# Some tags\n- a\nbins: fernctl",
  "  name: x\n  description: a: b\n  bins: fernctl",
])("finds the program in %j", async (yaml) => {
  expect(await front(yaml)).toMatchObject({ invalid: false, requires: { bins: ["fernctl"] } });
});

it.each([
  ["description: Pantry helper. Good for: lists", "Pantry helper. Good for: lists"],
  ["description: The #1 helper", "The #1 helper"],
  ["description: #1 helper", "#1 helper"],
  ["description:\n  The helper\n  that is #1", "The helper that is #1"],
  ["description: Helps    # what it does", "Helps"],
  ["description: !urgent helper", "!urgent helper"],
  ["summary: Short", "Short"],
  ["name: x", "First words."],
  ["description: Kept\n<<<<<<< ours\nversion: 1\n=======\n>>>>>>> theirs", "Kept"],
])("takes the description from %j", async (yaml, description) => {
  expect(await front(yaml)).toMatchObject({ description, invalid: false });
});

it("ends unclosed frontmatter at the first heading", async () => {
  const text = "---\ndescription: Open\n\n# Title\n\nSome prose.\n\n---\n\nMore.";
  const skill = await read(text);
  expect([skill.description, text.slice(skill.bodyOffset, skill.bodyOffset + 7)]).toEqual(["Open", "# Title"]);
});

it.each([
  "<!-- licence -->\n---\nKEYS\n---\nBody",
  "# Title\n\n---\nKEYS\n---\nBody",
  "<<<<<<< ours\n---\nKEYS\n---\nBody",
  "KEYS\n---\nBody",
  "----\nKEYS\n----\nBody",
  "---\nKEYS\n\nBody with no heading.",
  "---\nKEYS\n# Title\nBody.\n\n---\n\nMore.",
  "---\nname: x\n\n# All of it is YAML\nKEYS",
])("keeps the requirements of %j, and warns", async (layout) => {
  const skill = await read(layout.replace("KEYS", "description: Ferns\nbins: fernctl"));
  expect(skill).toMatchObject({ description: "Ferns", requires: { bins: ["fernctl"] }, problems: [{ line: 1 }] });
});

it.each(["Title\n=====\n\nWords.", "# Title\n\n    npm ci\n\nWords."])("finds the paragraph in %j", async (text) => {
  expect((await read(text)).description).toBe("Words.");
});

it("names the line of a broken key, the same each time, and never counts lost requirements as met", async () => {
  const broken = await front("name: x\ntags: [a, b\ndescription: Fine");
  expect(broken).toMatchObject({ invalid: false, description: "Fine", problems: [{ line: 3, severity: "error" }] });
  expect(await front("name: x\ntags: [a, b\ndescription: Fine")).toEqual(broken);
  for (const yaml of [
    "requires:\n  bins: [a, b",
    "requires: fernctl",
    "requires: { env: true }",
    `metadata: '{"requires": [a b'`,
  ]) {
    expect((await front(yaml)).invalid).toBe(true);
  }
});

it.each(["js", "javascript", " JS"])("never runs ---%s frontmatter", async (language) => {
  expect((await read(`---${language}\n{ name: (globalThis.skillRan = true) }\n---\nBody`)).invalid).toBe(true);
  expect("skillRan" in globalThis).toBe(false);
});

it("tells the two meanings of always apart", async () => {
  expect(await front("metadata: { nanobot: { always: true } }")).toMatchObject({ always: true, skipsChecks: false });
  expect(await front("metadata: { openclaw: { always: true } }")).toMatchObject({ always: false, skipsChecks: true });
});

it("never throws, and keeps its shape", async () => {
  const keys = ["name", "requires", "metadata", "triggers", "scripts", "parameters", "prerequisites", "__proto__"];
  const value = fc.oneof(fc.json({ maxDepth: 3 }), fc.string(), fc.constantFrom("&a [*a]", "[[[", "{"));
  const line = fc.tuple(fc.constantFrom(...keys), value).map(([key, each]) => `${key}: ${each}`);
  const text = fc.array(fc.oneof(line, fc.string(), fc.constant("---"))).map((lines) => `---\n${lines.join("\n")}`);
  const property = fc.asyncProperty(text, async (each) => {
    const skill = await read(each);
    expect(typeof skill.name + typeof skill.description).toBe("stringstring");
    expect(!skill.invalid || skill.problems.length > 0).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it.each([
  ["2,000 lines", "# a comment\n".repeat(2001)],
  ["64,000 characters", `notes: ${"a".repeat(64_000)}`],
  ["5,000 commas", `tags: [${",".repeat(5000)}]`],
])("refuses frontmatter of over %s", async (limit, yaml) => {
  const skill = await front(`name: tides\n${yaml}\ndescription: Tide tables`);
  expect(skill).toMatchObject({ invalid: true, problems: [{ reason: expect.stringContaining(limit) }] });
});

it("requires only words that every match holds", () => {
  const atom = fc.constantFrom(
    "ab",
    "aaa",
    "b",
    "C",
    "a?",
    "b*",
    "(a|bc)",
    "(?:ab)?",
    "[ab]",
    ".",
    "|",
    "\\b",
    "c{0,2}",
    "\\x61",
  );
  const text = fc.string({ unit: fc.constantFrom("a", "B", "c", " ") });
  const property = fc.property(fc.array(atom, { maxLength: 5 }), text, (atoms, each) => {
    const required = requiredWordsOf(atoms.join(""));
    const matches = RE2JS.compile(atoms.join(""), RE2JS.CASE_INSENSITIVE).test(each);
    return !matches || required.every((words) => words.some((word) => each.toLowerCase().includes(word)));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(requiredWordsOf("(?i)(swap|trade).*for")).toEqual([["swap", "trade"], ["for"]]);
});
