import { spawn } from "node:child_process";
import { constants } from "node:os";
import { CambiumError } from "@cambium/protocol";
import { readLineage } from "../agents/lineage.ts";
import { BUILTIN_TOOLS } from "../tools/builtin.ts";
import { refusalOf, type TreeTool, toolsOn } from "../tools/path.ts";
import { readText } from "../tree/files.ts";
import type { Environment, Tree } from "../tree/layout.ts";
import { runBuiltin } from "./builtins.ts";
import { searchPath } from "./search-path.ts";

export { splitWords } from "./words.ts";

export const TSH_USAGE = `Usage: tsh --list           The tools on the path
       tsh which TOOL       Where one is
       tsh help TOOL        What it does and takes
       tsh TOOL [ARG…]      Run it
       tsh [-c LINE]        Read such lines, one tool a line, until "exit"

The path is CTX_PATH= in $CTX_HOME/.tshrc, else $CTX_PATH, else /ctx/tool:/ctx/home/UID/tool.
`;

const NOT_ALLOWED = 126;
const NOT_FOUND = 127;

export interface ShellOptions {
  tree: Tree;
  env: Environment;
  /** What was piped in. Without this, a tool gets no stdin: it holds the shell's own lines. */
  stdin?: () => Promise<Buffer | undefined>;
  write(output: string | Uint8Array): void;
  warn(text: string): void;
}

/** Carries out one command and resolves to its exit code. Path and rights are read afresh for each. */
export async function runCommand([first = "", ...args]: readonly string[], options: ShellOptions): Promise<number> {
  const { tree, env, write, warn } = options;
  const tools = toolsOn(tree, searchPath(tree, env, warn));
  if (first === "--list" || first === "tools") {
    write(tools.flatMap((tool) => (refusal(tool, options) ? [] : `${tool.name}\n`)).join(""));
    return 0;
  }
  const asks = first === "which" || first === "help";
  if (asks && args.length !== 1) {
    if (first === "which" || args.length > 1) throw new CambiumError("config", `Usage: tsh ${first} TOOL`);
    write(TSH_USAGE);
    return 0;
  }
  const name = asks ? args[0] : first;
  const tool = tools.find((each) => each.name === name);
  if (!tool) {
    const fix =
      tools.length > 0 ? '"tsh --list" shows the tools.' : 'No tool is: check it, or run "cambium bootstrap".';
    warn(`${name} is not on CTX_PATH. ${fix}`);
    return NOT_FOUND;
  }
  if (!asks) return runTool(tool, args, options);
  const about = [tool.description, ...["usage", "schema"].map((file) => readText(`${tool.file}.d/${file}`)?.trim())];
  write(`${first === "which" ? tool.file : [tool.name, ...about.filter(Boolean)].join("\n")}\n`);
  return 0;
}

/** What the executable `tool/<name>` does. */
export function runOwnTool(name: string, args: readonly string[], options: ShellOptions): Promise<number> {
  const builtin = BUILTIN_TOOLS.get(name);
  if (!builtin) throw new CambiumError("not_found", `${name} is not one of ${[...BUILTIN_TOOLS.keys()].join(", ")}.`);
  return runTool({ name, builtin, file: "", description: builtin.description }, args, options);
}

function refusal(tool: TreeTool, { tree, env }: ShellOptions): string | undefined {
  return env.CTX_AGENT ? refusalOf(readLineage(tree, env.CTX_AGENT), tool) : undefined;
}

async function runTool(tool: TreeTool, args: readonly string[], options: ShellOptions): Promise<number> {
  const reason = refusal(tool, options);
  if (reason) {
    options.warn(`${tool.name} is refused: ${reason}.`);
    return NOT_ALLOWED;
  }
  if (!tool.builtin) return runProgram([tool.file, ...args], options);
  const effect = await runBuiltin(tool.name, tool.builtin, args, options.stdin ?? (async () => undefined));
  if ("argv" in effect) return runProgram(effect.argv, options);
  options.write(effect.output);
  return 0;
}

function runProgram([file, ...args]: [string, ...string[]], { tree, env, stdin, warn }: ShellOptions): Promise<number> {
  const child = spawn(file, args, {
    env: { ...env, CTX_ROOT: tree.root },
    stdio: [stdin ? "inherit" : "ignore", "inherit", "inherit"],
  });
  // The shell outlives an interrupted tool, and a tool does not outlive a shell that is told to end.
  const interrupt = (): void => void child.kill("SIGINT");
  const terminate = (): void => {
    child.kill("SIGTERM");
    process.kill(process.pid, "SIGTERM");
  };
  process.on("SIGINT", interrupt).once("SIGTERM", terminate);
  return new Promise<number>((resolve) => {
    child.on("error", (error) => {
      warn(`${file} could not be started (${error.message}). Check its mode and its #! line.`);
      resolve(NOT_ALLOWED);
    });
    child.on("exit", (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  }).finally(() => process.off("SIGINT", interrupt).off("SIGTERM", terminate));
}
