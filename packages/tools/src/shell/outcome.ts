import type { ToolOutput } from "@cambium/protocol";
import type { Job } from "./job.ts";

/** What a refused write, a missing network and a dropped privilege look like in programs' own words. */
const SANDBOX_SYMPTOMS =
  /read-only file system|EROFS|operation not permitted|EPERM|permission denied|EACCES|network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|could not resolve|name resolution|name or service not known|connection refused|ECONNREFUSED|(couldn't|could not|cannot|failed to|unable to) connect|device or resource busy|no new privileges|tell me who you are|^bwrap: |^sandbox-exec: /im;
const SYMPTOM_CHARS = 8192;

export function succeeded(job: Job): boolean {
  return job.stoppedBy === undefined && job.exit?.code === 0;
}

/** How a job stands, as the end of a sentence about it. */
export function statusOf(job: Job): string {
  if (job.stoppedBy === "timeout") return `killed at its timeout of ${job.timeout} s`;
  if (job.stoppedBy === "interrupt") return "interrupted";
  if (job.stoppedBy) return "killed";
  if (!job.exit) return `running for ${Math.round((Date.now() - job.startedAt) / 1000)} s`;
  const how = job.exit.signal ? `killed by ${job.exit.signal}` : `exit code ${job.exit.code}`;
  return job.ended ? how : `${how}, but what it started is still running`;
}

/** The unread output, and at the end whatever kept the command from starting. */
export function takeOutput(job: Job): string {
  const output = job.output.take(job.ended);
  return job.exit ? output + (job.exit.error ?? job.report().errors) : output;
}

/** Tells the model when the sandbox may be why things went as they did. */
export function sandboxRemarks(job: Job, output: string): string[] {
  if (!job.sandboxed || !job.exit) return [];
  const remarks: string[] = [];
  // A pipeline such as `npm install | tail` hides the failure, so the clearest symptoms count after a success too.
  const end = output.slice(-SYMPTOM_CHARS);
  if (
    succeeded(job) ? /read-only file system|EROFS|EAI_AGAIN|could not resolve/i.test(end) : SANDBOX_SYMPTOMS.test(end)
  ) {
    remarks.push(
      "This ran in the sandbox, which limits writes, reads and the network. " +
        "If that is what stopped it, call again with unsandboxed: true to ask the user.",
    );
  }
  if (job.ended && job.report().leftJobs) {
    remarks.push("In the sandbox, what a command starts with & ends with it. Use background: true to keep it running.");
  }
  return remarks;
}

export function resultOf(output: string, remarks: readonly string[], ok: boolean, summary: string): ToolOutput {
  const parts = [output.replace(/\r?\n$/, ""), ...remarks.map((remark) => `[${remark}]`)];
  return { text: parts.filter((part) => part !== "").join("\n") || "(no output)", ok, display: { summary } };
}

export function abbreviated(command: string): string {
  const characters = [...command.slice(0, 400).trim().replace(/\s+/g, " ")];
  return characters.length > 80 ? `${characters.slice(0, 79).join("")}…` : characters.join("");
}
