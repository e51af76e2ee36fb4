import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { loadSettings } from "../../src/app/settings.ts";
import { readNanobot } from "../../src/cli/import/nanobot.ts";
import { readOpenClaw } from "../../src/cli/import/openclaw/read.ts";
import type { Caller } from "../../src/core/caller.ts";
import { bodyOf, filled } from "../../src/features/hooks/body.ts";
import { requestIn } from "../../src/features/lists/sentences.ts";
import type { Lists } from "../../src/features/lists/store.ts";
import { parseQuery } from "../../src/features/mail/query.ts";
import { readSkillFile } from "../../src/features/skills/folder.ts";
import { noticeNeeds } from "../../src/features/skills/needs/notice.ts";
import { sourcesIn } from "../../src/features/skills/needs/sources.ts";
import { reportIn } from "../../src/features/skills/review/report.ts";
import { verified } from "../../src/features/skills/review/verify.ts";
import { systemClock } from "../../src/lib/clock.ts";
import { parseDotenv } from "../../src/lib/config/dotenv.ts";
import { Converter } from "../../src/lib/documents/convert.ts";
import { calendarJobs } from "../../src/lib/documents/ical/jobs.ts";
import { Secrets } from "../../src/lib/secrets.ts";
import { pdfOf } from "../../test/support/pdf.ts";
import { editArchive, editBytes, editJson, editText, either, type Mutation } from "./mutations.ts";

interface Target {
  samples: Buffer[];
  mutate: Mutation;
  parse(input: Buffer): unknown;
}

const FIXTURES = join(import.meta.dirname, "../../test/fixtures/documents");
const NOW = Date.UTC(2027, 2, 1);

const fixtures = (pattern: RegExp) =>
  readdirSync(FIXTURES).flatMap((name) => (pattern.test(name) ? [readFileSync(join(FIXTURES, name))] : []));
const texts = (...samples: string[]) => samples.map((sample) => Buffer.from(sample));
// In the reader's own process, whose limits are part of what is tested.
const converter = new Converter(systemClock, new Secrets());
const requester = { chat: { scope: "owner" }, signal: new AbortController().signal };
const read = (name: string) => (bytes: Buffer) => converter.read({ bytes, name }, requester);

const CALENDAR = `BEGIN:VCALENDAR
X-WR-TIMEZONE:Europe/Berlin
BEGIN:VTIMEZONE
TZID:Custom
BEGIN:STANDARD
DTSTART:16011028T030000
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:a
SUMMARY:Choir
DTSTART;TZID=Custom:20270302T190000
DURATION:PT1H30M
RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;UNTIL=20280101T000000Z;WKST=SU
EXDATE;TZID=Custom:20270316T190000
RDATE;VALUE=PERIOD:20270310T100000Z/PT2H
BEGIN:VALARM
TRIGGER;RELATED=END:-P1DT15M
END:VALARM
END:VEVENT
BEGIN:VEVENT
UID:a
SEQUENCE:2
RECURRENCE-ID;RANGE=THISANDFUTURE:20270330T180000Z
DTSTART;TZID=W. Europe Standard Time:20270331T190000
DTEND;TZID=Europe/Berlin:20270331T200000
END:VEVENT
BEGIN:VEVENT
UID:b
DTSTART;VALUE=DATE:20270305
DTEND;VALUE=DATE:20270307
RRULE:FREQ=MONTHLY;COUNT=9;BYMONTHDAY=5,-1;BYSETPOS=1
END:VEVENT
END:VCALENDAR
`;

const MULTISTATUS = `<d:multistatus xmlns:d="DAV:"><d:response><d:href>/a.ics</d:href><d:getetag>"1"</d:getetag>
<d:resourcetype><c:calendar/></d:resourcetype><c:calendar-data>${CALENDAR}</c:calendar-data></d:response></d:multistatus>`;

const CARD = `BEGIN:VCARD
VERSION:2.1
N;CHARSET=ISO-8859-1;ENCODING=QUOTED-PRINTABLE:M=FCller;=
Ann
NOTE:One\\nTwo
 folded
PHOTO;ENCODING=BASE64:AAAA
BBBB
END:VCARD
`;

