import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hasCode, type Journal, randomId } from "@cambium/protocol";
import { framesOf } from "../frames.ts";
import { appendLines } from "../lines.ts";
import { FORMAT, PAYLOAD_FILE, type RecordBody } from "../records.ts";
import { lineOf } from "../stream.ts";
import { MissingPayload } from "./bodies.ts";
import { capturedIn, type Recorded, readAudit } from "./recorded.ts";

const HASHES_PER_RECORD = 256;

export interface Pin {
  pinned: boolean;
  /** The id of one request. Left out, it is the whole session, and unpinning that takes back every pin. */
  request?: string | undefined;
  reason?: string | undefined;
}

/** The session's owner need not be stopped: the pin goes into a stream of its own. */
export function pin(audit: Recorded, version: string, pin: Pin): void {
  record(audit, version, [{ kind: "payload_pin", ...pin }]);
}

/** The pins in force: the ids of requests, and `undefined` for the whole session. */
export function pinsOf(audit: Recorded): Set<string | undefined> {
  const pins = new Set<string | undefined>();
  for (const { pinned, request } of audit.of("payload_pin").sort((a, b) => a.at - b.at)) {
    if (pinned) pins.add(request);
    else if (request) pins.delete(request);
    else pins.clear();
  }
  return pins;
}

/** A pin on a conversation holds for its jobs, also for those that start later. */
function hasPinnedAncestor(audit: Recorded): boolean {
  const parent = audit.of("open")[0]?.parent;
  if (!parent) return false;
  try {
    const above = readAudit(dirname(audit.folder), parent.session);
    return pinsOf(above).has(undefined) || hasPinnedAncestor(above);
  } catch (error) {
    if (hasCode(error, "not_found")) return false;
    throw error;
  }
}

export interface Expiry {
  before: number;
  payloads: string[];
  bytes: number;
}

/** The payloads that nothing pinned, and no record from `before` on, has any need of. It changes nothing. */
export function planExpiry(audit: Recorded, before: number): Expiry {
  const pins = pinsOf(audit);
  if (pins.has(undefined) || hasPinnedAncestor(audit)) return { before, payloads: [], bytes: 0 };
  const needed = new Set<string>();
  const complete = new Set<string>();

  function keepLayout(id: string): void {
    if (needed.has(id)) return;
    needed.add(id);
    const { base, parts } = audit.bodies.layout(id);
    for (const item of parts) if (typeof item === "object" && "layout" in item) keepLayout(item.layout);
    if (base) keepLayout(base);
  }

  function keepRequest(id: string): void {
    keepLayout(id);
    const { base, parts } = audit.bodies.layout(id);
    // All that it takes from a base that is kept whole is kept already.
    for (const part of base && complete.has(base) ? parts : audit.bodies.parts(id))
      if (typeof part === "string") needed.add(part);
    complete.add(id);
  }

  for (const record of audit.records) {
    if (record.at < before && !("request" in record && record.request && pins.has(record.request))) continue;
    const text = capturedIn(record);
    if (typeof text === "object" && "sha256" in text) needed.add(text.sha256);
    try {
      if (record.kind === "request_start" && "sha256" in record.body) keepRequest(record.body.sha256);
    } catch (error) {
      if (!(error instanceof MissingPayload)) throw error;
    }
  }
  const spare = [...audit.payloads.sizes].filter(([id]) => !needed.has(id));
  return { before, payloads: spare.map(([id]) => id), bytes: spare.reduce((sum, [, bytes]) => sum + bytes, 0) };
}

/** Records the expiry, and then deletes. The caller must have owned the session since before it read the audit. */
export function expire(audit: Recorded, version: string, { before, payloads }: Expiry): void {
  if (payloads.length === 0) return;
  const records = Array.from({ length: Math.ceil(payloads.length / HASHES_PER_RECORD) }, (_, index): RecordBody => {
    const from = index * HASHES_PER_RECORD;
    return { kind: "payload_expiry", before, payloads: payloads.slice(from, from + HASHES_PER_RECORD) };
  });
  record(audit, version, records);

  const gone = new Set(payloads);
  const file = join(audit.folder, PAYLOAD_FILE);
  const next = `${file}.next`;
  rmSync(next, { force: true });
  for (const { intact } of audit.payloads.frames()) appendLines(next, framesOf(intact.filter(([id]) => !gone.has(id))));
  sync(next);
  renameSync(next, file);
}

function record(audit: Recorded, version: string, bodies: readonly RecordBody[]): void {
  const id = audit.of("open")[0]?.id ?? null;
  const opening: RecordBody = { kind: "open", format: FORMAT, version, pid: process.pid, id };
  const file = join(audit.folder, `retention-${randomId(4)}.jsonl`);
  // Pins are ordered by time, so a later one must never share a millisecond with an earlier one.
  const at = Math.max(Date.now(), ...audit.of("payload_pin").map((earlier) => earlier.at + 1));
  appendLines(
    file,
    [opening, ...bodies].map((body) => lineOf({ at }, body)),
  );
  sync(file);
}

function sync(file: string): void {
  const fd = openSync(file, "a", 0o600);
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Deletes what a folder no longer needs. Rejects with `session_busy` if there is any, and its session is open. */
export async function expireIdle(journal: Journal, folder: string, before: number, version: string): Promise<Expiry> {
  const seen = planExpiry(readAudit(folder), before);
  if (seen.payloads.length === 0) return seen;
  // Its owner remembers which payloads exist, so it must not be running while they are deleted.
  const owner = (await journal.find(basename(folder))) && (await journal.own(basename(folder)));
  try {
    const audit = readAudit(folder);
    const plan = planExpiry(audit, before);
    expire(audit, version, plan);
    return plan;
  } finally {
    await owner?.release();
  }
}
