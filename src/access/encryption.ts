import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { keyFile } from "../core/home.ts";
import type { Settings } from "../core/settings.ts";
import { codeOf, rethrowDefect } from "../lib/errors.ts";
import { createSecretFile, randomLine } from "../lib/secret-file.ts";
import { refusal } from "../locales/text.ts";

export type KeyDeps = Pick<Settings, "home" | "secrets">;

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const KEY = /(?<![\w-])[\w-]{43}(?![\w-])/g;

/**
 * The keys in the home's key file. The first encrypts and any decrypts, so that a lost one can be put back beside the
 * one that was made meanwhile. The file is read for each use: nothing is encrypted with a key that is no longer in it.
 */
function readKeys({ home, secrets }: KeyDeps): Buffer[] {
  return (readFileSync(keyFile(home), "latin1").match(KEY) ?? []).map((key) => {
    secrets.add(key);
    return Buffer.from(key, "base64url");
  });
}

/** Makes one on first need. A damaged file is added to, never replaced. */
function currentKey(deps: KeyDeps): Buffer {
  const path = keyFile(deps.home);
  try {
    const [key] = readKeys(deps);
    if (key) return key;
    appendFileSync(path, `\n${randomLine()}`, { flush: true });
  } catch (error) {
    rethrowDefect(error);
    if (codeOf(error) !== "ENOENT") throw error;
    createSecretFile(path);
  }
  return readKeys(deps)[0] ?? currentKey(deps);
}

/** JSON that only the key file opens, and only for the same `place`, such as the id of its row. */
export function encrypt(deps: KeyDeps, place: string, json: string): string {
  let key: Buffer;
  try {
    key = currentKey(deps);
  } catch (error) {
    rethrowDefect(error);
    throw refusal("connect.keyUnusable", { code: codeOf(error) ?? "" });
  }
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(place));
  const bytes = Buffer.concat([nonce, cipher.update(json), cipher.final(), cipher.getAuthTag()]);
  return JSON.stringify({ [CIPHER]: bytes.toString("base64") });
}

/** Reads the keys once. What it returns gives `undefined` for a value that none of them opens. */
export function decrypter(deps: KeyDeps): (place: string, stored: string) => string | undefined {
  let keys: Buffer[] = [];
  try {
    keys = readKeys(deps);
  } catch (error) {
    rethrowDefect(error);
  }
  return (place, stored) => {
    const bytes = Buffer.from(JSON.parse(stored)[CIPHER], "base64");
    for (const key of bytes.length >= NONCE_BYTES + TAG_BYTES ? keys : []) {
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES));
      decipher.setAAD(Buffer.from(place)).setAuthTag(bytes.subarray(-TAG_BYTES));
      try {
        return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
      } catch (error) {
        rethrowDefect(error);
      }
    }
    return undefined;
  };
}
