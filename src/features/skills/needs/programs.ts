import { basename, extname } from "node:path";
import { jsonIn } from "../../../lib/json.ts";
import { fieldsOf, textOf, unique } from "../read/values.ts";
import type { Skill } from "../skill.ts";
import { OF_MACOS } from "./macos.ts";
import { GATEWAYS } from "./services.ts";
import { argumentsOf, found, type Sources, textsIn } from "./sources.ts";

/** Programs that skills take for granted: the name, then Debian's package and Homebrew's where those differ. An empty one has none. */
export const COMMON_PROGRAMS = new Map(
  `jq curl wget git gh tmux ffmpeg ffprobe:ffmpeg:ffmpeg pandoc soffice:libreoffice:libreoffice libreoffice
  pdftotext:poppler-utils:poppler pdftoppm:poppler-utils:poppler qpdf tesseract:tesseract-ocr sqlite3:sqlite3:sqlite
  rg:ripgrep:ripgrep magick:imagemagick:imagemagick sox bc zip unzip xmllint:libxml2-utils:libxml2 dig:dnsutils:bind whois
  psql:postgresql-client:libpq exiftool:libimage-exiftool-perl python3:python3-pip:python ruby php rsync entr nmap chromium pdftk:pdftk-java:pdftk-java pdflatex:texlive-latex-extra:texlive
  az:azure-cli:azure-cli glab: firefox:firefox-esr calcurse gcalcli rclone duckdb: ollama: trivy: forge::foundry cast::foundry anvil::foundry
  gog::steipete/tap/gogcli`
    .split(/\s+/)
    .map((line) => line.split(":"))
    .map(([name = "", apt = name, brew = name]) => [name, { apt, brew }]),
);
/** Programs whose makers publish them as a package. */
export const PACKAGED_PROGRAMS = new Map<string, ["npm" | "pip", string]>([
  ["uv", ["pip", "uv"]],
  ["uvx", ["pip", "uv"]],
  ["yt-dlp", ["pip", "yt-dlp"]],
  ["bun", ["npm", "bun"]],
  ["pnpm", ["npm", "pnpm"]],
  ["mcporter", ["npm", "mcporter"]],
  ["wrangler", ["npm", "wrangler"]],
  ["vercel", ["npm", "vercel"]],
  ["gemini", ["npm", "@google/gemini-cli"]],
  ["claude", ["npm", "@anthropic-ai/claude-code"]],
  ["codex", ["npm", "@openai/codex"]],
  ["weasyprint", ["pip", "weasyprint"]],
  ["agent-browser", ["npm", "agent-browser"]],
  ["playwright-cli", ["npm", "@playwright/cli"]],
  ["opencode", ["npm", "opencode-ai"]],
  ["bird", ["npm", "@steipete/bird"]],
  ["qmd", ["npm", "@tobilu/qmd"]],
  ["sam", ["pip", "aws-sam-cli"]],
  ["tsx", ["npm", "tsx"]],
]);
/** A skill that names these does its job without them: they start it at boot, or show its result. */
const INCIDENTAL = [
  "launchctl",
  "systemctl",
  "journalctl",
  "crontab",
  "pbcopy",
  "pbpaste",
  "afplay",
  "xdg-open",
  "security",
];
/** Programs and modules that speak something other than HTTP, or to a service of the host. */
const NEED_SOCKETS = `docker docker-compose podman ssh scp sftp tailscale ping
  nmap dig whois lp lpr adb atvremote catt pychromecast zeroconf bleak paho mosquitto_pub himalaya imaplib smtplib imap imapflow nodemailer paramiko`.split(
  /\s+/,
);
const DATABASE_CLIENTS = ["psql", "redis-cli", "mysql", "psycopg2", "pymysql"];
const SHELL_WORDS = new Set(
  `if then else elif fi for do done while until case esac in function return exit export source set unset local read cd echo
  printf eval exec alias trap wait shift test true false sudo time command type break continue declare ulimit umask pushd popd
  brew apt apt-get dnf yum pacman snap choco winget scoop pipx pip pip3 python npm npx pnpm yarn go cargo open nano vim code
  bash await cron process message browser slack discord create clawdhub clawhub`.split(/\s+/),
);

