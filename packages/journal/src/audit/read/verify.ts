import { counted } from "@cambium/protocol";
import { PAYLOAD_FILE } from "../records.ts";
import { MissingPayload } from "./bodies.ts";
import { capturedIn, type Recorded } from "./recorded.ts";
import { type Request, requestsOf } from "./requests.ts";

export interface Verdict {
  records: number;
  requests: number;
  /** The requests that can be rebuilt exactly. */
  rebuildable: number;
  /** What is damaged or lost. */
  problems: string[];
  /** What is absent for a recorded reason, or has not ended. */
  notes: string[];
}

/** Checks every line, every payload against its hash, and that every request can be put together. */
export function verifyAudit(audit: Recorded): Verdict {
  const { payloads, expired } = audit;
  const intact = new Map<string, number>();
  const damaged = [...audit.skipped, ...payloads.skipped.map((line) => `${PAYLOAD_FILE}:${line}`)];
  for (const frame of payloads.frames()) {
    for (const [id, bytes] of frame.intact) intact.set(id, bytes.length);
    if (!frame.whole) damaged.push(`${PAYLOAD_FILE}:${frame.line}`);
  }

  const requests = requestsOf(audit);
  const states = Object.groupBy(requests, (request) => stateOf(audit, request, intact));
  const lost = audit.records.map(capturedIn).filter((text) => {
    return typeof text === "object" && "sha256" in text && !intact.has(text.sha256) && !expired.has(text.sha256);
  });
  const ended = new Set(audit.of("turn_end").map(({ turn }) => turn));
  const delivered = new Set(audit.of("delivery_end").map(({ delivery }) => delivery));
  const missed = audit.of("gap").reduce((sum, gap) => sum + gap.missed, 0);
  const numbers = (some: Request[] = []): string => listed(some.map(({ number }) => `#${number}`));
  const say = (count: number | undefined, noun: string, rest: string): string[] =>
    count ? [`${counted(count, noun)} ${rest}`] : [];

  return {
    records: audit.records.length,
    requests: requests.length,
    rebuildable: states.whole?.length ?? 0,
    problems: [
      ...say(damaged.length, "damaged line", `skipped: ${listed(damaged)}`),
      ...say(missed, "record", "lost while the audit could not be written"),
      ...say(states.broken?.length, "request", `cannot be rebuilt: ${numbers(states.broken)}`),
      ...say(lost.length, "stored text", "missing"),
    ],
    notes: [
      ...say(audit.of("payload_omitted").length, "payload", "omitted"),
      ...say(states.expired?.length, "request", "expired"),
      ...say(audit.of("turn_start").filter(({ turn }) => !ended.has(turn)).length, "turn", "with no recorded end"),
      ...say(requests.filter(({ end }) => !end).length, "request", "with no recorded end"),
      ...say(
        audit.of("delivery_start").filter(({ delivery }) => !delivered.has(delivery)).length,
        "post",
        "with no recorded end",
      ),
    ],
  };
}

function stateOf(
  { bodies, expired }: Recorded,
  { start: { body } }: Request,
  intact: ReadonlyMap<string, number>,
): "whole" | "omitted" | "expired" | "broken" {
  if ("omitted" in body) return "omitted";
  try {
    let bytes = 0;
    for (const id of bodies.parts(body.sha256)) {
      const size = intact.get(id);
      if (size === undefined) throw new MissingPayload(id);
      bytes += size;
    }
    for (const [, , text] of bodies.layout(body.sha256).markers ?? []) bytes += Buffer.byteLength(text);
    return bytes === body.bytes ? "whole" : "broken";
  } catch (error) {
    if (!(error instanceof MissingPayload)) throw error;
    return expired.has(error.id) ? "expired" : "broken";
  }
}

export function listed(names: readonly string[]): string {
  return [...names.slice(0, 8), ...(names.length > 8 ? [`and ${names.length - 8} more`] : [])].join(", ");
}
