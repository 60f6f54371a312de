import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Launch } from "@cambium/protocol";

/** Nobody is there to page, edit or answer. `true` as the editor accepts the text that is offered. */
const UNATTENDED = {
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  SYSTEMD_PAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "true",
  VISUAL: "true",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GH_EDITOR: "true",
  HGEDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
  // Python holds back what it prints to a pipe, and a timeout would lose it.
  PYTHONUNBUFFERED: "1",
};

/** Linux allows one variable 128 KB and Windows 32,767 characters; a longer command goes through stdin. */
const MAX_VARIABLE_CHARS = 30_000;

/** Asking the shell about itself afterwards costs a fork, so it is asked only when there may be something to tell. */
const MAY_LEAVE_STATE = /\b(cd|pushd|popd|source|eval)\b|(^|[\s;&|({])\.\s|(?<![&>|<])&(?![&>])/;

/** A descriptor that scripts are unlikely to use themselves. */
const REPORT_FD = 97;

export interface Invocation {
  argv: Launch["argv"];
  env: Record<string, string>;
  cwd?: string;
  stdin?: string;
}

/** What the shell said about itself. */
export interface Report {
  /** What was printed before the command's own output began, such as a sandbox's failure to start. */
  errors: string;
  /** Where the shell ended up. */
  directory?: string;
  /** It could not enter its directory, and ran nothing. */
  lost: boolean;
  /** It had `&` jobs running at its end. */
  leftJobs: boolean;
}

export function findShell(env: Readonly<Record<string, string | undefined>>): string {
  if (process.platform !== "win32") return "bash";
  // The `bash` on a Windows PATH is usually WSL's, which sees another file system.
  const roots = [env.ProgramFiles, env["ProgramFiles(x86)"], env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Programs")];
  const candidates = roots.flatMap((root) => (root ? [join(root, "Git", "bin", "bash.exe")] : []));
  return candidates.find((path) => existsSync(path)) ?? env.ComSpec ?? "cmd.exe";
}

export function isCmd(shell: string): boolean {
  return /(^|\\)cmd\.exe$/i.test(shell);
}

/**
 * How to run a command, in `directory` if that is not the project. Its stderr joins its stdout, in order, which
 * leaves the real stderr for the report. It travels in a variable, where `pkill -f` cannot match the shell by it.
 */
export function invocation(shell: string, command: string, directory: string | undefined): Invocation {
  if (isCmd(shell)) {
    return { argv: [shell, "/d", "/s", "/c", `"${command}"`], env: UNATTENDED, ...(directory && { cwd: directory }) };
  }
  const long = command.length > MAX_VARIABLE_CHARS;
  const steps = [long ? "__command=$(cat); exec </dev/null" : "export -n __command"];
  // The shell enters the directory itself, because inside a sandbox it may be one that only the shell can see.
  if (directory)
    steps.push(`cd -- "$__directory" 2>/dev/null || { printf '\\0lost\\0' >&2; exit 1; }; unset __directory`);
  if (MAY_LEAVE_STATE.test(command)) {
    const pwd = `builtin pwd ${process.platform === "win32" ? "-W" : "-P"}`;
    const report = `printf '\\0jobs '; builtin jobs -pr; printf '\\0in '; ${pwd}; printf '\\0'`;
    steps.push(
      `exec ${REPORT_FD}>&2 2>&1`,
      `__report() { set +ex; { ${report}; } >&${REPORT_FD}; return $1; }`,
      // The trap sees an `exit`; the call at the end is for a command that sets a trap of its own.
      "trap '{ __report $?; } 2>/dev/null' EXIT",
      'eval "$__command"',
      "{ __report $?; } 2>/dev/null",
    );
  } else steps.push("exec 2>&1", 'eval "$__command"');
  return {
    // Bash takes a socket on stdin for a remote login, and would read ~/.bashrc.
    argv: [shell, "--norc", "-c", steps.join("; "), "bash"],
    env: { ...UNATTENDED, ...(!long && { __command: command }), ...(directory && { __directory: directory }) },
    ...(long && { stdin: command }),
  };
}

export function readReport(stderr: string): Report {
  const [errors = "", ...fields] = stderr.split("\0");
  const field = (name: string): string | undefined =>
    fields.findLast((text) => text.startsWith(`${name} `))?.slice(name.length + 1, -1) || undefined;
  const directory = field("in");
  return {
    errors,
    lost: fields.includes("lost"),
    leftJobs: field("jobs") !== undefined,
    ...(directory && { directory }),
  };
}
