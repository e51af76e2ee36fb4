import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import * as z from "zod";

export const MANIFEST = "bellhop-backup.json";
export const DATABASE = "data/bellhop.db";
export const PACKED = "packed";
export const PACKED_MEMBER = /^packed\/\d+$/;

// A home may be a checkout, so only what is named here belongs to it.
export const HOME_ENTRIES = [
  "config.yml",
  "AGENTS.md",
  "SOUL.md",
  "IDENTITY.md",
  "USER.md",
  "TOOLS.md",
  "HEARTBEAT.md",
  "memory",
  "workspace",
];
export const SECRET_ENTRIES = [".env", "data/web-token", "data/secrets.key"];
export const ENTRIES = [...HOME_ENTRIES, ...SECRET_ENTRIES, DATABASE];

const count = z.number().int().nonnegative();

export const manifestSchema = z.object({
  /** 2 if it has `packed` files. */
  format: z.literal([1, 2]),
  version: z.string(),
  createdAt: z.iso.datetime(),
  secrets: z.boolean(),
  /** The SHA-256 of each file. */
  files: z.record(z.string(), z.string()),
  /** Where each symbolic link points. They are made last, so nothing is ever written through one. */
  links: z.record(z.string(), z.string()),
  /** The empty ones. A git repository, for one, is none without them. */
  folders: z.array(z.string()).default([]),
  /**
   * Files that tar cannot carry as they are: sparse ones, of which only the `extents` are stored, those with odd or very
   * long paths, and further names of one file. Paths are bytes, in base64.
   */
  packed: z
    .array(
      z.union([
        z.object({ path: z.string(), sameAs: z.string() }),
        z.object({
          path: z.string(),
          member: z.string(),
          size: count,
          extents: z.array(z.tuple([count, count])).optional(),
        }),
      ]),
    )
    .default([]),
  /** What the archive does not hold as it was in the home. */
  notes: z.array(z.string()).default([]),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function belongsInHome(path: string): boolean {
  const plain = path.split("/").every((part) => !["", ".", ".."].includes(part));
  return plain && (ENTRIES.includes(path) || /^(memory|workspace)\//.test(path));
}

/** Whether it lies in one of the home's folders. */
export function belongsBelow(path: string): boolean {
  return belongsInHome(path) && !ENTRIES.includes(path);
}

export async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}
