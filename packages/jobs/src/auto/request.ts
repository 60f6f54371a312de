import { CambiumError, type SessionContext } from "@cambium/protocol";
import { misuse, parseFlags } from "../agents/flags.ts";

/** The kind of the fact that holds an `AutoRecord`. */
export const AUTO = "auto";

export type Request = {
  /** `null` continues the conversation's task. */
  goal: string | null;
  exec: boolean;
  loops: number | null;
  until: string | null;
};

export type StopKind =
  | "done"
  | "blocked"
  | "escalated"
  | "no_verdict"
  | "stalled"
  | "loops"
  | "tool_calls"
  | "time"
  | "cost"
  | "tokens"
  /** One of the session's own limits, such as `--max-turns`. */
  | "limit"
  | "interrupted"
  | "failed";

export type Stop = { kind: StopKind; reason: string };

/** Written as each iteration begins, and at the stop. One without a stop is of a run whose process died. */
export type AutoRecord = Request & {
  iterations: number;
  stop?: Stop;
  report?: string;
  changed?: string[];
  tests?: string[];
};

const GRAMMAR = {
  switches: ["exec"],
  valued: ["loops", "until"],
  quoted: ["until"],
  usage: '/auto [--exec] [--loops N] [--until "COMMAND"] [GOAL], /auto status or /auto resume',
};

/** None of these starts a run, so none has to wait for one. */
export const ABOUT_A_RUN = /^(off|stop|cancel|help|status)$/i;

export function recordOf({ state }: SessionContext): AutoRecord | undefined {
  return state.facts[AUTO] as AutoRecord | undefined;
}

export function requestOf(args: string, session: SessionContext): Request | "status" {
  if (args.toLowerCase() === "status") return "status";
  const { flags, text } = parseFlags(args.replace(/^resume\s+(--.*)$/is, "$1 resume"), GRAMMAR);
  // Taken as goals, these would start the very thing that they ask about.
  if (ABOUT_A_RUN.test(text)) throw misuse(`"${text}" is not a goal. To stop a run, interrupt it.`, GRAMMAR);
  const loops = flags.get("loops");
  if (loops !== undefined && !/^[1-9]\d{0,8}$/.test(loops))
    throw misuse(`--loops needs a whole number above 0, not "${loops}".`, GRAMMAR);
  const resumed = text.toLowerCase() === "resume";
  const last = resumed ? recordOf(session) : undefined;
  if (resumed && !last) throw new CambiumError("failed", "There is no run to resume. Start one with /auto GOAL.");
  return {
    goal: last ? last.goal : text || null,
    exec: flags.has("exec") || last?.exec === true,
    loops: loops === undefined ? (last?.loops ?? null) : Number(loops),
    until: flags.get("until") ?? last?.until ?? null,
  };
}