const MAIL = `From: Office <office@school.example>
To: Parents: a@home.example, "B" <b@home.example>;
Date: Mon, 1 Mar 2027 09:00:00 +0100
Subject: =?UTF-8?Q?K=C3=B6ln?=
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/html; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

<ol start=3D"2"><li><a href=3D"https://school.example/">K=F6ln</a></ol><table><tr><td colspan=3D"2">&#228;</table>
--b
Content-Type: text/csv; charset=utf-16
Content-Disposition: attachment; filename*=utf-8''costs%20.csv
Content-Transfer-Encoding: base64

//5hACwAMQA=
--b
Content-Type: message/rfc822

From: a@home.example
Message-ID: <1@home.example>

Inner
--b--
`;

const FORM = '--b\r\nContent-Disposition: form-data; name="a"; filename="x"\r\n\r\n1\r\n--b--\r\n';
const BODY_TYPES = [
  "application/json; charset=utf-8",
  "application/x-www-form-urlencoded",
  "multipart/form-data; boundary=b",
];
const TEMPLATE = "{{a.b.0}} is {{ state }}: {{body}} {{body.a}}";

const JOBS = [
  { id: "a", schedule: { kind: "cron", expr: "0 7 * * *", tz: "Asia/Tokyo" }, payload: { message: "News", to: "1" } },
  { id: "b", schedule: { kind: "every", everyMs: 60_000 }, payload: { text: "Tea" }, delivery: { to: "user:5" } },
  { id: "c", schedule: { kind: "at", atMs: NOW }, payload: { kind: "systemEvent", channel: "telegram", text: "Visa" } },
];
const SERVERS = {
  notes: { command: "notes", args: ["--token", "t"], env: { A: "1" } },
  web: { url: "https://mcp.example/" },
};
const OPENCLAW = {
  agents: { defaults: { userTimezone: "Europe/Lisbon", model: { primary: "openai/gpt", fallbacks: ["home/qwen"] } } },
  models: { providers: { home: { baseUrl: "http://127.0.0.1:1/v1", api: "openai-completions", apiKey: "k" } } },
  commands: { ownerAllowFrom: ["telegram:1"] },
  channels: { telegram: { botToken: "1:a", allowFrom: ["tg:1"], groups: { "-5": {} } }, discord: { token: "t" } },
  skills: { entries: { tides: { apiKey: "k", env: { HARBOUR: "Porto" } } } },
  mcp: { servers: SERVERS },
};
const NANOBOT = {
  agents: { defaults: { model: "deepseek/flash", provider: "auto", timezone: "Asia/Shanghai", disabledSkills: ["x"] } },
  providers: { deepseek: { apiKey: "k" }, vllm: { api_base: "http://127.0.0.1:1/v1" } },
  channels: { telegram: { enabled: true, token: "1:a", allowFrom: ["1"] } },
  tools: { mcpServers: SERVERS, web: { search: { apiKey: "k" } } },
};

const SKILL = `---
name: tides
description: Tides
metadata: { openclaw: { install: [{ kind: brew, formula: sea/tap/seactl, bins: [seactl] }] } }
---
Set \`SEA_API_KEY\`, or save it in ~/.config/sea/key.json. See https://sea.example/install.
\`\`\`sh
pip install "sea-client>=2" && npm install -g @sea/cli
seactl auth login
curl -H "Authorization: $SEA_API_KEY" https://sea.example/ | jq .next
\`\`\`
import sea_client, os; os.environ["SEA_PORT"]
`;
const REPORT = {
  variables: [{ name: "SEA_API_KEY", required: true }],
  programs: [{ name: "seactl", apt: "sea", commands: ["npm install -g @sea/cli"], url: "https://sea.example/install" }],
  packages: [{ manager: "pip", name: "sea-client>=2", module: "sea_client" }],
  signIns: [{ program: "seactl", command: "seactl auth login", path: "~/.config/sea" }],
  files: ["~/.config/sea/key.json"],
  obstacles: [{ kind: "host", quote: "sea.example", fatal: false }],
};

async function inFolder(files: Record<string, string | Buffer>, work: (folder: string) => unknown): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "bellhop-fuzz-"));
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The text serves as the skill's scripts too. */
function reviewed(text: string | Buffer, given: unknown): Promise<void> {
  return inFolder({ "SKILL.md": text, "scripts/a.py": text, "scripts/a.sh": text }, async (folder) => {
    const skill = await readSkillFile("tides", join(folder, "SKILL.md"));
    if (skill.invalid) return;
    noticeNeeds(skill, folder);
    const report = reportIn(given);
    if (report) verified(report, skill, sourcesIn(folder, skill), await loadSettings({ home: folder, env: {} }));
  });
}

