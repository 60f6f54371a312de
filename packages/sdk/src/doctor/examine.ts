import { type Finding, runChecks } from "@cambium/commands";
import type { CommandResult } from "@cambium/protocol";
import { maskOf } from "../masking.ts";
import { checkCommands, checkConfiguration, checkData, checkGit, checkSandbox } from "./machine.ts";
import { checkMcp } from "./mcp.ts";
import { checkContext, checkKey, checkProvider } from "./model.ts";
import type { Patient } from "./patient.ts";

export type Checks = Record<string, (patient: Patient) => Promise<Finding | readonly Finding[]>>;

/** A feature adds its row here. A check with nothing to say returns no findings. */
const CHECKS: Checks = {
  config: checkConfiguration,
  provider: checkProvider,
  key: checkKey,
  context: checkContext,
  git: checkGit,
  sandbox: checkSandbox,
  data: checkData,
  commands: checkCommands,
  mcp: checkMcp,
};

/** Runs every check, or with a call says which rule decides it. */
export async function examine(patient: Patient, call: string, checks: Checks = CHECKS): Promise<CommandResult> {
  const { services, venue, broken } = patient;
  const mask = maskOf(services);
  if (call !== "") {
    // The defaults' verdict would not be the user's.
    if (broken) throw broken;
    const explanation = mask.json(await services.policy.explain(call, venue));
    return { text: explanation.text, data: explanation };
  }
  const { text, ok, data } = await runChecks(
    Object.entries(checks).map(([name, check]) => ({ name, run: () => check(patient) })),
  );
  return { text: mask.text(text), ok, data: mask.json(data) };
}
