import { rmSync, type Stats } from "node:fs";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { Header, type HeaderData, Pax } from "tar";
import { Refusal } from "../errors.ts";
import { diskOf, MEGABYTE } from "../processes/disk.ts";

const BLOCK_BYTES = 512;

export interface Member extends HeaderData {
  /** Exactly `size` bytes. It is read to its end before the next member is asked for. */
  content?: AsyncIterable<Buffer> | Buffer[];
}

export class NoRoom extends Refusal {}

/** An archive's name until it is whole. */
export const partialOf = (file: string) => `${file}.partial`;

export function fileMember(path: string, { mode, mtime, size }: Pick<Stats, "mode" | "mtime" | "size">): Member {
  // Whoever unpacks it can read it, and tar's header has no room for a time before 1970.
  return { path, type: "File", size, mode: (mode & 0o755) | 0o600, mtime: mtime.getTime() > 0 ? mtime : new Date(0) };
}

/**
 * Writes a .tar.gz straight from its members, so that no second copy takes room, and stops at the disk's reserve.
 * An archive under its final name is always whole, and on the disk.
 */
export async function writeArchive(file: string, members: AsyncIterable<Member> | Member[]): Promise<void> {
  const partial = partialOf(file);
  const remove = () => rmSync(partial, { force: true });
  process.once("exit", remove);
  try {
    await mkdir(dirname(file), { recursive: true });
    remove();
    const handle = await open(partial, "wx", 0o600);
    await pipeline(blocksOf(members), createGzip({ chunkSize: MEGABYTE / 8 }), (packed) =>
      writeFile(handle, whileRoom(packed, dirname(file))),
    )
      .then(() => handle.sync())
      .finally(() => handle.close());
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error;
  } finally {
    process.off("exit", remove);
  }
}

async function* blocksOf(members: AsyncIterable<Member> | Member[]): AsyncGenerator<Buffer> {
  for await (const { content = [], ...about } of members) {
    const header = new Header(about);
    const block = Buffer.alloc(BLOCK_BYTES);
    if (header.encode(block)) yield new Pax(about).encode();
    yield block;
    yield* content;
    const past = (about.size ?? 0) % BLOCK_BYTES;
    if (past > 0) yield Buffer.alloc(BLOCK_BYTES - past);
  }
  yield Buffer.alloc(2 * BLOCK_BYTES);
}

async function* whileRoom(chunks: AsyncIterable<Buffer>, folder: string): AsyncGenerator<Buffer> {
  let allowed = 0;
  for await (const chunk of chunks) {
    // Others write too, so the disk is asked again after every megabyte.
    if (allowed < chunk.length) allowed = Math.min(MEGABYTE, diskOf(folder).spareBytes);
    if (allowed < chunk.length) throw new NoRoom("the disk has too little room");
    allowed -= chunk.length;
    yield chunk;
  }
}
