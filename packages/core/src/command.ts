import {
  addUsage,
  CambiumError,
  type CommandResult,
  type Director,
  hasCode,
  messageOf,
  promptKey,
  type Submission,
  typedAt,
  UNKNOWN_USAGE,
  type Usage,
} from "@cambium/protocol";
import { absoluteEffects, isDryRun } from "./admission.ts";
import type { Runtime, Work } from "./runtime.ts";
import type { MessageSubmission } from "./turn.ts";

export type CommandSubmission = Extract<Submission, { type: "command" }>;

/** A line that names no command can be answered at once too. */
export function isImmediate({ commands }: Runtime, { line }: Pick<CommandSubmission, "line">): boolean {
  try {
    if (!commands) return true;
    const { command, args } = commands(line);
    return typeof command.immediate === "function" ? command.immediate(args) : command.immediate === true;
  } catch {
    return true;
  }
}

/** Resolves to `false` if the command was withdrawn first. */
export function startCommand({ log }: Work, { key, origin, line }: CommandSubmission): Promise<boolean> {
  return log.consume(key, [{ type: "command", key, origin, line }]);
}

/** Resolves to what follows from the command: the message that it has put in the inbox, or the session to move to. */
export async function runCommand(
  work: Work,
  submission: CommandSubmission,
): Promise<{ message?: MessageSubmission; director?: Director | undefined; switchTo?: string }> {
  let usage: Usage | undefined;
  const unlisten = work.log.feed.listen((item) => {
    if (item.type === "spend" && !work.log.state.turn) usage = addUsage(usage ?? UNKNOWN_USAGE, item.usage);
  });
  const { director, ...result } = await resultOf(work, submission)
    .finally(unlisten)
    .catch((error: unknown): CommandResult => {
      if (hasCode(error, "journal")) throw error;
      return {
        ok: false,
        text: work.signal.aborted ? "Interrupted." : worded(work.runtime, submission, messageOf(error)),
      };
    });
  const { key } = submission;
  await work.log.append([{ ...result, ...(usage && { usage }), type: "command_end", key }], { sync: true });
  if (!result.prompt) return { switchTo: result.switchTo };
  const message: MessageSubmission = {
    type: "message",
    key: promptKey(key),
    origin: submission.origin,
    content: [{ type: "text", text: result.prompt }],
  };
  await work.runtime.journal.submit(work.session.info.id, message);
  return { message, director };
}

/** An error may repeat what was typed, and what looks like a command may be a path. */
function worded({ commands }: Runtime, { line, origin }: CommandSubmission, error: string): string {
  const [own, ...args] = line.toLowerCase().split(/[\s"']+/);
  return typedAt(origin.door, error, (name) => {
    if (own?.slice(1) === name) return true;
    try {
      return !args.includes(`/${name}`) && commands?.(`/${name}`) !== undefined;
    } catch {
      return false;
    }
  });
}

async function resultOf(
  { runtime, session, signal }: Work,
  { line, origin }: CommandSubmission,
): Promise<CommandResult> {
  if (!runtime.commands) throw new CambiumError("failed", "This session takes no commands.");
  const { command, args } = runtime.commands(line);
  const { cwd } = session.state.settings;
  const name = `/${command.name}`;
  const effects = absoluteEffects(command.effects?.(args, session) ?? [], cwd, runtime.view);
  const { verdict, reason, bounds } = await runtime.gate.decide({
    name,
    command,
    arguments: { args },
    effects,
    origin,
    session,
    signal,
  });
  // Whoever could approve it has just typed it.
  if (verdict === "deny" || (verdict === "ask" && origin.role !== "admin"))
    return { ok: false, text: `${typedAt(origin.door, name)} was refused: ${reason}` };
  if (isDryRun(runtime, session) && effects?.some(({ kind }) => kind !== "read" && kind !== "consent"))
    return { text: `Dry run: ${typedAt(origin.door, name)} was not run.` };
  const scope = { session, cwd, view: runtime.view, origin, signal };
  return command.run(args, { ...scope, ...runtime.ports({ ...scope, bounds }) });
}
