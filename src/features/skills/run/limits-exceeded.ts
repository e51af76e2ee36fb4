import { constants } from "node:os";
import { MEGABYTE } from "../../../lib/processes/disk.ts";
import type { SandboxedResult } from "../../../lib/processes/sandbox.ts";
import type { SkillsConfig } from "../config.ts";
import type { Invocation } from "./invocations.ts";

const OUT_OF_MEMORY =
  /MemoryError|cannot allocate|allocation failed|out of memory|memory (is )?exhausted|bad_alloc|requires the JIT/i;
const OUT_OF_PROCESSES =
  /fork.*(unavailable|retry)|BlockingIOError: \[Errno 11\] Resource|pthread_create|can(no|')t (fork|start new thread)|spawn.*EAGAIN/i;
const FILE_TOO_LARGE = /file too large|file size limit|EFBIG/i;

/** Names the limits that a program has exceeded. The program itself sees only system errors. */
export function limitsExceeded(
  result: SandboxedResult,
  invocation: Pick<Invocation, "entry">,
  limits: SkillsConfig["limits"],
): string[] {
  const { stoppedFor, exitCode, deleted, roomBytes } = result;
  const complaint = result.stderr.slice(-10_000);
  const section = invocation.entry ? `skills.access.${invocation.entry.id}.limits` : "skills.limits";
  const raise = (key: keyof typeof limits) => `The owner can raise ${section}.${key} in config.yml.`;
  const wroteTooMuch =
    stoppedFor === "files" || exitCode === 128 + constants.signals.SIGXFSZ || FILE_TOO_LARGE.test(complaint);
  const room = Math.max(0, Math.floor(roomBytes / MEGABYTE));
  const lines = [
    OUT_OF_MEMORY.test(complaint) && `A process may have ${limits.memory_mb} MB. ${raise("memory_mb")}`,
    (stoppedFor === "processes" || OUT_OF_PROCESSES.test(complaint)) &&
      `It may have ${limits.processes} processes. ${raise("processes")}`,
    (stoppedFor === "temporary" || (stoppedFor !== "disk" && /no space left|ENOSPC/i.test(complaint))) &&
      `/tmp holds ${limits.temp_mb} MB. ${raise("temp_mb")}`,
    wroteTooMuch &&
      `There was room for ${room} MB more: this chat's files may take ${limits.files_mb} MB, as far as the disk allows. ` +
        `Delete some first. ${raise("files_mb")}`,
    deleted.length > 0 && `To make room, some of its new files were deleted, among them: ${deleted.join(", ")}`,
  ];
  return lines.filter((line) => line !== false);
}
