import type { CallScope } from "@cambium/protocol";
import type { Job } from "./job.ts";
import { succeeded } from "./outcome.ts";

const SEARCHED_CHARS = 8192;
const anyOf = (...phrases: string[]): RegExp => new RegExp(phrases.join("|"), "im");

/** These count after a success too, since a pipeline such as `npm install | tail` hides the failure. */
const CLEAR = anyOf("read-only file system", "\\bEROFS\\b", "EAI_AGAIN", "could not resolve host", "name resolution");

const LIKELY = anyOf(
  "operation not permitted|permission denied|device or resource busy|no new privileges|\\b(EPERM|EACCES|EBUSY)\\b",
  "network is unreachable|name or service not known|connection refused|\\b(ENETUNREACH|ENOTFOUND|ECONNREFUSED)\\b",
  "(couldn't|could not|cannot|failed to|unable to) (connect|resolve host)|fetch failed|temporary failure resolving",
  "^(bwrap|sandbox-exec): ",
);

/** Tells the model when the sandbox may be why things went as they did. */
export function sandboxRemarks(job: Job, output: string, { cwd, view }: Pick<CallScope, "cwd" | "view">): string[] {
  if (!job.sandboxed || !job.exit) return [];
  const remarks: string[] = [];
  const end = output.slice(-SEARCHED_CHARS);
  if (CLEAR.test(end) || (!succeeded(job) && (LIKELY.test(end) || missesSomethingOutside(end, view?.cwd ?? cwd)))) {
    remarks.push(
      "This ran in the sandbox, which has its own home and /tmp, and limits files, .git and the network. " +
        (view
          ? "An agent cannot leave it."
          : "If that is what stopped it, call again with unsandboxed: true to ask the user."),
    );
  }
  if (job.ended && !job.stoppedBy && job.report().leftJobs) {
    remarks.push("In the sandbox, what a command starts with & ends with it. Use background: true to keep it running.");
  }
  return remarks;
}

/** What is out of bounds is not refused but absent. */
function missesSomethingOutside(output: string, project: string): boolean {
  return output
    .split("\n")
    .filter((line) => /no such file or directory|directory nonexistent/i.test(line))
    .flatMap((line) => line.match(/(?<![\w./-])(\.\.)?\/[^\s'":]+/g) ?? [])
    .some((path) => !path.startsWith(project) && !/^\/(usr|bin)\//.test(path));
}
