import {
  type CallBlock,
  CambiumError,
  type CommandResult,
  callsOf,
  type Entry,
  type SessionContext,
  textOf,
} from "@cambium/protocol";
import { duration, type Mask, preview } from "./format.ts";

const DEFAULT_COUNT = 20;
const WIDTH = 120;

interface Execution {
  call: CallBlock;
  start?: Entry<"call_start">;
  end?: Entry<"result">;
}

/** `/trace N`. It reads the journal, so it follows forks and rewinds and needs no audit. */
export async function lastCalls(args: string, session: SessionContext, mask: Mask): Promise<CommandResult> {
  if (!/^([1-9]\d*)?$/.test(args))
    throw new CambiumError("config", `/trace takes a number of calls, such as /trace 5, not "${args}".`);
  const count = args === "" ? DEFAULT_COUNT : Number(args);
  const executions = new Map<string, Execution>();
  for await (const entry of session.history(["reply", "call_start", "result"])) {
    if (entry.type === "reply") for (const call of callsOf(entry.blocks)) executions.set(call.label, { call });
    else Object.assign(executions.get(entry.call) ?? {}, entry.type === "result" ? { end: entry } : { start: entry });
    for (const oldest of executions.keys()) {
      if (executions.size <= count) break;
      executions.delete(oldest);
    }
  }

  const data = [...executions.values()].map(({ call, start, end }) => ({
    id: call.label,
    name: call.name,
    arguments: preview(JSON.stringify(mask.json(call.arguments)), WIDTH, (text) => text),
    outcome: end?.outcome ?? (start ? "running" : "waiting"),
    by: start?.allowedBy ?? end?.refusal?.by ?? null,
    ms: start && end ? end.at - start.at : null,
    result: end ? preview(textOf(end.content), WIDTH, mask.text) : "",
  }));
  const lines = data.map(({ id, name, arguments: given, outcome, by, ms, result }) => {
    const decided = by === null ? "" : outcome === "refused" ? ` by ${by}` : `, allowed by ${by}`;
    return `${id} ${name} ${given}\n    ${outcome}${ms === null ? "" : ` in ${duration(ms)}`}${decided}${result && `: ${result}`}`;
  });
  return { text: lines.join("\n") || "No tool has been called in this session.", data };
}
