export { adviceOn } from "./advice.ts";
export { accessOf } from "./config.ts";
export { leftOutOf } from "./discover.ts";
export {
  awaitsReview,
  type ProvidedSkill,
  readiness,
  remedyOf,
  type SkillEntry,
  type SkillText,
  whyUnusable,
} from "./entry.ts";
export { locateScript } from "./folder.ts";
export { applyPlan, installedPathOf, removeSkill } from "./install/apply.ts";
export { isOnlyCopy, requireFreeId } from "./install/only-copy.ts";
export { describePlan, planInstall, recordIn } from "./install/plan.ts";
export { fetchSkill } from "./install/resolve.ts";
export { bodyOf } from "./instructions.ts";
export { listSkills, matchSkills, rowOf, type SkillRow } from "./listing.ts";
export { skills } from "./module.ts";
export { SkillRegistry } from "./registry.ts";
export { declaredInvocation } from "./run/invocations.ts";
export { maskLogins } from "./run/login-secrets.ts";
export { runPreview, shownPreview } from "./run/preview.ts";
export { Runner } from "./run/runner.ts";
export { sandboxHost } from "./sandbox-host.ts";
export { describeProblem, type Problem, plainSkill } from "./skill.ts";
export { SkillSet } from "./skill-set.ts";
export { markChanged, setupMarker } from "./supplied.ts";
export const skillSetup = () => import("./setup/operator.ts");
