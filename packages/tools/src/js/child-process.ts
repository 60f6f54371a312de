import { randomUUID } from "node:crypto";
import { extname } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Exec } from "@cambium/protocol";
import * as z from "zod";
import { ownCode } from "../own-code.ts";
import type { Outcome, Request, WorkerSetup } from "./runtime/messages.ts";
import type { JsSettings } from "./settings.ts";
import { createTranscript } from "./transcript.ts";
import { type Workspace, watchLimits } from "./workspace.ts";

/** How long interrupted code has to stop before its process is ended. */
const GRACE_MS = 2000;
const START_MS = 30_000;
const reply = z.union([
  z.literal("ready"),
  z.object({ ok: z.boolean(), text: z.string(), interrupted: z.boolean().optional() }),
]);

/** A workspace in a process of its own, started through `exec` so that it is confined and ends with Cambium. */
export function startChildProcess(cwd: string, settings: JsSettings, exec: Exec): Workspace {
  const { env, libpath, cmdargs, command = [process.execPath] } = settings.run_js_worker_options;
  const setup: WorkerSetup = { cwd, libpath, limits: settings.workspace, marker: `\0${randomUUID()}\0` };
  const entry = fileURLToPath(new URL(`./workspace.worker${extname(import.meta.url)}`, import.meta.url));
  // Stopping a busy loop unwinds Node's own frames too, which the check of async hooks would take for corruption.
  const program = exec.spawn([...command, "--no-force-async-hooks-checks", ...cmdargs, entry], {
    cwd,
    env,
    channel: true,
    serves: true,
    resident: true,
    reads: [...ownCode(entry, ["@babel/parser"]), ...libpath],
  });
  const { channel } = program;
  if (!channel) throw new Error("The worker was started without its channel.");

  const transcript = createTranscript();
  let onOutput: ((text: string) => void) | undefined;
  const streams = [program.stdout, program.stderr].map((stream) =>
    readMarked(stream, setup.marker, (text) => {
      transcript.add(text);
      onOutput?.(text);
    }),
  );
  const ready = Promise.withResolvers<undefined>();
  let answer: ((outcome: Outcome) => void) | undefined;
  let lost: string | undefined;
  const ended = program.exited.then(({ code, signal, error }) => {
    if (error) transcript.add(`${error}\n`);
    lost ??= `its process ${signal ? `was ended by ${signal}` : `exited with code ${code}`}`;
    return undefined;
  });
  const send = (request: Request): void => void channel.write(`${JSON.stringify(request)}\n`);

  // A broken channel means that the process has ended, which `ended` reports.
  createInterface({ input: channel })
    .on("error", () => {})
    .on("line", (line) => {
      const message = parseReply(line);
      if (message === "ready") ready.resolve(undefined);
      else if (message) answer?.(message);
    });
  send({ type: "setup", setup });

  /** Ends the process, and collects its last words. */
  async function giveUp(reason: string): Promise<void> {
    lost ??= reason;
    await program.stop();
    await Promise.race([Promise.all(streams.map(({ closed }) => closed)), pause(500)]);
  }

  return {
    get lost() {
      return lost;
    },
    async run(cell, limits) {
      // The deadline is the code's, so it does not count the time that Node takes to start.
      const starting = watchLimits({ ...limits, seconds: START_MS / 1000 });
      const late = await Promise.race([ready.promise, ended, starting.reached]);
      starting.release();
      if (late) await giveUp(late === "deadline" ? "its process did not start" : "it was interrupted as it started");

      const watch = watchLimits(limits);
      const answered = new Promise<Outcome>((resolve) => {
        answer = resolve;
      });
      const finished = Promise.all([answered, ...streams.map((stream) => stream.nextMarker())]).then(([done]) => done);
      onOutput = limits.onOutput;
      send({ type: "run", cell });
      const first = await Promise.race([finished, ended, watch.reached]);
      watch.release();
      const stopped = typeof first === "string" ? first : undefined;
      if (stopped) send({ type: "interrupt" });
      const outcome = typeof first === "string" ? await Promise.race([finished, ended, pause(GRACE_MS)]) : first;
      onOutput = undefined;
      if (outcome) return { ...outcome, output: transcript.take(), ...(outcome.interrupted && { stopped }) };

      const exitedWell = !cell.lasting && lost === "its process exited with code 0";
      await giveUp("the code would not stop and its process was ended");
      const text = cell.lasting
        ? `The workspace was lost because ${lost}. All its variables are gone.`
        : `The run is over: ${lost}.`;
      return { ok: exitedWell, text, output: transcript.take(), stopped };
    },
    close: () => giveUp("it was closed"),
  };
}

/**
 * Output and answers travel on different pipes. The worker marks the end of a run on each output pipe, so that
 * nothing that the run printed can arrive after its result.
 */
function readMarked(
  stream: Readable,
  marker: string,
  onText: (text: string) => void,
): { nextMarker(): Promise<void>; closed: Promise<void> } {
  let held = "";
  let found: (() => void) | undefined;
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const pieces = (held + chunk).split(marker);
    const last = pieces.pop() ?? "";
    const cut = last.lastIndexOf("\0");
    held = cut >= 0 && marker.startsWith(last.slice(cut)) ? last.slice(cut) : "";
    const text = pieces.join("") + last.slice(0, last.length - held.length);
    if (text) onText(text);
    if (pieces.length > 0) found?.();
  });
  return {
    nextMarker: () =>
      new Promise((resolve) => {
        found = resolve;
      }),
    closed: new Promise((resolve) => stream.once("close", resolve)),
  };
}

/** The code that runs there can write to the channel too, so nothing on it is taken on trust. */
function parseReply(line: string): z.output<typeof reply> | undefined {
  try {
    return reply.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function pause(milliseconds: number): Promise<undefined> {
  return delay(milliseconds, undefined, { ref: false });
}
