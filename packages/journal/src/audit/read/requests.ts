import { CambiumError } from "@cambium/protocol";
import type { AuditRecord } from "../records.ts";
import type { Recorded } from "./recorded.ts";

/** One transport attempt with all that is known about it. */
export interface Request {
  /** From 1, over all the models of the session. */
  number: number;
  /** `main`, or the kind of the child that made it. */
  role: string;
  start: AuditRecord<"request_start">;
  end?: AuditRecord<"request_end" | "request_error">;
  reply?: AuditRecord<"reply">;
  /** What altered its conversation's prompt since the request before. */
  changes: AuditRecord<"context_change">[];
}

export function rolesOf(audit: Recorded): (session: string | undefined) => string {
  const roles = new Map(audit.of("child_dispatch").map(({ child, role }) => [child, role]));
  return (session) => (session === undefined ? "main" : (roles.get(session) ?? "child"));
}

export function requestsOf(audit: Recorded): Request[] {
  const roleOf = rolesOf(audit);
  const requests: Request[] = [];
  const byId = new Map<string | undefined, Request>();
  let changes: Request["changes"] = [];
  for (const record of audit.records) {
    if (record.kind === "context_change") changes.push(record);
    else if (record.kind === "request_start") {
      const own = changes.filter(({ session }) => session === record.session);
      changes = changes.filter(({ session }) => session !== record.session);
      const request = { number: requests.length + 1, role: roleOf(record.session), start: record, changes: own };
      requests.push(request);
      byId.set(record.request, request);
    } else if ("request" in record) {
      const request = byId.get(record.request);
      if (request && record.kind === "reply") request.reply = record;
      else if (request && "url" in record) request.end = record;
    }
  }
  return requests;
}

/** The request with a number, or the last one of a role or of a child. */
export function chooseRequest(requests: readonly Request[], which = "main"): Request {
  const found = /^#?\d+$/.test(which)
    ? requests[Number(which.replace("#", "")) - 1]
    : requests.findLast(({ role, start }) => role === which || start.session === which);
  if (found) return found;
  if (requests.length === 0) throw new CambiumError("not_found", "This session has made no request yet.");
  const roles = [...new Set(requests.map(({ role }) => role))].join(", ");
  const choices = `Give a number from 1 to ${requests.length}, or a role: ${roles}.`;
  throw new CambiumError("config", `There is no request "${which}". ${choices}`);
}
