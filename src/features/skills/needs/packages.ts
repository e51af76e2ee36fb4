import { isBuiltin } from "node:module";
import { basename } from "node:path";
import { jsonIn } from "../../../lib/json.ts";
import { fieldsOf, unique } from "../read/values.ts";
import type { Package } from "../skill.ts";
import { argumentsOf, found, type Sources, textsIn } from "./sources.ts";

// Only a name with a version, so that nothing can pass for an option, a path or an address.
const NPM_PACKAGE = /^((?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*)(?:@[\w^~<>=*][\w^~<>=*.| +-]*)?$/;
const PIP_PACKAGE = /^([a-z\d][\w.-]*)(?:\[[\w,-]+\])?(?:[<>=~!]=?[\w.*+]+,?)*$/i;
const NOT_A_PACKAGE =
  /^(pip|npm|pathlib|package|packages|package-name|dependencies|and|or|the|to|in|first|clawd?hub|clawdbot|openclaw|moltbot|bellhop)$|\.(txt|whl|tgz)$/i;

// Such a module is someone's own file, or part of several packages. The package of that name would be a stranger's.
const UNCERTAIN =
  /^(google|azure|scripts?|tools?|utils?|lib|src|app|core|common|conf|config|settings|helpers?|models?|main|uploader|spoon|win32\w*|(my|your|module)_\w+)$/;

const STANDARD_LIBRARY = new Set(
  `__future__ abc argparse array ast asyncio atexit audioop base64 binascii bisect builtins bz2 cProfile calendar cgi cmath cmd
  code codecs collections colorsys concurrent configparser contextlib contextvars copy csv ctypes curses dataclasses datetime
  dbm decimal difflib dis distutils doctest email encodings enum errno faulthandler fcntl filecmp fileinput fnmatch fractions
  ftplib functools gc getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr importlib
  inspect io ipaddress itertools json keyword linecache locale logging lzma mailbox marshal math mimetypes mmap msvcrt
  multiprocessing netrc ntpath numbers operator optparse os pathlib pdb pickle pkgutil platform plistlib poplib posixpath
  pprint pstats pty pwd py_compile queue quopri random re readline reprlib resource runpy sched secrets select selectors
  shelve shlex shutil signal site smtplib socket socketserver sqlite3 ssl stat statistics string struct subprocess sys
  sysconfig syslog tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize tomllib traceback
  tracemalloc tty types typing unicodedata unittest urllib uuid venv warnings wave weakref webbrowser winreg winsound wsgiref
  xml xmlrpc zipfile zipimport zlib zoneinfo`.split(/\s+/),
);

/** Modules whose package has another name. */
const DISTRIBUTIONS = new Map(
  `PIL:Pillow yaml:PyYAML bs4:beautifulsoup4 cv2:opencv-python-headless sklearn:scikit-learn skimage:scikit-image
  dotenv:python-dotenv dateutil:python-dateutil docx:python-docx pptx:python-pptx fitz:PyMuPDF jwt:PyJWT serial:pyserial
  Crypto:pycryptodome OpenSSL:pyOpenSSL nacl:PyNaCl git:GitPython github:PyGithub magic:python-magic attr:attrs
  telegram:python-telegram-bot discord:discord.py websocket:websocket-client whisper:openai-whisper socks:PySocks
  googleapiclient:google-api-python-client google.genai:google-genai google.generativeai:google-generativeai
  google.oauth2:google-auth google.auth:google-auth psycopg2:psycopg2-binary paho:paho-mqtt dns:dnspython
  whois:python-whois readability:readability-lxml frontmatter:python-frontmatter slugify:python-slugify zmq:pyzmq
  mysql:mysql-connector-python community:python-louvain ens:web3 neo3:neo-mamba solcx:py-solc-x spoon_ai:spoon-ai-sdk`
    .split(/\s+/)
    .map((pair) => pair.split(":") as [string, string]),
);

export function packageFrom(manager: Package["manager"], spec: string, module?: string): Package[] {
  const [, name] = (manager === "npm" ? NPM_PACKAGE : PIP_PACKAGE).exec(spec) ?? [];
  if (!name || NOT_A_PACKAGE.test(name)) return [];
  return [{ manager, spec, name: manager === "pip" ? name.toLowerCase().replace(/[_.]/g, "-") : name, module }];
}

/** Those that its manifests list come first, since they give versions. */
export function packagesIn(sources: Sources): Package[] {
  return [...nodePackages(sources), ...pythonPackages(sources)];
}

/** A program that the text also runs through `npx`, by its package's name. */
export function npxPackagesFor(programs: string[], body: string): Package[] {
  const packages = found(body, /\bnpx (?:-y |--yes )?([\w@][\w@./-]*\w)/g).flatMap((spec) => packageFrom("npm", spec));
  return programs.flatMap((program) => {
    const giving = packages.find(({ name }) => `-${name.replace(/[@/]/g, "-")}-`.includes(`-${program}-`));
    return giving ? { ...giving, bins: [program] } : [];
  });
}

function nodePackages({ body, scripts, manifests, paths }: Sources): Package[] {
  const listed = manifests.flatMap(({ path, text }) =>
    path.endsWith(".json") ? Object.entries(fieldsOf(fieldsOf(jsonIn(text)).dependencies)) : [],
  );
  const imports = /^(?:import (?!type )[^"'\n]{0,200}|\} from )["']([^"'\n]+)["']|\brequire\(["']([^"'\n]+)["']\)/gm;
  const imported = textsIn(scripts, "node")
    .flatMap((text) => found(text, imports))
    .filter((name) => !isBuiltin(name) && !name.includes(":") && name !== "bun")
    .map((name) => name.split("/", name.startsWith("@") ? 2 : 1).join("/"));
  const bringsThem = paths.some((path) => basename(path) === "node_modules");
  const own = [...listed.map(([name, range]) => `${name}@${String(range)}`), ...imported];
  // Without -g it is meant for the person's own project.
  const global = argumentsOf(body, /(?:npm|pnpm|bun) (?:install|i|add)/).filter((words) =>
    words.some((word) => word === "-g" || word === "--global"),
  );
  return [...(bringsThem ? [] : own), ...global.flat()].flatMap((spec) => packageFrom("npm", spec));
}

function pythonPackages({ body, blocks, scripts, manifests, paths }: Sources): Package[] {
  const code = textsIn(scripts, "python");
  const listed = [...manifests, ...scripts].flatMap(({ path, text, language }) => {
    if (path.endsWith(".txt")) return text.split("\n").map((line) => line.replace(/[#;].*/, ""));
    // A script's own header has the same list as pyproject.toml.
    const list = /^(?:# )?dependencies = \[((?:[^\]"']|"[^"\n]*"|'[^'\n]*'){0,2000})\]/m.exec(text)?.[1] ?? "";
    return language === "node" ? [] : found(list, /"([^";]+)[^"]*"|'([^';]+)[^']*'/g);
  });
  const told = argumentsOf(body, /pip3? install|pipx install|uv tool install/).flatMap((words) =>
    words.filter(
      (_, at) => !/^-(?!U$|q$|-(user|upgrade|break-system-packages|quiet|system)$)/.test(words[at - 1] ?? ""),
    ),
  );
  const local = new Set(paths.map((path) => basename(path, ".py")));
  // The examples of a skill that neither runs nor installs anything are for the person's own project.
  const modules = unique(
    [...code, ...(code.length + told.length > 0 ? textsIn(blocks, "python") : [])].flatMap(modulesIn),
  );
  const imported = modules
    .filter((name) => !STANDARD_LIBRARY.has(name) && !local.has(name) && !UNCERTAIN.test(name))
    .flatMap((module) => packageFrom("pip", DISTRIBUTIONS.get(module) ?? module, module));
  const named = [...listed, ...told].flatMap((spec) => packageFrom("pip", spec.replaceAll(" ", "")));
  // A list knows the packages' names better than their modules do, and may leave out what a script can do without.
  const atTop = code.flatMap((text) => modulesIn(text.replace(/^[ \t].*/gm, "")));
  const isListed = listed.some((spec) => spec.trim());
  const isNamed = ({ name }: Package) => named.some((each) => each.name.includes(name));
  return [
    ...named.map((each) => ({ ...each, module: imported.find(({ name }) => name === each.name)?.module })),
    ...imported.filter((each) => !isNamed(each) && (!isListed || atTop.includes(each.module ?? ""))),
  ];
}

function modulesIn(code: string): string[] {
  const text = code.replace(/"""[^]*?"""/g, "");
  const plain = found(text, /^[ \t]*import ([\w., ]+)(?:#.*)?$/gm).flatMap((list) => list.split(","));
  const google = found(text, /^[ \t]*from google import (\w+)/gm).map((name) => `google.${name}`);
  return [...plain, ...google, ...found(text, /^[ \t]*from (\w[\w.]*) import /gm)].map((written) => {
    const [first = "", second] = (written.trim().split(" ")[0] ?? "").split(".");
    return DISTRIBUTIONS.has(`${first}.${second}`) ? `${first}.${second}` : first;
  });
}
