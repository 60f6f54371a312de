import type { AuditRecord } from "../records.ts";
import { duration, type Mask, maskedArguments, preview, remembering } from "./format.ts";
import type { Recorded } from "./recorded.ts";
import { rolesOf } from "./requests.ts";

const RESULT_WIDTH = 200;

interface Execution {
  call: AuditRecord<"tool_call">;
  allowedBy?: string;
  decision?: AuditRecord<"policy_decision">;
  end?: Extract<AuditRecord<"tool_event">, { event: "finished" }>;
}

/** What the agent did, in order: each call's whole arguments, who decided, and the start of its result. */
export function tools(audit: Recorded, mask: Mask): string[] {
  const roleOf = rolesOf(audit);
  const named = remembering(mask.text);
  const lines = executionsOf(audit).flatMap(({ call, allowedBy, decision, end }) => {
    const who = call.session === undefined ? "" : `[${roleOf(call.session)}] `;
    const facts = [
      `${end?.outcome ?? "no outcome recorded"}${end?.ms === undefined ? "" : ` in ${duration(end.ms)}`}`,
      allowedBy ? `allowed by ${named(allowedBy)}` : decision && `${decision.verdict} by ${named(decision.by)}`,
      decision?.sandboxed && allowedBy && "sandboxed",
    ];
    const output = end ? preview(audit.text(end.output), RESULT_WIDTH, mask.text) : "";
    return [
      `${who}${call.call} ${named(call.name)} ${maskedArguments(audit.text(call.arguments), mask)}`,
      `    ${facts.filter(Boolean).join(", ")}${output && `: ${output}`}`,
    ];
  });
  return lines.length > 0 ? lines : ["No tool was called."];
}

function executionsOf({ records }: Recorded): Execution[] {
  const executions = new Map<string, Execution>();
  for (const record of records) {
    if (!("call" in record)) continue;
    const key = `${record.session} ${record.call}`;
    const execution = executions.get(key);
    if (record.kind === "tool_call") executions.set(key, { call: record });
    else if (!execution) continue;
    else if (record.kind === "policy_decision") execution.decision = record;
    else if (record.kind === "tool_event" && record.event === "started") execution.allowedBy = record.by;
    else if (record.kind === "tool_event" && record.event === "finished") execution.end = record;
  }
  return [...executions.values()];
}
