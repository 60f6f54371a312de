import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import headless, { type Terminal } from "@xterm/headless";

export interface PtyOptions {
  cwd: string;
  env: Record<string, string>;
  columns?: number;
  rows?: number;
  /** Shell text after the program, such as `| head -1`. */
  suffix?: string;
}

/** A program in a real pseudo-terminal, with an emulator reading its screen. */
export interface Pty {
  readonly emulator: Terminal;
  /** Every byte that the program has written. */
  readonly bytes: string;
  /** Whether the program has a `pid` yet. */
  readonly started: boolean;
  readonly pid: number;
  /** `restored` tells whether the terminal's line settings are as they were before the program ran. */
  readonly exited: Promise<{ code: number; restored: boolean }>;
  /** The scrollback and the screen. */
  text(): string;
  screen(): string;
  write(keys: string): void;
  /** Types a line, and presses Enter once it has been echoed. */
  enter(line: string): Promise<void>;
  /** Resolves once the text holds what is wanted. */
  sees(wanted: string | RegExp | (() => boolean)): Promise<void>;
  onData(listener: (chunk: string) => void): () => void;
  resize(columns: number, rows?: number): void;
  stop(): Promise<void>;
}

const PATIENCE_MS = 20_000;

/** The pseudo-terminal comes from util-linux's `script`, so nothing has to be compiled. */
export const HAS_PTY: boolean = /util-linux/.test(
  spawnSync("script", ["--version"], { encoding: "utf8" }).stdout ?? "",
);

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

export function startPty(argv: readonly string[], { cwd, env, columns = 80, rows = 24, suffix = "" }: PtyOptions): Pty {
  const notes = mkdtempSync(join(tmpdir(), "pty-"));
  const note = (name: string): string => readFileSync(join(notes, name), "utf8").trim();
  const into = (name: string): string => `> ${quoted(join(notes, name))}`;
  const program = ["sh", "-c", `echo $$ ${into("pid")}; exec "$@"`, "sh", ...argv].map(quoted).join(" ");
  const steps = [
    `stty cols ${columns} rows ${rows}; tty ${into("tty")}; stty -g ${into("before")}; trap : INT`,
    `${program} ${suffix}`,
    `code=$?; stty -g ${into("after")}; exit $code`,
  ];
  const child = spawn("script", ["-qefc", steps.join("; "), "/dev/null"], {
    cwd,
    env: { TERM: "xterm-256color", ...env, SHELL: "/bin/sh" },
  });
  const emulator = new headless.Terminal({ cols: columns, rows, scrollback: 20_000, allowProposedApi: true });
  let bytes = "";
  let running = true;
  child.stdin.on("error", () => undefined);
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    bytes += chunk;
    emulator.write(chunk);
  });
  const exited = new Promise<{ code: number; restored: boolean }>((resolve) =>
    child.on("close", (code) => {
      running = false;
      const restored = spawnSync("cmp", ["before", "after"], { cwd: notes }).status === 0;
      emulator.write("", () => resolve({ code: code ?? -1, restored }));
    }),
  );

  function linesFrom(first: number): string {
    const buffer = emulator.buffer.active;
    const line = (at: number): string =>
      buffer
        .getLine(first + at)
        ?.translateToString(true)
        .trimEnd() ?? "";
    return Array.from({ length: buffer.length - first }, (_, at) => line(at))
      .join("\n")
      .trimEnd();
  }

  const pty: Pty = {
    emulator,
    exited,
    get bytes() {
      return bytes;
    },
    get started() {
      return existsSync(join(notes, "pid")) && note("pid") !== "";
    },
    get pid() {
      // An empty note would read as 0, which to `kill` means the whole process group.
      if (!pty.started) throw new Error("The program has not started yet.");
      return Number(note("pid"));
    },
    text: () => linesFrom(0),
    screen: () => linesFrom(emulator.buffer.active.baseY),
    write: (keys) => void child.stdin.write(keys),
    async enter(line) {
      pty.write(line);
      const { active } = emulator.buffer;
      const beforeCursor = (): string =>
        active.getLine(active.baseY + active.cursorY)?.translateToString(false, 0, active.cursorX) ?? "";
      const echoed = (): boolean => beforeCursor().endsWith(line.slice(line.lastIndexOf(" ") + 1));
      await pty.sees(echoed);
      pty.write("\r");
      // Anything typed too soon after it would make a paste of both.
      await pty.sees(() => !echoed() || !running);
    },
    async sees(wanted) {
      const holds = (): boolean =>
        typeof wanted === "function"
          ? wanted()
          : typeof wanted === "string"
            ? pty.text().includes(wanted)
            : wanted.test(pty.text());
      for (const deadline = Date.now() + PATIENCE_MS; !holds(); await new Promise((resolve) => setTimeout(resolve, 15)))
        if (Date.now() > deadline) throw new Error(`The terminal never showed ${wanted}. It shows:\n${pty.text()}`);
    },
    onData(listener) {
      child.stdout.on("data", listener);
      return () => void child.stdout.off("data", listener);
    },
    resize(newColumns, newRows = emulator.rows) {
      emulator.resize(newColumns, newRows);
      execFileSync("stty", ["-F", note("tty"), "cols", String(newColumns), "rows", String(newRows)]);
    },
    async stop() {
      // The program is hung up on, as when a window closes.
      if (running) child.kill("SIGKILL");
      await exited;
      rmSync(notes, { recursive: true, force: true });
    },
  };
  return pty;
}
