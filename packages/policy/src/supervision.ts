import type { JsonObject, SessionContext } from "@cambium/protocol";
import type { Hearing } from "./hearing.ts";
import type { MonitorRuling } from "./monitor.ts";
import type { PolicyOptions } from "./options.ts";
import type { Part } from "./part.ts";

export interface Supervisor {
  /** Whether the monitor may rule on commands and code. Otherwise they are refused. */
  exec: boolean;
  /** Told of a call that only a person could allow. The call is refused, and nobody is asked. */
  onBlocked(reason: string): void;
}

export interface Supervision {
  assess(evidence: JsonObject, signal: AbortSignal): Promise<MonitorRuling<"continue" | "stop" | "escalate">>;
  end(): void;
}

export interface Supervisors {
  supervise(session: SessionContext, supervisor: Supervisor): Supervision;
  of(session: SessionContext): Supervisor | undefined;
}

/** Kept in memory, so that no restart finds a conversation still running unattended. */
export function createSupervisors(options: PolicyOptions): Supervisors {
  const active = new WeakMap<SessionContext, Supervisor>();

  function of(session: SessionContext): Supervisor | undefined {
    const { parent, info } = session;
    if (!parent) return active.get(session);
    // A child that serves no call was started by a person, and is no part of the run.
    return info.kind === "monitor" || !info.parent?.call ? undefined : of(parent);
  }

  return {
    of,
    supervise(session, supervisor) {
      active.set(session, supervisor);
      return {
        assess: async (evidence, signal) =>
          (await import("./monitor.ts")).assessProgress({ session, evidence, signal }, options),
        end: () => void active.delete(session),
      };
    },
  };
}

/** The monitor sees every change, and stands in for a person only where nothing but the mode would have asked one. */
export function supervisedVerdict(
  { verdict, rulings, court, parts }: Hearing & { parts: Part[] },
  { exec }: Supervisor,
): Partial<Hearing> {
  if (verdict === "deny") return {};
  if (!exec && parts.some(({ byProgram, kind, readOnly }) => byProgram || (kind === "other" && !readOnly)))
    return { verdict: "deny", by: "auto", reason: "This run may not execute commands or code.", hint: "/auto --exec" };
  if (verdict === "allow") return parts.every((part) => part.readOnly) ? {} : { verdict: "review" };
  const routine = rulings.every((ruling) => ruling.verdict === "allow" || ruling.by === `${court.mode} mode`);
  return routine && court.side !== "outside" ? { verdict: "review" } : {};
}
