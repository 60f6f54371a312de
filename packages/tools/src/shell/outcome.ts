import { oneLine, type ToolOutput } from "@cambium/protocol";
import type { Job } from "./job.ts";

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

export function resultOf(output: string, remarks: readonly string[], ok: boolean, summary: string): ToolOutput {
  const parts = [output.replace(/\r?\n$/, ""), ...remarks.map((remark) => `[${remark}]`)];
  return { text: parts.filter((part) => part !== "").join("\n") || "(no output)", ok, display: { summary } };
}

export function abbreviated(command: string): string {
  return oneLine(command, 80);
}
