import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { closeSync, existsSync, mkdirSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { type Duplex, Readable } from "node:stream";
import {
  type CallScope,
  CambiumError,
  type Exec,
  type Exit,
  errnoOf,
  type Launch,
  messageOf,
  type Program,
  type SessionContext,
  type SpawnOptions,
} from "@cambium/protocol";
import { tempOf } from "../temp.ts";
import { openInput } from "./input.ts";
import { createPipes } from "./pipes.ts";
import { createTrees } from "./trees.ts";

export interface RunnerOptions {
  /** The environment that programs inherit. It is read once, at the first program. */
  env: Readonly<Record<string, string | undefined>>;
  /** The variables to withhold. It is asked for each program, since a key can be learned of at any time. */
  hiddenVariables?: () => Iterable<string>;
}

export interface Runner {
  exec(scope: Pick<CallScope, "cwd" | "bounds">): Exec;
  /** A private directory for a session and its children. It is removed with the programs, however Cambium ends. */
  scratch(session?: SessionContext): string;
  /** Ends every program that is still running. The end of this process does the same. */
  close(): Promise<void>;
}

/** Nothing is started or opened before the first program. */
export function createRunner({ env, hiddenVariables }: RunnerOptions): Runner {
  const trees = createTrees(env.PATH, tempOf(env));
  const pipes = createPipes(trees.scratch);
  const numbers = new Map<string, number>();
  let inherited: [string, string][] | undefined;

  function scratch(session?: SessionContext): string {
    if (session?.parent) return scratch(session.parent);
    const id = session?.info.id ?? "";
    // A number is shorter than the id, and the path of a socket under it may have only 108 bytes.
    if (!numbers.has(id)) numbers.set(id, numbers.size + 1);
    const directory = join(trees.scratch(), String(numbers.get(id)));
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    return directory;
  }

  function environment(own: Readonly<Record<string, string>>): Record<string, string> {
    inherited ??= Object.entries(env).filter((pair): pair is [string, string] => pair[1] !== undefined);
    const hidden = new Set(hiddenVariables?.());
    return Object.assign(Object.fromEntries(inherited.filter(([name]) => !hidden.has(name))), own);
  }

  function start(scope: Pick<CallScope, "cwd" | "bounds">, argv: Launch["argv"], options: SpawnOptions): Program {
    const tree = trees.plant();
    const own = { ...options.env, ...tree.mark };
    const wanted: Launch = {
      argv,
      cwd: options.cwd ?? scope.cwd,
      env: options.bare ? own : environment(own),
      ownVariables: Object.keys(own),
      serves: options.serves,
      reads: options.reads,
    };
    const launch = scope.bounds.sandbox?.confine(wanted) ?? wanted;
    tree.holds(launch.placeholders ?? []);
    const pipe = options.onStdout && pipes.open(options.onStdout);

    let child: ChildProcess;
    let input: number | undefined;
    try {
      if (typeof options.stdin === "string") input = openInput(trees.scratch(), options.stdin);
      const stdio: StdioOptions = [input ?? (options.stdin ? "pipe" : "ignore"), pipe?.writeEnd ?? "pipe", "pipe"];
      if (options.channel) stdio.push("pipe");
      child = spawnDetached(launch, stdio);
    } catch (error) {
      tree.leaderExited();
      throw error;
    } finally {
      if (pipe) closeSync(pipe.writeEnd);
      if (input !== undefined) closeSync(input);
    }
    if (child.pid !== undefined) tree.started(child.pid);
    else tree.leaderExited();
    const exited = new Promise<Exit>((resolve) => {
      child.once("error", (error) => resolve({ code: 127, signal: null, error: whyNotStarted(launch, error) }));
      child.once("exit", (code, signal) => {
        tree.leaderExited();
        resolve({ code, signal });
      });
    });

    // A process that is out of file descriptors gets no streams at all.
    const stdout = pipe?.reader ?? child.stdout ?? Readable.from([]);
    const stderr = child.stderr ?? Readable.from([]);
    const channel = (child.stdio?.[3] as Duplex | undefined) ?? null;
    if (options.onStdout && !pipe) stdout.on("data", options.onStdout);
    // A program may end without reading its input; its exit says more than the broken pipe does.
    for (const stream of [child.stdin, stdout, stderr, channel]) stream?.on("error", () => {});

    const handles = [child, ...[child.stdin, stdout, stderr, channel].filter((stream) => stream instanceof Socket)];
    if (options.resident) for (const handle of handles) handle.unref();
    function stop(): Promise<void> {
      for (const handle of handles) handle.ref();
      return tree.stop();
    }

    return { stdin: child.stdin ?? null, stdout, stderr, channel, exited, stop };
  }

  return {
    exec: (scope) => ({
      sandbox: scope.bounds.sandbox?.id,
      spawn: (argv, options = {}) => start(scope, argv, options),
    }),
    scratch,
    async close() {
      await trees.close();
      pipes.close();
    },
  };
}

function spawnDetached(launch: Launch, stdio: StdioOptions): ChildProcess {
  const [program, ...args] = launch.argv;
  try {
    return spawn(program, args, {
      cwd: launch.cwd,
      env: launch.env,
      stdio,
      // A session of its own has no controlling terminal, so nothing can prompt on /dev/tty.
      detached: process.platform !== "win32",
      windowsHide: true,
      windowsVerbatimArguments: /(^|\\)cmd\.exe$/i.test(program),
    });
  } catch (error) {
    throw new CambiumError("failed", whyNotStarted(launch, error), { cause: error });
  }
}

function whyNotStarted({ argv: [program], cwd }: Launch, error: unknown): string {
  if (!existsSync(cwd)) return `Could not start ${program}: the directory ${cwd} does not exist.`;
  const missing = errnoOf(error) === "ENOENT";
  return `Could not start ${program}: ${missing ? "it is not installed, or not on PATH" : messageOf(error)}.`;
}
