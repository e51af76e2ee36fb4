import { isSecretName } from "../../../lib/secrets.ts";
import { unique } from "../read/values.ts";
import { type Code, found, type Sources, textsIn } from "./sources.ts";

const NAME = String.raw`([A-Z][A-Z\d_]{2,60})\b`;
const pattern = (source: string) => new RegExp(source.replaceAll("NAME", NAME), "gm");
const SYSTEM =
  /^(HOME|PATH|USER|USERNAME|LOGNAME|SHELL|TERM|LANG|PWD|OLDPWD|TMP|TEMP|TMPDIR|TZ|CI|DEBUG|PORT|HOST|HOSTNAME|VERSION_ID|EDITOR|DISPLAY|SHLVL|COLORTERM|NO_COLOR|NODE_\w+|(XDG|LC|LD|SSH|SSL|BASH|BELLHOP|NPM_CONFIG|PIP|(CLAWDBOT|OPENCLAW)_(GATEWAY|HOOKS))_\w+|PYTHON\w+|\w+_PROXY|\w*CA_BUNDLE)$/;
const PLACEHOLDER =
  /^(YOUR|MY|EXAMPLE|SOME|SERVICE(NAME)?|TEST|NEW|NEXT|MAX|MIN)_|_(HERE|FILE|PATH|DIR|TYPE|LIMIT|ADDRESS|NAME)$|^TOKEN_|^KEY_/;
const OF_AN_ACCOUNT = /_(URL|HOST|EMAIL|USER|USERNAME|ID|SID|DOMAIN|ENDPOINT|SERVER|COOKIE|PAT|AUTH|LOGIN|JWT)$/;
const ABOUT_SET_UP =
  /\b(env|environment|variables?|set|export|requires?|required|needs?|auth\w*|token|key|secret|password)\b/i;

const READ = pattern(
  String.raw`(?:environ(?:\.get\(|\[)|[eE]nv(?:_\w{1,20}|\.get)?\(|process\.env\[)\s{0,40}["']NAME|(?:process|Bun)\.env\.NAME`,
);
const WITH_DEFAULT = pattern(
  String.raw`NAME(?:["'] ?, ?(?!["'][A-Z\d]+_)["'\w]{2}(?<!""|''|No)|["'\])]{0,2} (?:\|\||\?\?|or) (?!null|undefined|None|not |process|os\b|\w+\.(?:get\(|[A-Z])|(?!DEFAULT_)[A-Z][A-Z\d]*_)["'\x60]?[\w/~.]|:[-=][^}"'])`,
);
// The second name for one key, as in `getenv("A") or getenv("B")`.
const FALLBACK = pattern(
  String.raw`_[A-Z]+["'\])]{0,2}\s{1,20}(?:or|\|\||\?\?)\s{1,20}(?:os\.environ\.get\(["']|os\.getenv\(["']|process\.env\.)NAME`,
);
const EXPANDED = pattern(String.raw`\$\{?NAME`);
// Not `KEY="${KEY:-}"`, which takes it from the environment.
const ASSIGNED = pattern(
  String.raw`(?:^[ \t]*|local |readonly |; )NAME=(?!"?\$\{?\1\b)|\b(?:for|read(?: -\w+| "[^"\n]{0,200}"){0,4}) NAME`,
);
const MISSED = pattern(
  String.raw`\bNAME (?:environment variable |env var )?(?:(?:is )?not set|is required|must be set)`,
);
// A line of a sample .env file or shell profile.
const TO_FILL_IN = pattern(String.raw`^(?:export )?NAME=\S{0,20}your[_-]`);
const TOLD_TO_SET = pattern(String.raw`\bexport NAME=(?!"?\$\()|\bNAME="?\$\(\w+ config get skills\.`);

/** A variable's name, and none that steers the system or Bellhop. */
export const isOwnersToGive = (name: string) => /^[A-Z][A-Z\d_]{2,60}$/.test(name) && !SYSTEM.test(name);

/**
 * The variables that a skill uses without declaring them. It probably fails without the `needed` ones, and has a default
 * for the `others`, or has them only in an example.
 */
