import type { CommandContext, Feature, JsonObject, SessionContext } from "@cambium/protocol";
import type { AgentSettings } from "../agents/settings.ts";
import { ABOUT_A_RUN, requestOf } from "./request.ts";
import type { Run } from "./run.ts";

export interface Supervision {
  /** `pass` means that the monitor gave no clear verdict in time. */
  assess(
    evidence: JsonObject,
    signal: AbortSignal,
  ): Promise<{ verdict: "continue" | "stop" | "escalate" | "pass"; reason: string }>;
  end(): void;
}

export interface ProjectWatch {
  /** The files that differ from the first look, each with a mark that changes with its content. */
  look(written: readonly string[], signal: AbortSignal): Promise<Map<string, string>>;
  close(): Promise<void>;
}

export interface Standing {
  mode: string;
  planning: boolean;
  plan: string | undefined;
  sandboxed: boolean;
}

export interface AutoOptions {
  settings: Pick<AgentSettings, "auto">;
  /** Puts the session's calls under the monitor until the supervision ends. */
  supervise(session: SessionContext, terms: { exec: boolean; onBlocked(reason: string): void }): Supervision;
  /** What the policy holds for the session now. */
  standing(context: CommandContext): Promise<Standing>;
  /** Without one, only the edits of the file tools are seen. */
  watch(session: SessionContext): Promise<ProjectWatch | undefined>;
  shell(command: string, context: CommandContext): Promise<{ ok: boolean; text: string }>;
}

export function autoFeature(options: AutoOptions): Feature {
  const runs = new WeakMap<SessionContext, Run>();

  /** A child that serves no call was started by a person, and is no part of the run. */
  function runOf(session: SessionContext): Run | undefined {
    if (!session.parent) return runs.get(session);
    return session.info.parent?.call ? runOf(session.parent) : undefined;
  }

  return {
    commands: [
      {
        name: "auto",
        usage: "[options] [GOAL] | status | resume",
        description: [
          "Work unattended under the monitor until the goal, or else the current task, is done.",
          "  --exec             let the monitor allow commands and code",
          "  --loops N          stop after N iterations",
          '  --until "COMMAND"  the goal is met when this command succeeds',
        ].join("\n"),
        immediate: (args) => ABOUT_A_RUN.test(args),
        effects(args, session) {
          const request = requestOf(args, session);
          if (request === "status") return [];
          const check = request.until === null ? [] : [{ kind: "command" as const, command: request.until }];
          return [{ kind: "consent", reason: "Only an operator can start an unattended run." }, ...check];
        },
        run: async (args, context) => (await import("./command.ts")).auto(args, context, options, runs),
      },
    ],
    async beforeRequest({ session }) {
      runOf(session)?.beforeRequest(session);
    },
    aroundCall: (allowed, run) => runOf(allowed.context.session)?.aroundCall(allowed, run) ?? run(),
  };
}
