export {
  backingOf,
  type Child,
  childrenOf,
  claim,
  finish,
  isFinal,
  type Lock,
  OUTCOMES,
  type Result,
  requireBacking,
  requireChild,
  resultOf,
} from "./children.ts";
export { loadPlan, type Plan, type PlanNode, type PlanOptions } from "./plan.ts";
export { type Assignment, type RunOptions, runPlan, type Workforce } from "./run.ts";
export {
  advance,
  backedChild,
  checkBacking,
  childLine,
  handoffLines,
  type Step,
  statusRow,
  stepsOf,
} from "./schedule.ts";
