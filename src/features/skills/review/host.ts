import type { Settings } from "../../../core/settings.ts";
import { SECOND } from "../../../lib/clock.ts";
import { findProgram } from "../../../lib/processes/programs.ts";
import { minimalEnvironment, runProcess } from "../../../lib/processes/run-process.ts";
import { found, type Sources } from "../needs/sources.ts";
import { type Report, SYSTEM_PACKAGE } from "./report.ts";

/** A package that every release has, and hardly anyone installs. */
const EVERYWHERE = "hello";

// Parsing runs none of a script's code.
const PARSE = `import ast, json, sys
for path, text in json.load(sys.stdin.buffer):
    try: ast.parse(text)
    except SyntaxError as error: print(f"{path}:{error.lineno}: {error.msg}: {(error.text or '').strip()}"[:300])`;

/** A script may use syntax that is newer than these. */
export async function interpreterVersions(settings: Settings): Promise<string> {
  return [`Node ${process.versions.node}`, await outputOf(["python3", "--version"], settings)]
    .filter(Boolean)
    .join(" and ");
}

/** A line for each script that the host's Python cannot parse. A model overlooks that among thousands of lines. */
export async function syntaxErrorsIn({ scripts }: Sources, settings: Settings): Promise<string> {
  const files = scripts.flatMap(({ path, text, language }) => (language === "python" ? [[path, text]] : []));
  return files.length > 0 ? outputOf(["python3", "-I", "-c", PARSE], settings, JSON.stringify(files)) : "";
}

/** The packages of one release of Debian or Ubuntu are not those of another. */
export async function withoutAbsentPackages(report: Report, settings: Settings): Promise<Report> {
  const names = (report.programs ?? []).flatMap(({ apt }) => (apt && SYSTEM_PACKAGE.test(apt) ? apt : []));
  if (names.length === 0) return report;
  const policy = await outputOf(["env", "LC_ALL=C", "apt-cache", "policy", EVERYWHERE, ...names], settings);
  const offered = found(policy, /^(\S+):\n.*\n +Candidate: (?!\(none\))/gm);
  // Without its lists, as in a container, apt knows only what is installed.
  if (!offered.includes(EVERYWHERE)) return report;
  const programs = report.programs?.map((each) =>
    offered.includes(each.apt ?? "") ? each : { ...each, apt: undefined },
  );
  return { ...report, programs };
}

async function outputOf([name = "", ...args]: string[], { env, clock }: Settings, input?: string): Promise<string> {
  const program = findProgram(name, env);
  if (!program) return "";
  const spec = { command: [program, ...args], input, cwd: "/", env: minimalEnvironment(env), timeoutMs: 10 * SECOND };
  return (await runProcess(spec, clock)).stdout.trim();
}
