import { finished } from "node:stream/promises";
import { type Exit, type JsonObject, messageOf, oneLine, type Program, type SessionContext } from "@cambium/protocol";
import { fromCharacter, withoutEscapes } from "../shell/capture.ts";
import { isCmd } from "../shell/invocation.ts";
import type { HookOptions } from "./options.ts";
import type { Hook, HookSettings } from "./settings.ts";

const DEFAULT_TIMEOUT_SEC = 60;
const LONGEST_NAME = 60;
/** Of longer output, this much is kept at either end. */
const KEPT_BYTES = 8000;
/** How long output may trail the exit. Something that the hook left running can hold the pipe open for ever. */
const DRAIN_MS = 200;

export interface Occasion {
  event: keyof HookSettings;
  session: SessionContext;
  signal: AbortSignal | undefined;
  /** What stdin says besides the event, the session and its directory. */
  details: JsonObject;
  /** The file or folder that the call names. */
  file?: string | undefined;
}

export interface HookRun {
  name: string;
  /** stdout and stderr together. */
  output: string;
  /** Absent after a success. It completes "The hook …". */
  failure?: string;
}

export function nameOf({ name, command }: Hook): string {
  return name ?? oneLine(command, LONGEST_NAME);
}

/** Rejects only when the signal aborts. Whatever the hook started ends with it. */
export async function runHook(hook: Hook, occasion: Occasion, options: HookOptions): Promise<HookRun> {
  const { event, session, signal, details, file } = occasion;
  const { cwd } = session.state.settings;
  const { shell, directory = cwd } = options;
  const name = nameOf(hook);
  try {
    const sandbox = hook.unsandboxed ? undefined : await options.sandbox(session);
    signal?.throwIfAborted();
    const seen = (path: string): string => (sandbox && options.view?.show(path)) ?? path;
    const named = file === undefined ? {} : { file: seen(file) };
    const program = options
      .exec({ cwd, bounds: { canRead: () => true, canWrite: () => true, sandbox } })
      .spawn(argvOf(shell, hook.command), { cwd: directory, stdin: true, env: { HOOK_FILE: named.file ?? "" } });
    program.stdin?.end(
      `${JSON.stringify({ event, session: session.info.id, cwd: seen(cwd), ...details, ...named })}\n`,
    );
    const seconds = hook.timeout_sec ?? DEFAULT_TIMEOUT_SEC;
    const { exit, output } = await collect(program, seconds, signal);
    signal?.throwIfAborted();
    const failure = exit ? failureOf(exit) : `timed out after ${seconds} s`;
    return { name, output, ...(failure && { failure: sandbox ? `${failure} in the sandbox` : failure }) };
  } catch (error) {
    signal?.throwIfAborted();
    return { name, output: messageOf(error), failure: "could not start" };
  }
}

function argvOf(shell: string, command: string): [string, ...string[]] {
  if (isCmd(shell)) return [shell, "/d", "/s", "/c", `"${command}"`];
  // Bash takes a socket on stdin for a remote login, and would read ~/.bashrc.
  return [shell, "--norc", "-c", `exec 2>&1; ${command}`];
}

function failureOf({ code, signal, error }: Exit): string | undefined {
  if (error) return `could not start (${error})`;
  if (code === 0) return undefined;
  return code === null ? `was ended by ${signal}` : `exited with code ${code}`;
}

/** There is no `exit` if the time ran out or the signal aborted first. */
async function collect(
  program: Program,
  seconds: number,
  signal: AbortSignal | undefined,
): Promise<{ exit: Exit | undefined; output: string }> {
  let head: Buffer = Buffer.alloc(0);
  let tail: Buffer = head;
  let size = 0;
  const streams = [program.stdout, program.stderr];
  const drained = Promise.allSettled(streams.map((stream) => finished(stream)));
  for (const stream of streams) {
    stream.on("data", (chunk: Buffer) => {
      const room = KEPT_BYTES - head.length;
      if (room > 0) head = Buffer.concat([head, chunk.subarray(0, room)]);
      tail = Buffer.concat([tail, chunk.subarray(room)]).subarray(-KEPT_BYTES);
      size += chunk.length;
    });
  }
  const exit = await within(seconds * 1000, program.exited, signal);
  await program.stop();
  await within(DRAIN_MS, drained, undefined);
  for (const stream of streams) stream.destroy();
  const missing = size - head.length - tail.length;
  const parts =
    missing > 0 ? [head, Buffer.from(`\n[${missing} bytes are left out here.]\n`), fromCharacter(tail)] : [head, tail];
  return { exit, output: withoutEscapes(Buffer.concat(parts).toString()).trim() };
}

async function within<T>(ms: number, work: Promise<T>, signal: AbortSignal | undefined): Promise<T | undefined> {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  const giveUp = (): void => resolve(undefined);
  const timer = setTimeout(giveUp, ms);
  signal?.addEventListener("abort", giveUp);
  try {
    return await Promise.race([work, promise]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", giveUp);
  }
}
