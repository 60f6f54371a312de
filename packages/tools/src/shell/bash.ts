import {
  CambiumError,
  defineTool,
  type SessionContext,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from "@cambium/protocol";
import * as z from "zod";
import type { Backgrounds } from "./background.ts";
import { createCapture } from "./capture.ts";
import { moveShell, shellDirectory } from "./directory.ts";
import { invocation, isCmd } from "./invocation.ts";
import { type Job, startJob, within } from "./job.ts";
import { resultOf, statusOf, succeeded, takeOutput } from "./outcome.ts";
import { createProgress } from "./progress.ts";
import type { ShellSettings } from "./settings.ts";
import type { Spill } from "./spill.ts";
import { sandboxRemarks } from "./symptoms.ts";

/** Long enough for a background command that cannot start to say so in its own result. */
const BACKGROUND_START_MS = 200;

export interface BashOptions {
  shell: string;
  limits: ShellSettings["shell"];
  backgrounds: Backgrounds;
  openSpill(session: SessionContext): Spill;
}

export function bashTool({ shell, limits, backgrounds, openSpill }: BashOptions): Tool {
  return defineTool({
    name: "bash",
    description:
      `Run a ${isCmd(shell) ? "cmd.exe" : "Bash"} command, without stdin. The directory persists; variables do not. ` +
      `It is killed after \`timeout\` seconds; with none, it moves to the background after ${limits.background_after}. ` +
      "Set `background` for servers, `unsandboxed` only after the sandbox blocked it.",
    groups: ["core", "code"],
    input: z.object({
      command: z.string(),
      timeout: z.number().optional(),
      background: z.boolean().optional(),
      unsandboxed: z.boolean().optional(),
    }),
    effects: ({ command, unsandboxed }, session) => [
      { kind: "command", command, cwd: shellDirectory(session), ...(unsandboxed && { unsandboxed }) },
    ],
    async run({ command, timeout, background = false }, context) {
      const { session, call, exec, signal } = context;
      check(command, timeout);
      signal.throwIfAborted();
      if (background) backgrounds.assertRoom(session);
      const directory = shellDirectory(session);
      const progress = createProgress((text) => session.emit({ type: "progress", call, text }));
      const job = startJob({
        command,
        invocation: invocation(shell, command, directory === context.cwd ? undefined : directory),
        exec,
        output: createCapture(() => openSpill(session)),
        // Some models fill every optional number with 0.
        timeout: timeout ? Math.min(timeout, limits.max_timeout) : undefined,
        background,
        onOutput: progress.write,
      });

      // A timeout stops the job by itself; the margin is for a process that not even KILL ends.
      const patience = job.timeout === undefined ? limits.background_after : job.timeout + 10;
      await within(background ? BACKGROUND_START_MS : patience * 1000, job.shellDone, signal);
      if (signal.aborted) await job.stop("interrupt");
      else if (job.exit) await within(0, job.done);
      progress.stop();

      if (!job.ended) backgrounds.adopt(session, call, job);
      const capped = job.stoppedBy === "timeout" && job.timeout !== timeout;
      return conclude(
        job,
        context,
        capped ? ["That is the longest timeout allowed; use background: true."] : [],
        !background,
      );
    },
  });
}

function check(command: string, timeout: number | undefined): void {
  if (command.trim() === "") throw new CambiumError("failed", "The command is empty.");
  if (command.includes("\0")) {
    throw new CambiumError(
      "failed",
      "The command holds a NUL character, which no shell accepts. Write it as \\0 for printf.",
    );
  }
  if (timeout !== undefined && timeout < 0)
    throw new CambiumError("failed", "timeout is in seconds and cannot be negative.");
}

async function conclude(job: Job, context: ToolContext, advice: string[], mayMove: boolean): Promise<ToolOutput> {
  const { session, call, cwd, view } = context;
  const report = job.report();
  if (report.lost) {
    const gone = shellDirectory(session);
    await moveShell(session, cwd);
    throw new CambiumError(
      "failed",
      `Nothing was run: the shell cannot enter ${gone} any more. It is back in ${view?.cwd ?? cwd}.`,
    );
  }

  const output = takeOutput(job);
  const status = statusOf(job);
  const remarks = job.ended && succeeded(job) ? [] : [status, ...advice];
  if (!job.ended) {
    const canPoll = session.tools.some(({ name }) => name === "background");
    const polling = canPoll ? " Use the background tool to wait for it, read it or kill it." : "";
    remarks.push(
      `It continues in the background as ${call}; a note will tell of its end, but will not start a new turn.${polling}`,
    );
  }
  const moved = mayMove && !job.stoppedBy && report.directory && (await moveShell(session, report.directory, view));
  if (moved) remarks.push(moved);
  const ok = succeeded(job) || (!job.exit && !job.stoppedBy);
  return resultOf(output, [...remarks, ...sandboxRemarks(job, output, context)], ok, status);
}
