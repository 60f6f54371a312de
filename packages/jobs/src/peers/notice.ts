import { PEER_NOTICE } from "@cambium/protocol";
import * as z from "zod";

export const MAX_TASK_BYTES = 7000;

/** Of a report as JSON, so that it fits an event however much of it has to be escaped. */
const MAX_REPORT_BYTES = 7000;
const MAX_REASON_CHARS = 500;
const MAX_HEAD_CHARS = 5000;

const VERSION = "v1";
const HEAD = /^(\S{1,20}) ([a-z]{1,20}) (\S{1,64})\] (\S{1,255})(?: (\{.*\}))?$/s;

const id = z.string().regex(/^[\w-]{1,64}$/);
const count = z.int().min(0);
const figure = z.number().min(0).nullable();
const usage = z.object({
  input_tokens: figure,
  output_tokens: figure,
  cache_read_tokens: figure,
  cache_write_tokens: figure,
  cost_usd: figure,
});
const text = z.string().max(2 * MAX_REPORT_BYTES);
const common = { job: id, to: z.string(), text };

/** Fields that it does not know are dropped, so that a later release can add some without a new version. */
const notice = z.discriminatedUnion("kind", [
  // A task that is too long is well-formed, and is refused with an answer.
  z.object({
    ...{ ...common, kind: z.literal("request"), text: z.string() },
    ...{ root: id, hops: z.int().min(1), review: z.boolean(), expires: count },
  }),
  z.object({ ...common, kind: z.enum(["probe", "cancel"]) }),
  z.object({ ...common, kind: z.enum(["accept", "refuse"]) }),
  z.object({
    ...{ ...common, kind: z.literal("result"), calls: count, refused: count, usage, reviewDue: z.boolean() },
    state: z.enum(["done", "failed", "cancelled", "incomplete", "indeterminate"]),
    reason: z.string().max(MAX_REASON_CHARS).optional(),
  }),
  z.object({ ...common, kind: z.literal("review"), verdict: z.enum(["approve", "request_changes", "none"]), usage }),
]);

/** `job` is always the requester's id for the job. */
export type Notice = z.output<typeof notice>;

/** What a requester sends, and what it gets back. */
export type Order = Notice & { kind: "request" | "probe" | "cancel" };
export type News = Notice & { kind: "accept" | "refuse" | "result" | "review" };

export function isOrder(given: Notice): given is Order {
  return ["request", "probe", "cancel"].includes(given.kind);
}

/** One line for machines, and below it the text, as people can read it. */
export function formatNotice({ kind, job, to, text: body, ...fields }: Notice): string {
  const more = Object.keys(fields).length > 0 ? ` ${JSON.stringify(fields)}` : "";
  return `${PEER_NOTICE}${VERSION} ${kind} ${job}] ${to}${more}${body && `\n${body}`}`;
}

/** The notice, or what is wrong with it. It never throws. */
export function parseNotice(given: string): Notice | { problem: string } {
  const whole = given.toWellFormed();
  const end = whole.includes("\n") ? whole.indexOf("\n") : whole.length;
  if (!whole.startsWith(PEER_NOTICE) || end > MAX_HEAD_CHARS) return { problem: "Its first line is no notice's." };
  if (!whole.startsWith(`${PEER_NOTICE}${VERSION} `)) return { problem: `This bot speaks only ${VERSION}.` };
  const [, , kind, job, to, json = "{}"] = HEAD.exec(whole.slice(PEER_NOTICE.length, end).trimEnd()) ?? [];
  if (!kind) return { problem: "Its first line is no notice's." };
  try {
    const { data, error } = notice.safeParse({ ...JSON.parse(json), kind, job, to, text: whole.slice(end + 1) });
    return data ?? { problem: `Its ${error?.issues[0]?.path.join(".")} is missing or invalid.` };
  } catch {
    return { problem: "Its fields are not JSON." };
  }
}

/** Why a task cannot be sent or taken. It is never shortened, since what is left could mean something else. */
export function faultOfTask(task: string): string | undefined {
  const bytes = Buffer.byteLength(task);
  if (bytes > MAX_TASK_BYTES) return `The task has ${bytes} bytes, and the limit is ${MAX_TASK_BYTES}. Shorten it.`;
  return task.trim() === "" ? "The task is empty." : undefined;
}

/** A report as it travels. `whole` says where the rest is. */
export function boundedReport(report: string, whole: string): string {
  const fits = (part: string): boolean => Buffer.byteLength(JSON.stringify(part)) <= MAX_REPORT_BYTES;
  if (fits(report)) return report.toWellFormed();
  const cutAt = (end: number): string =>
    `${report.slice(0, end).toWellFormed()}\n[Cut short. The whole is in ${whole}.]`;
  let end = Math.min(report.length, MAX_REPORT_BYTES);
  while (end > 0 && !fits(cutAt(end))) end = Math.floor(end * 0.98);
  return cutAt(end);
}

export function boundedReason(reason: string): string {
  return reason.replace(/\s+/g, " ").slice(0, MAX_REASON_CHARS).toWellFormed();
}
