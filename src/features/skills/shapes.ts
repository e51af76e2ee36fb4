import * as z from "zod";
import { count, text, texts } from "../../core/shapes.ts";

export const skillStatus = z.enum(["available", "unavailable", "invalid"]);

export const skills = z.object({
  skills: z.array(
    z.object({
      id: text,
      name: text,
      description: text,
      source: text,
      status: skillStatus,
      always: z.boolean(),
      ownerOnly: z.boolean(),
      requires: z.object({ env: texts, bins: texts, anyBins: texts }),
      missing: texts,
      remedies: texts,
      mayNeed: texts.describe("What it seems to use and lacks, though it does not declare it"),
      problems: texts,
      file: text.describe("Its SKILL.md"),
    }),
  ),
});

export const matches = z.object({
  matches: z.array(z.object({ id: text, trigger: text, priority: count })),
  heldBack: z
    .array(z.object({ id: text, trigger: text, why: text }))
    .describe("Their trigger fits, but they would not run"),
});
export const plan = z.object({ id: text, seal: text, summary: texts.describe("Lines of `Label: text`") });
export const installed = z.object({ message: text });

export const needs = z.object({
  status: skillStatus,
  needs: z.array(
    z.object({
      name: text,
      kind: z
        .enum(["grant", "login", "variable", "file", "package", "program", "other"])
        .describe(
          "A grant or login is on this machine, and can be granted by name; a variable takes a value, and a file its content",
        ),
      required: z.boolean().describe("The skill declares it. Any other was noticed in its text or scripts"),
      optional: z.boolean().optional().describe("Only some of its jobs need it"),
      remedy: text,
      command: text.optional().describe("Installs a program on this host"),
    }),
  ),
  packages: z.array(z.object({ manager: z.enum(["npm", "pip"]), name: text, spec: text })),
  seal: text.describe("Stands for these packages"),
});

export const review = needs.extend({
  reviewed: z.boolean().describe("False if the model gave no usable answer, so that only patterns have read the skill"),
});

export const setUp = needs.extend({ installed: texts, failed: z.array(z.object({ name: text, why: text })) });
