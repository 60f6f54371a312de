import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import type { Wire } from "../server/request.ts";
import type { ModelServer } from "../server/server.ts";
import { type FinishedProgram, type RunningProgram, startProgram } from "./process.ts";
import { SAMPLE_FILES } from "./sample-project.ts";

export interface ScratchOptions {
  /** Added to the sample project before its first commit. */
  files?: Readonly<Record<string, string | Uint8Array>>;
  /** The user's configuration file. */
  config?: JsonObject;
  /** `false` leaves the project a plain folder. */
  git?: boolean;
}

export interface RunOptions {
  server?: Pick<ModelServer, "env">;
  /** By default `anthropic`. */
  wire?: Wire;
  /** Added to the clean environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  stdin?: string | Uint8Array;
  /** By default the project. */
  cwd?: string;
}

/** A throwaway home and project. Relative paths are relative to the project. */
export interface Scratch extends AsyncDisposable {
  readonly root: string;
  readonly home: string;
  readonly cambiumHome: string;
  readonly project: string;
  /** The whole environment that `run` and `start` give a program. */
  env(options?: RunOptions): Record<string, string>;
  path(file: string): string;
  exists(file: string): boolean;
  read(file: string): string;
  write(file: string, content: string | Uint8Array): void;
  /** Replaces the user's configuration file. */
  configure(config: JsonObject): void;
  git(...args: string[]): string;
  /** Runs a program to its end, with its input closed. */
  run(program: string, args?: readonly string[], options?: RunOptions): Promise<FinishedProgram>;
  /** Starts a program. Its input stays open until `end()`, unless `stdin` is given. */
  start(program: string, args?: readonly string[], options?: RunOptions): RunningProgram;
  /** Kills the programs that still run and deletes everything. */
  remove(): Promise<void>;
}

export function createScratch({ files, config, git: versioned = true }: ScratchOptions = {}): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "scratch-")));
  const home = join(root, "home");
  const cambiumHome = join(home, "cambium");
  const project = join(root, "project");
  const temp = join(root, "tmp");
  const started: RunningProgram[] = [];

  function env({ server, wire, env: extra }: RunOptions = {}): Record<string, string> {
    const all: Record<string, string | undefined> = {
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: home,
      TMPDIR: temp,
      LANG: "C.UTF-8",
      CAMBIUM_HOME: cambiumHome,
      GIT_CONFIG_NOSYSTEM: "1",
      NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
      ...server?.env(wire),
      ...extra,
    };
    return Object.fromEntries(Object.entries(all).filter((pair): pair is [string, string] => pair[1] !== undefined));
  }
  const path = (file: string): string => resolve(project, file);
  function write(file: string, content: string | Uint8Array): void {
    mkdirSync(dirname(path(file)), { recursive: true });
    writeFileSync(path(file), content);
  }
  const configure = (settings: JsonObject): void => write(join(cambiumHome, "config.json"), JSON.stringify(settings));
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd: project, env: env(), encoding: "utf8", stdio: "pipe" });
  function start(program: string, args: readonly string[] = [], options: RunOptions = {}): RunningProgram {
    const running = startProgram(program, args, {
      cwd: path(options.cwd ?? "."),
      env: env(options),
      stdin: options.stdin,
    });
    started.push(running);
    return running;
  }
  async function remove(): Promise<void> {
    await Promise.allSettled(started.map((running) => running.kill()));
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }

  for (const folder of [cambiumHome, project, temp]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  write(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.org\n[maintenance]\nauto = false\n");
  for (const [file, content] of Object.entries({ ...SAMPLE_FILES, ...files })) write(file, content);
  if (config) configure(config);
  if (versioned) {
    git("init", "--quiet", "--template=", "--initial-branch=main");
    git("add", "--all");
    git("commit", "--quiet", "--message=Add sum");
  }

  return {
    root,
    home,
    cambiumHome,
    project,
    env,
    path,
    exists: (file) => existsSync(path(file)),
    read: (file) => readFileSync(path(file), "utf8"),
    write,
    configure,
    git,
    run: (program, args, options) => start(program, args, { ...options, stdin: options?.stdin ?? "" }).exited,
    start,
    remove,
    [Symbol.asyncDispose]: remove,
  };
}