export function variablesIn({ body, blocks, scripts }: Sources): { needed: string[]; others: string[] } {
  const commands = textsIn(blocks, "shell").join("\n");
  const inScripts = scripts.flatMap(readBy);
  const prose = body.replace(/^[ \t]*```[^]*?^[ \t]*```/gm, "");
  const named = found(prose, pattern(String.raw`\bNAME`)).filter((name) => name.includes("_") && isSecretName(name));
  // Elsewhere, a name such as INVALID_KEY is a constant.
  const aboutSetUp = prose.split("\n").filter((line) => ABOUT_SET_UP.test(line));
  const required = named
    .filter((name) => /API_|ACCESS_|CLIENT_/.test(name) || aboutSetUp.some((line) => line.includes(name)))
    // API_KEY beside SEA_API_KEY is its short name.
    .filter((name) => !prose.includes(`_${name}`));
  const exported = found(body, TOLD_TO_SET);
  const inCommands = readBy({ language: "shell", text: commands });
  const hasDefault = new Set(scripts.flatMap(({ text }) => found(text, WITH_DEFAULT)));
  const optional = new Set([...optionalIn(body), ...scripts.flatMap(({ text }) => found(text, FALLBACK))]);
  const isKey = (name: string) => isSecretName(name) && !PLACEHOLDER.test(name);
  const service = (name: string) => name.split("_", 1)[0];
  const missed = scripts.flatMap(({ text }) => found(text, MISSED));
  const toFillIn = found(body, TO_FILL_IN);
  const services = new Set([...inScripts, ...exported, ...named, ...toFillIn].filter(isKey).map(service));
  // The other half of a login, as in a sample .env file.
  const listed = found(body, pattern("^NAME=")).filter((name) => services.has(service(name)));
  // Or as in "Export `SEA_ID` and `SEA_SECRET`".
  const together = aboutSetUp
    .filter(
      (line) =>
        /^\W*(export|set|requires?)\b(?!.*\b(or|default)\b(?![^(]{0,200}\)))/i.test(line) &&
        required.some((name) => line.includes(name)),
    )
    .flatMap((line) => found(line, pattern(String.raw`\x60NAME\x60`)))
    .filter((name) => services.has(service(name)) && !hasDefault.has(name));
  const isAskedFor = (name: string) => toFillIn.includes(name) || (missed.includes(name) && exported.includes(name));
  const needed = unique([
    ...inScripts.filter((name) => isKey(name) || (OF_AN_ACCOUNT.test(name) && !hasDefault.has(name))),
    ...inScripts.filter((name) => isAskedFor(name) && !hasDefault.has(name)),
    ...[...exported, ...listed].filter((name) => isKey(name) || (OF_AN_ACCOUNT.test(name) && !hasDefault.has(name))),
    ...[...inCommands.filter((name) => name.includes("_")), ...required].filter(isKey),
    ...together,
  ]).filter((name) => !SYSTEM.test(name) && !optional.has(name));
  const used = unique([...inScripts, ...exported, ...inCommands, ...named, ...found(body, READ)]);
  return { needed, others: used.filter((name) => !SYSTEM.test(name) && !needed.includes(name)) };
}

function readBy({ language, text }: Pick<Code, "language" | "text">): string[] {
  const unpacked = found(text, /\{([\w\s,]{1,500})\} = process\.env\b/g).join();
  if (language !== "shell") return [...found(text, READ), ...found(unpacked, pattern(String.raw`\bNAME`))];
  const assigned = new Set(found(text, ASSIGNED));
  // `KEY=$(cat file)` is often only the fallback for `[ -z "$KEY" ]`.
  const tested = found(text, pattern(String.raw`-[zn] "?\$\{?NAME`)).filter((name) => name.includes("_"));
  const isFirstUse = (name: string) => text.search(new RegExp(String.raw`\$\{?${name}\b`)) < text.indexOf(`${name}=`);
  const defaulted = found(text, pattern(String.raw`\bNAME="?\$\{\1:-`));
  return [
    ...found(text, EXPANDED).filter((name) => !assigned.has(name)),
    ...defaulted,
    ...unique(tested).filter(isFirstUse),
  ];
}

function optionalIn(body: string): string[] {
  const lines = body
    .split(/\n|\. /)
    .filter(
      (line) =>
        /\b(optional|alternatively|falls? back|if (set|available|provided))/i.test(line) && !/\brequired/i.test(line),
    );
  // A table's row, as in `| KEY | No |` under "Required".
  const rows = /\| *Required *\|/.test(body) ? (body.match(/^\|[^|\n]{1,80}\| *No *\|/gm) ?? []) : [];
  // A list under "Optional:".
  const lists = body.match(/^\W{0,6}Optional\b[\w ]{0,30}\W{0,4}\n(?:\n?[-*] .*\n){1,30}/gim) ?? [];
  return found([...lines, ...rows, ...lists].join("\n"), pattern(String.raw`\bNAME`));
}
