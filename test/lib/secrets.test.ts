import fc from "fast-check";
import { expect, it } from "vitest";
import { maskBytes } from "../../src/lib/documents/bytes.ts";
import { isSecretName, Secrets } from "../../src/lib/secrets.ts";

const KEY = "sk-4f9a/77+c2e1";
const secrets = new Secrets();
for (const value of ["secret", "coffee", KEY, "pässwort-77", "123456"]) secrets.add(value);

it("knows a secret's name by its whole words", () => {
  const are = ["APIKEY", "API_KEY", "apiKey", "x-api-key", "PGPASSWORD", "AUTHTOKEN", "KEY2", "DB_PASS", "OPENAIKEY"];
  const areNot = ["FEED_KEYWORDS", "MONKEY", "KEYMAP", "TOKENIZER", "SECRETARY", "KEYBOARD", "COMPASS", "hotkey"];
  expect([...are, ...areNot].filter(isSecretName)).toEqual(are);
});

it.each([
  "the secretary keeps a secret",
  "Keep your password secret.",
  "Likes: coffee",
  "the monkey: coffee",
  "password: secretary",
  "order 123456, or 91234567",
  "https://example.org/secret?drink=coffee",
  "[secret]",
])("leaves alone: %s", (text) => expect(secrets.mask(text)).toBe(text));

it.each([
  "postgres://bellhop:§@db/x",
  "redis://:§@db",
  "DB_PASSWORD=§",
  '{"password": "§"}',
  '{\\"apiKey\\":\\"§\\"}',
  "**Password:** `§`",
  "The password is §.",
  "--password § --verbose",
  "curl -u me:§ x",
  "Authorization: Bearer §",
  "/feed?token=§&x=1",
  "<password>§</password>",
  "with password '§';",
])("masks an ordinary word as a credential: %s", (text) => {
  for (const word of ["secret", "123456"])
    expect(secrets.mask(text.replace("§", word))).toBe(text.replace("§", "[secret]"));
});

it("masks a key wherever it stands, and nothing twice", () => {
  const parts = [
    "secret",
    "[secret]",
    "coffee",
    KEY,
    encodeURIComponent(KEY),
    "password",
    "=",
    ": ",
    " ",
    "a",
    "[",
    "]",
  ];
  const property = fc.property(fc.array(fc.constantFrom(...parts)), (chosen) => {
    const masked = secrets.mask(chosen.join(""));
    expect(masked).not.toContain("4f9a");
    expect(secrets.mask(masked)).toBe(masked);
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});

it("finds a key in a file's bytes, and keeps a binary file's length", () => {
  expect(maskBytes(Buffer.from("é pässwort-77"), secrets).toString()).toBe("é [secret]");
  expect(maskBytes(Buffer.from(`\0${KEY}\0secretary`), secrets).toString()).toBe(
    `\0${"*".repeat(KEY.length)}\0secretary`,
  );
});

it("masks a key in base64 at any offset, and leaves other base64 alone", () => {
  const property = fc.property(fc.string(), fc.string(), fc.boolean(), (before, after, forUrl) => {
    const encoded = (text: string) => Buffer.from(before + text + after).toString(forUrl ? "base64url" : "base64");
    expect(secrets.mask(encoded(KEY))).toMatch(/^[\w+/-]*\[secret\][\w+/=-]*$/);
    expect(secrets.mask(encoded("the secretary likes coffee"))).toBe(encoded("the secretary likes coffee"));
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

it("masks a Basic login only if it holds a known password", () => {
  const header = (login: string) => `Authorization: Basic ${btoa(login)}`;
  for (const password of ["secret", KEY])
    expect(secrets.mask(header(`me:${password}`))).toBe("Authorization: Basic [secret]");
  for (const text of [header("me:secretary"), "Basic information"]) expect(secrets.mask(text)).toBe(text);
});

it.each([
  ["Python's JSON", String.raw`a/\u00e4 b&\"c!`],
  ["PHP's JSON", String.raw`a\/\u00e4 b&\"c!`],
  ["Go's JSON", String.raw`a/ä b\u0026\"c!`],
  ["a form", "a%2F%C3%A4+b%26%22c%21"],
  ["Python's quote", "a%2F%C3%A4%20b%26%22c%21"],
  ["HTML", 'a/ä b&amp;"c!'],
])("masks a key as it stands in %s", (_, written) => {
  const own = new Secrets();
  own.add('a/ä b&"c!');
  expect(own.mask(`(${written})`)).toBe("([secret])");
});
