import { escapeRegExp } from "./text.ts";

const SECRET_WORD = /(?:key|token|secret|password|passwd|passphrase|credential)s?$|^pass$/;
const ENDS_LIKE_KEY = /^(?:mon|don|tur|hoc|joc|whis|mic|lac|malar|smo|hot|turn|latch|low|off|sort|short)keys?$/;
const NAME_WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
// MAX_TOKENS and KEY_FILE say something about a secret, and hold none. An access key's id is part of each signed link.
const ABOUT_A_SECRET = /^(?:max|min)_|_(?:file|path|dir|limit|ttl|length|type)$|access_?key_?id$/i;
// Masking anything shorter would garble ordinary text.
const MIN_LENGTH = 6;
const MASK = "[secret]";

// One word, or a small number. A longer run of letters, or one that nobody could say, was generated.
const ORDINARY = /^(?:\p{Lu}?\p{Ll}{1,15}|[\p{Lu}\p{Lo}]{1,15}|\d{1,8})$/u;
const UNSPEAKABLE = /[b-df-hj-np-tv-xz]{6}/i;
const MAX_CONTEXT = 120;
const WORD_GOES_ON = /^(?:-?[\p{L}\p{N}_]|\[secret\])/u;
const AFTER_USER = /(?::\/\/|(?:^|\s)(?:-u|--user)[ =]["']?)[^\s/:]*:$/;
// `NAME=`, `"name": "`, `**Name:** `, `<name>`, `name is `, `NAME '`, `--name ` and `Bearer `.
const AFTER_NAME =
  /(?<![\w-])([\w-]+)(?:(?:\\?["']\]?|[*`]{1,2})?(?:[ \t]*(?:[:=]|=>)[ \t*]*|>| is | (?=\\?["'`]))|( +))(?:\\?["'`])?$/;
const OTHER_CREDENTIAL = /(?:^|[_-])(?:auth|authorization|pwd|pat|cookie|session)$/i;
const BASIC_LOGIN = /Basic ([A-Za-z0-9+/]{8,4096}={0,2})/g;

/** The values that must not appear in logs, tool results, stored history or replies. */
export class Secrets {
  readonly #values = new Set<string>();
  /** Masked wherever they stand. */
  readonly #keys = new Spellings();
  /** Passwords that are also ordinary words, and so are masked only where they stand as a credential. */
  readonly #words = new Spellings();

  add(value: string | undefined): void {
    if (!value || value.length < MIN_LENGTH || this.#values.has(value)) return;
    this.#values.add(value);
    if (ORDINARY.test(value) && !UNSPEAKABLE.test(value)) this.#words.add(spellingsOf(value));
    else this.#keys.add([...spellingsOf(value), ...base64Of(value)]);
  }

  /** For another process of ours that has to mask. */
  get values(): readonly string[] {
    return [...this.#values];
  }

  /** Text that holds none of these holds no secret. */
  get spellings(): readonly string[] {
    return [...this.#keys.all, ...this.#words.all, ...(this.#words.all.length > 0 ? ["Basic "] : [])];
  }

  /** Adds the value if the variable's name marks it as a secret. */
  addVariable(name: string, value: string | undefined): void {
    if (isSecretName(name) && !ABOUT_A_SECRET.test(name)) this.add(value);
  }

  /** Masking a masked text changes nothing. `sameLength` is for binary data, whose offsets must not move. */
  mask(text: string, { sameLength = false } = {}): string {
    const cover = (secret: string) => (sameLength ? "*".repeat(secret.length) : MASK);
    const maskLogin = (header: string, login: string) => {
      const decoded = Buffer.from(login, "base64").toString();
      return this.#values.has(decoded.slice(decoded.indexOf(":") + 1)) ? `Basic ${cover(login)}` : header;
    };
    const rest = this.#keys.replace(text.includes("Basic ") ? text.replace(BASIC_LOGIN, maskLogin) : text, cover);
    return this.#words.replace(rest, (word, at) => (isCredential(rest, at, at + word.length) ? cover(word) : word));
  }
}

/** As written, and as the usual encoders of URLs, forms, JSON and HTML write it. */
function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const escaped = (pattern: RegExp) =>
    json.replace(pattern, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const ascii = escaped(/[\u0080-\uffff]/g);
  const url = encodeURIComponent(value);
  const strictUrl = url.replace(/[!'()*]/g, (each) => `%${each.charCodeAt(0).toString(16).toUpperCase()}`);
  return [
    value,
    url,
    strictUrl,
    strictUrl.replaceAll("%20", "+"),
    new URLSearchParams({ "": value }).toString().slice(1),
    json,
    // Those of Python, PHP and Go.
    ascii,
    ascii.replaceAll("/", "\\/"),
    escaped(/[<>&]/g),
    value.replaceAll("&", "&amp;"),
    // How its bytes read as Latin-1, in which files are searched.
    Buffer.from(value).toString("latin1"),
  ];
}

/** In a longer text it can start at three offsets. The characters at its ends also depend on what stands beside it. */
function base64Of(value: string): string[] {
  return [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.from(" ".repeat(offset) + value);
    const [start, end] = [Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return (["base64", "base64url"] as const).map((alphabet) => bytes.toString(alphabet).slice(start, end));
  });
}

class Spellings {
  all: string[] = [];
  #pattern: RegExp | undefined;

  add(spellings: string[]): void {
    this.all = [...new Set([...this.all, ...spellings])];
    this.#pattern = undefined;
  }

  /** In one pass, the longest first, and never inside a mask. */
  replace(text: string, by: (found: string, at: number) => string): string {
    if (!this.all.some((spelling) => text.includes(spelling))) return text;
    this.#pattern ??= new RegExp(
      [MASK, ...this.all]
        .sort((a, b) => b.length - a.length)
        .map(escapeRegExp)
        .join("|"),
      "g",
    );
    return text.replace(this.#pattern, (found, at: number) => (found === MASK ? found : by(found, at)));
  }
}

function isCredential(text: string, start: number, end: number): boolean {
  if (WORD_GOES_ON.test(text.slice(end, end + MASK.length))) return false;
  const before = text.slice(Math.max(0, start - MAX_CONTEXT), start);
  if (AFTER_USER.test(before)) return true;
  const [, name = "", onlySpace] = AFTER_NAME.exec(before) ?? [];
  if (onlySpace && !name.startsWith("--")) return name === "Bearer";
  return isSecretName(name) || OTHER_CREDENTIAL.test(name);
}

/** By whole words: API_KEY, apiKey, APIKEY and PGPASSWORD are, while MONKEY, KEYMAP and TOKENIZER are not. */
export function isSecretName(name: string): boolean {
  const words = (name.match(NAME_WORD) ?? []).map((word) => word.toLowerCase());
  return words.some((word) => SECRET_WORD.test(word) && !ENDS_LIKE_KEY.test(word));
}
