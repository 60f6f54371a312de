import { counted, formatSize, localDate } from "@cambium/protocol";
import type { AuditRecord, Captured } from "../records.ts";
import { clock, duration, type Mask, maskedArguments, preview, remembering, tokens } from "./format.ts";
import { type Recorded, whyOmitted } from "./recorded.ts";
import { requestsOf, rolesOf } from "./requests.ts";

const WIDTH = 100;

/** One line for each thing that happened. */
export function timeline(audit: Recorded, mask: Mask): string[] {
  return linesOf(audit, mask, audit.records);
}

/** Failed attempts and turns, calls that did not succeed, and what the audit itself lost. */
export function errors(audit: Recorded, mask: Mask): string[] {
  const lines = linesOf(audit, mask, audit.records.filter(isError), 600);
  return lines.length > 0 ? lines : ["No errors were recorded."];
}

function isError(record: AuditRecord): boolean {
  switch (record.kind) {
    case "turn_end":
      return record.status === "failed" || record.status === "incomplete";
    case "tool_event":
      return record.event === "finished" && record.outcome !== "ok" && record.outcome !== "skipped";
    case "delivery_end":
      return record.status !== "confirmed";
    default:
      return record.kind === "request_error" || record.kind === "gap" || record.kind === "payload_omitted";
  }
}

/** `explain` is how much of a failed call's output to show. */
function linesOf(audit: Recorded, mask: Mask, records: readonly AuditRecord[], explain = WIDTH): string[] {
  const roleOf = rolesOf(audit);
  const numbers = new Map(requestsOf(audit).map(({ start, number }) => [start.request, number]));
  const names = new Map(audit.of("tool_call").map(({ session, call, name }) => [`${session} ${call}`, name]));
  const numbered = (request: string | undefined): string => `#${numbers.get(request ?? "") ?? "?"}`;
  const short = (text: Captured, width = WIDTH): string => preview(audit.text(text), width, mask.text);
  const named = remembering((name) => short(name));
  const because = (reason: string | undefined): string => (reason ? `: ${short(reason, 800)}` : "");

  function describe(record: AuditRecord): [string, string] | undefined {
    switch (record.kind) {
      case "open": {
        // Other writers open streams too, and have no model.
        if (!record.models) return undefined;
        const models = Object.entries(record.models).map(([role, model]) => `${role} ${model}`);
        return ["open", mask.text(`cambium ${record.version}; ${models.join(", ")}; ${record.cwd}`)];
      }
      case "turn_start":
        return ["turn", `started by ${record.origin.sender} through ${record.origin.door}`];
      case "input":
        return ["input", `${record.label} ${short(record.text)}`];
      case "turn_end":
        return ["turn", `${record.status}, ${tokens(record.usage)}${because(record.reason)}`];
      case "context_change":
        return ["context", `${record.change} (entry ${record.entry})`];
      case "request_start": {
        const again = record.attempt > 1 ? `, attempt ${record.attempt}` : "";
        return ["request", `${numbered(record.request)} ${record.model}, ${formatSize(record.body.bytes)}${again}`];
      }
      case "request_error":
        return ["error", `${numbered(record.request)} after ${duration(record.ms)}${because(record.error)}`];
      case "reply": {
        const said = record.text ? `: ${short(record.text)}` : "";
        const stop = record.stop === "end" ? "" : `, ${record.stop}`;
        return ["reply", `${numbered(record.request)} ${tokens(record.usage)}${stop}${said}`];
      }
      case "tool_call": {
        const given = preview(maskedArguments(audit.text(record.arguments), mask), WIDTH, (text) => text);
        return ["call", `${record.call} ${named(record.name)} ${given}`];
      }
      case "policy_decision": {
        const { call, name, verdict, by, reason } = record;
        return ["policy", `${call ?? name} ${verdict} by ${named(by)}${because(reason)}`];
      }
      case "tool_event": {
        if (record.event === "answered") return ["answer", `${record.call} ${record.decision} by ${record.by}`];
        if (record.event !== "finished") return undefined;
        const { call, outcome, ms, output } = record;
        const name = named(names.get(`${record.session} ${call}`) ?? "");
        const bytes = typeof output === "string" ? Buffer.byteLength(output) : output.bytes;
        const detail = outcome === "ok" ? `, ${formatSize(bytes)}` : `: ${short(output, explain)}`;
        return ["result", `${call} ${name} ${outcome}${ms === undefined ? "" : ` in ${duration(ms)}`}${detail}`];
      }
      case "child_dispatch":
        return ["child", `${record.role} ${record.child} started${record.call ? ` for ${record.call}` : ""}`];
      case "child_exit":
        return ["child", `${roleOf(record.child)} ${record.child} ended`];
      case "child_usage":
        return ["child", `${record.role} ${record.child} ended, ${tokens(record.usage)}`];
      case "delivery_start":
        return ["deliver", `${record.delivery} ${record.action} to ${record.door} ${short(record.destination)}`];
      case "delivery_end": {
        const outcome = [record.delivery, record.status, ...record.receipts].join(" ");
        return ["deliver", `${outcome}${because(record.error && `${record.error.name}: ${record.error.message}`)}`];
      }
      case "gap": {
        const when = `from ${clock(record.from)} to ${clock(record.to)}`;
        return ["gap", `${counted(record.missed, "record")} lost ${when}${because(record.error)}`];
      }
      case "payload_omitted":
        return ["omitted", `${formatSize(record.bytes)} ${whyOmitted(record.limit)}`];
      case "payload_pin": {
        const what = record.request ? `request ${numbered(record.request)}` : "the session";
        return [record.pinned ? "pinned" : "unpinned", `${what}${because(record.reason)}`];
      }
      case "payload_expiry":
        return [
          "expired",
          `${counted(record.payloads.length, "payload")} last used before ${localDate(record.before)}`,
        ];
      default:
        return undefined;
    }
  }

  const lines: string[] = [];
  let today = "";
  for (const record of records.toSorted((a, b) => a.at - b.at)) {
    const described = describe(record);
    if (!described) continue;
    if (localDate(record.at) !== today) {
      today = localDate(record.at);
      lines.push(today);
    }
    const who = record.session === undefined ? "" : `[${roleOf(record.session)}] `;
    lines.push(`${clock(record.at)}  ${described[0].padEnd(8)} ${who}${described[1]}`);
  }
  return lines;
}