const DRIVES_BROWSER = /(?:^import |^from |require\(["']|from ["'])(?:selenium|puppeteer|playwright|patchright)/m;

const isKnown = (name: string) => COMMON_PROGRAMS.has(name) || PACKAGED_PROGRAMS.has(name);

/** The programs that its commands and scripts start. */
export function programsIn({ body, blocks, scripts }: Sources, { id, description, requires }: Skill) {
  const commands = textsIn(blocks, "shell")
    .join("\n")
    .replace(/\\\n/g, " ")
    // These set up the person's own project, or are one of several ways to install something.
    .replace(/^(?:\$ )?(?:pnpm|(?:bun|uv pip) (?:add|install|i|build|dev|test|lint))\b.*/gm, "")
    .replace(/<<-? ?["']?(\w+)[^]{0,5000}?\n\1|'[^'\n]*'|"[^"\n]*"|#.*/g, "_")
    .replace(/'[^']*'|"[^"]*"/g, "_");
  const inline = found(body, /(?<=^|[\s(])(?<!^#{1,6} )`([a-z][\w-]+) [a-z-][^`\n]{0,200}`/gm);
  // In prose, code may be in any language.
  const quoted = inline.filter((word) => id.split("-").includes(word) || word === id || isKnown(word));
  const first = [...found(commands, /^(?:\$ )?(?:\.\/bin\/)?([a-z][\w-]+)(?= [^=:(]|$)/gm), ...quoted].filter(
    (word) => !SHELL_WORDS.has(word) && !word.includes("_"),
  );
  const counts = new Map<string, number>();
  for (const word of first) counts.set(word, (counts.get(word) ?? 0) + 1);
  const started = [
    ...[commands, ...textsIn(scripts, "shell")].flatMap((text) =>
      found(text, /(?:^[ \t]*|\| ?|\$\(|&& |command -v |send-keys -t \S+ ")([a-z][\w-]+)(?= )/gm),
    ),
    ...scripts.flatMap(({ text }) =>
      found(
        text,
        /(?:(?<![\w\])])\[\s{0,40}|\b(?:cmd|command|CMD) ?= ?f?|(?:[sS]ync|spawn|exec|execFile|which)\()["'`]([a-z][\w-]+)["' ]/g,
      ),
    ),
    ...scripts.flatMap(({ text }) => found(text.slice(0, 100), /^#!.*\b(uv|bun|tsx)\b/g)),
    ...argumentsOf(body, /apt(?:-get)? install/).flatMap((names) =>
      names.map((name) => name.replace(/^texlive.*/, "pdflatex")),
    ),
    // Without scripts, its examples are for the person's own project.
    ...(scripts.length > 0 && [...scripts, ...blocks].some(({ text }) => DRIVES_BROWSER.test(text))
      ? ["chromium"]
      : []),
    ...(scripts.some(({ language }) => language === "python") ? ["python3"] : []),
  ];
  // A word that starts only one line may be sample output.
  const repeated = [...counts].flatMap(([word, count]) => (count > 1 || word === id ? word : []));
  const asked = found(
    body,
    /`([a-z][\w-]+)` (?:command|binary|CLI) (?:available|installed|must be|[io]n (?:your |the )?PATH)/g,
  );
  // As in `"${SEA_CMD:-sea}"`.
  asked.push(...textsIn(scripts, "shell").flatMap((text) => found(text, /_(?:CMD|BIN):-([a-z][\w-]+)\}/g)));
  const all = [...first, ...started];
  const apple = [
    ...found(
      description,
      /\b(AppleScript|Apple (?:Mail|Notes|Reminders|Calendar|Photos|Contacts)|(?:Mail|Notes|Contacts|Calendar|Music|Messages|Photos|Reminders)\.app)\b/g,
    ),
    ...(/\bmlx[_-]\w/.test(commands) ? ["MLX"] : []),
  ];
  const imported = scripts.flatMap(({ text }) =>
    found(text.replace(/"""[^]*?"""/g, ""), /(?:^[ \t]*import |^[ \t]*from |require\(["']|from ["'])(\w+)/gm),
  );
  const isUsed = (name: string) => [...repeated, ...requires.bins, ...imported].includes(name);
  const sockets = NEED_SOCKETS.filter(isUsed);
  return {
    bins: unique([...repeated, ...asked, ...started.filter(isKnown)]).filter(
      (name) => ![...OF_MACOS, ...INCIDENTAL, ...GATEWAYS, ...sockets].includes(name),
    ),
    sockets,
    databases: DATABASE_CLIENTS.filter(isUsed),
    ofMacos: unique([...OF_MACOS.filter((name) => all.includes(name)), ...apple]).slice(0, 2),
  };
}

/** Those of these programs that are files of the skill, with their paths. */
export function shippedPrograms(
  { body, readme, scripts, manifests, paths }: Sources,
  names: string[],
): [string, string][] {
  const { name, bin } = fieldsOf(jsonIn(manifests.find(({ path }) => path === "package.json")?.text ?? "{}"));
  const declared = typeof bin === "string" ? { [basename(textOf(name) ?? "")]: bin } : fieldsOf(bin);
  const runnable = scripts.filter(({ text }) => text.startsWith("#!")).map(({ path }) => path);
  const aliases = `${body}\n${readme}`.matchAll(/^alias ([\w-]{1,60})=.{0,200}\/([\w.-]{1,60})["']?$/gm);
  const aliased = Array.from(aliases, ([, alias, file]) => `${alias} ${file}`);
  return unique([...names, ...Object.keys(declared)]).flatMap((program): [string, string][] => {
    const listed = textOf(declared[program])?.replace(/^\.\//, "");
    // Its command may be a stub that only imports the build.
    const stub = scripts.find(({ path, text }) => path === listed && text.length < 200)?.text ?? "";
    const built = found(stub, /["']\.\.\/((?:dist|build)\/[\w./-]{1,100})["']/g)[0] ?? listed;
    const source = built && !paths.includes(built) && built.replace(/^(?:dist|build)\/(.*)\.js$/, "src/$1.ts");
    const path =
      paths.find((each) => each === source) ??
      paths.find((each) => each === listed) ??
      runnable.find((each) => aliased.includes(`${program} ${basename(each)}`)) ??
      runnable.find((each) => [basename(each), basename(each, extname(each))].includes(program));
    return path && /^\w[\w.-]*$/.test(program) ? [[program, path]] : [];
  });
}
