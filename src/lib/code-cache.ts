// Compiling is a third of a start, and Node 20 has no compile cache. This keeps V8's bytecode beside the built program.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";

interface Chunk {
  file: string;
  script: Script;
  sourceChecksum: number;
  cacheFile: string;
  /** Zero if it had no usable cache. */
  cachedBytes: number;
}

const CHECKSUM_BYTES = 4;
const MIN_GROWTH = 1.05;

const chunks: Chunk[] = [];

/** Runs a CommonJS file and the chunks beside it that it requires. They cannot use `import()`. */
export function runWithCodeCache(entry: string): void {
  const folder = dirname(entry);
  const native = createRequire(entry);
  function load(id: string): unknown {
    if (!id.startsWith("./")) return native(id);
    const file = join(folder, id);
    const loaded = native.cache[file];
    if (loaded) return loaded.exports;
    const module = { exports: {}, loaded: true };
    Object.assign(native.cache, { [file]: module });
    try {
      compile(file).runInThisContext()(module.exports, Object.assign(load, native), module, file, folder);
    } catch (error) {
      delete native.cache[file];
      throw error;
    }
    return module.exports;
  }
  // A command that needed a new chunk has also used more of the others.
  process.once("exit", () => chunks.some(({ cachedBytes }) => cachedBytes === 0) && saveCodeCache());
  load(`./${basename(entry)}`);
}

/** Stores what has been compiled so far. Call it before a V8 flag changes, since a cache holds for one set of flags. */
export function saveCodeCache(): void {
  for (const { file, script, sourceChecksum, cacheFile, cachedBytes } of chunks.splice(0)) {
    if (cacheFile !== cacheFileOf(file)) continue;
    const temporary = `${cacheFile}.${process.pid}`;
    try {
      mkdirSync(dirname(cacheFile), { recursive: true });
      const data = script.createCachedData();
      if (data.length < cachedBytes * MIN_GROWTH) continue;
      const checksum = Buffer.alloc(CHECKSUM_BYTES);
      checksum.writeUInt32LE(crc32(data, sourceChecksum));
      writeFileSync(temporary, Buffer.concat([checksum, data]));
      renameSync(temporary, cacheFile);
    } catch {
      // A read-only installation or a full disk only makes the next start slower.
      return rmQuietly(temporary);
    }
  }
}

function compile(file: string): Script {
  const source = readFileSync(file, "utf8");
  const sourceChecksum = crc32(source);
  const cacheFile = cacheFileOf(file);
  // V8 reports no coverage for cached code.
  const isCached = !process.env.NODE_V8_COVERAGE;
  const cachedData = isCached ? readCache(cacheFile, sourceChecksum) : undefined;
  const script = new Script(`(function(exports,require,module,__filename,__dirname){${source}\n})`, {
    filename: file,
    cachedData,
  });
  const cachedBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  if (isCached) chunks.push({ file, script, sourceChecksum, cacheFile, cachedBytes });
  return script;
}

function cacheFileOf(file: string): string {
  return join(dirname(file), ".cache", `${basename(file)}.${cachedDataVersionTag()}`);
}

/** V8 compares only the source's length, and crashes on a damaged cache. */
function readCache(cacheFile: string, sourceChecksum: number): Buffer | undefined {
  try {
    const stored = readFileSync(cacheFile);
    const data = stored.subarray(CHECKSUM_BYTES);
    return stored.readUInt32LE() === crc32(data, sourceChecksum) ? data : undefined;
  } catch {
    return undefined;
  }
}

function rmQuietly(file: string): void {
  try {
    rmSync(file);
  } catch {}
}
