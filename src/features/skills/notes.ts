import { dirname } from "node:path";
import { inEnglish } from "../../locales/text.ts";
import { remedyOf, type SkillEntry } from "./entry.ts";
import { givenVariables } from "./supplied.ts";

/** Other agents' tools, and what does their job here. */
export const EQUIVALENTS: [names: string, here: string][] = [
  ["Bash bash shell terminal run_command", "exec"],
  ["process", "exec with background, then the background tool"],
  ["Read read view", "read_file, or skill_load with file for the skill's own files"],
  ["Write write create_file", "write_file"],
  ["Edit edit MultiEdit str_replace", "write_file with old, or exec for the skill's own files"],
  ["apply_patch Grep Glob", "exec"],
  ["WebFetch web_fetch web_extract webfetch", "http_client"],
  ["WebSearch websearch", "web_search"],
  ["message sessions_send", "your reply, send_file for a file, or tell for another member"],
  ["sessions_spawn Task", "the background tool"],
  ["browser", "the browser skill, whose actions have other names"],
  ["memory_get", "memory_read"],
  ["image", "read_file"],
  ["AskUserQuestion", "asking in your reply"],
  [
    "canvas nodes gateway slack discord sessions_list sessions_history TodoWrite",
    "not available, so say so if it is needed",
  ],
];

/** An ordinary word counts only where the text treats it as a tool. */
function isMentioned(name: string, text: string): boolean {
  if (!text.includes(name)) return false;
  if (/_|[a-z][A-Z]/.test(name)) return new RegExp(String.raw`\b${name}\b`).test(text);
  const inCode = /^[A-Z]/.test(name) ? `|\`${name}[\`(]|^allowed-tools:.*\\b${name}\\b` : "";
  return new RegExp(
    String.raw`\b${name}[\x60*]{0,2} (tool\b|(action|pty|command|workdir)[=:])|\b${name}\(\{?\s?action${inCode}`,
    "m",
  ).test(text);
}

function foreignToolsIn(text: string): string {
  const meanings = EQUIVALENTS.flatMap(([names, here]) => {
    const mentioned = names.split(" ").filter((name) => isMentioned(name, text));
    return mentioned.length > 0 ? `${mentioned.join(", ")}: ${here}` : [];
  });
  return meanings.length > 0 ? `It names another agent's tools. Here they are:\n- ${meanings.join("\n- ")}` : "";
}

/** What the model must know to follow, here, instructions that were written for somewhere else. */
export function notesOn({ id, skill, folder, wanted, runsCode, supplied }: SkillEntry, body: string): string[] {
  const { bins = [], shipped = [], packages = [], placeholders = [], corrections = [] } = skill.noticed ?? {};
  const programs = [...bins, ...skill.requires.bins, ...skill.requires.anyBins];
  const hasCommands = bins.length + shipped.length + packages.length > 0 || /```(ba|z)?sh|scripts\//.test(body);
  const listed = (needs: SkillEntry["wanted"]) => needs.map((need) => `- ${inEnglish(remedyOf(need))}`).join("\n");
  const verdicts = listed(wanted.filter(({ verdict }) => verdict));
  const remedies = listed(wanted.filter(({ verdict }) => !verdict));
  const given = givenVariables(supplied);
  return [
    verdicts && `Tell the person this before you use it:\n${verdicts}`,
    foreignToolsIn(body),
    /\b(clawdbot|openclaw|moltbot) (cron|config|message)/.test(body)
      ? `Another gateway's commands do not exist here. For its cron use the cron tool, and for its message your reply. Keys are given with /skill setup ${id}.`
      : "",
    runsCode && hasCommands
      ? `Run its commands with exec and skill "${id}". Leave a file for the person in the folder where exec starts, and use send_file. To change one of its own files, use exec too.`
      : "",
    ...(runsCode ? placeholders.filter(([name]) => given.includes(name)) : []).map(
      ([name, place]) => `Where it takes a key as ${place}, use $${name}, with exec and skill "${id}".`,
    ),
    ...(runsCode ? supplied.files : []).map(
      ({ path }) => `The file that the owner gave it is at ${path.replace(/^\./, "$$SKILL_DIR")}.`,
    ),
    runsCode && supplied.programs.length > 0 && /\b(npx|bunx|uvx|pipx run) /.test(body)
      ? "The commands of its packages are installed. Call them by name, without npx, bunx, uvx or pipx."
      : "",
    runsCode && /\bsource \S*\.env\b/.test(body) && !supplied.files.some(({ path }) => path.endsWith(".env"))
      ? "The variables that it was given are set already. Leave out the sourcing of its .env."
      : "",
    runsCode && packages.some(({ name }) => name === "playwright")
      ? "Playwright comes without its browser. In your own code, launch the host's with executable_path (executablePath) set to what `command -v chromium` prints. Before a script that names none, run `playwright install chromium` once."
      : "",
    runsCode && programs.some((name) => name === "playwright-cli" || name === "agent-browser")
      ? "Its browser ends with the command, so chain a job's steps in one. First run `test $BELLHOP_SANDBOX && export PLAYWRIGHT_MCP_SANDBOX=false;`, which leaves the browser's own sandbox on where there is no other, and export PLAYWRIGHT_MCP_EXECUTABLE_PATH and AGENT_BROWSER_EXECUTABLE_PATH as what `command -v chromium` prints."
      : "",
    runsCode && programs.includes("codex")
      ? "Give Codex </dev/null. If `echo $BELLHOP_SANDBOX` prints 1, commands run in a sandbox, inside which Codex cannot start its own: then give it --sandbox danger-full-access in place of --full-auto. Otherwise never turn its sandbox off."
      : "",
    runsCode && /(?<![\w.~}-])\/workspace\//.test(body)
      ? "There is no /workspace here. Keep what it would keep there under $HOME, with exec."
      : "",
    runsCode && skill.noticed?.serves
      ? "Each command has a network of its own. So start its server with & and call it in the same command, with curl --noproxy '*'."
      : "",
    runsCode && skill.noticed?.signIns.length
      ? 'To sign it in, when the owner asks: run the command with exec and background, in its manual or device mode if it has one. Give them the link or question in its output, and type their answer in with the background tool. If it waits for a redirect to localhost, which only its own command can reach, start it as `COMMAND </dev/null & read -r u; curl -sS "$u"; wait`, and type in the address that fails to load in their browser. Never ask for a password: for that they run it themselves.'
      : "",
    skill.noticed?.obstacles.some(({ kind }) => kind === "skills") && folder
      ? `The installed skills lie in ${dirname(folder)}, and its programs see them once the owner has opened that.`
      : "",
    runsCode && shipped.length > 0
      ? `Its own commands are these files: ${shipped.map((each) => each.join(" is ")).join(", ")}.`
      : "",
    corrections.length > 0
      ? `A reading of its code found these corrections to its text:\n- ${corrections.join("\n- ")}`
      : "",
    remedies && `It may lack these. If the job takes one, say so before you try; the owner can act on it:\n${remedies}`,
  ];
}