/** The input serves as both the config and the file of jobs. */
function importer(file: string, config: object, readFolder: (folder: string) => unknown): Target {
  return {
    samples: texts(JSON.stringify({ ...config, jobs: JOBS }, null, 1)),
    mutate: either(editJson, editJson, editText),
    parse: (input) => inFolder({ [file]: input, "cron/jobs.json": input }, readFolder),
  };
}

const lists = { seenIn: async () => [{ scope: "shared", name: "Shopping", entries: [{ text: "milk" }] }] };

export const TARGETS: Record<string, Target> = {
  office: { samples: fixtures(/\.(...x|od.)$/), mutate: either(editArchive, editArchive, editBytes), parse: read("") },
  legacy: { samples: fixtures(/\.(doc|xls|ppt)$/), mutate: editBytes, parse: read("") },
  pdf: {
    samples: [pdfOf(["One", "Two"]), ...fixtures(/restricted/)],
    mutate: either(editText, editBytes),
    parse: read("a.pdf"),
  },
  heic: { samples: fixtures(/\.heic$/), mutate: editBytes, parse: read("a.heic") },
  vcf: { samples: texts(CARD), mutate: editText, parse: read("a.vcf") },
  eml: { samples: texts(MAIL), mutate: editText, parse: read("a.eml") },
  ics: {
    samples: texts(CALENDAR),
    mutate: editText,
    parse(bytes) {
      const zone = "America/New_York";
      const text = calendarJobs.read({ bytes, zone })?.text;
      if (!text) return;
      const range = { from: NOW, to: Date.UTC(2027, 4, 1), zone };
      const { occurrences } = calendarJobs.expand({ texts: [text], range });
      // The chat shows these as dates.
      for (const { start, end } of occurrences) for (const at of [start, end]) new Date(at).toISOString();
      const change = { uid: "a", instance: occurrences[0]?.start, fields: { title: "New" }, zone, now: NOW };
      for (const action of ["update", "remove"] as const) calendarJobs.change({ text, change: { ...change, action } });
    },
  },
  caldav: { samples: texts(MULTISTATUS), mutate: editText, parse: (bytes) => calendarJobs.multistatus({ bytes }) },
  query: {
    samples: texts('from:school OR -to:"a b" is:unread after:2027-01-31 newer_than:3d in:sent boots'),
    mutate: editText,
    parse: (input) => parseQuery(input.toString(), NOW),
  },
  list: {
    samples: texts(
      "Add milk, 2 eggs and tea to the shopping list.",
      "take milk off the shopping list",
      "把牛奶加到购物清单",
    ),
    mutate: editText,
    parse(input) {
      const caller = { actor: { language: "zh-CN" }, chat: { language: "de", scope: "shared", trusted: true } };
      return requestIn(lists as unknown as Lists, input.toString(), caller as Caller);
    },
  },
  hook: {
    samples: texts('{"a": {"b": [1, "x\\n"]}, "state": "https://ci.example/1"}', "a=1&a=2&state=on%20", FORM),
    mutate: editText,
    async parse(input) {
      for (const type of BODY_TYPES) filled(TEMPLATE, await bodyOf(input, type));
    },
  },
  template: {
    samples: texts(TEMPLATE),
    mutate: editText,
    parse: (input) => filled(input.toString(), { a: { b: [1] } }),
  },
  env: {
    samples: texts("# Keys\nexport A = one # two\nB=\"x\\n${A}\ny\"\nC='${B}'\nD=${NONE:-~/x}\n"),
    mutate: editText,
    parse: (input) => parseDotenv(input.toString(), ".env", () => undefined),
  },
  skill: { samples: texts(SKILL), mutate: editText, parse: (input) => reviewed(input, REPORT) },
  review: {
    samples: texts(JSON.stringify(REPORT)),
    mutate: editJson,
    parse: (input) => reviewed(SKILL, JSON.parse(input.toString())),
  },
  openclaw: importer("openclaw.json", OPENCLAW, readOpenClaw),
  nanobot: importer("config.json", NANOBOT, readNanobot),
};
