import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { CambiumError, isJsonObject } from "@cambium/protocol";
import { readLines } from "../lines.ts";
import {
  type AuditRecord,
  type Captured,
  FORMAT,
  MAIN_STREAM,
  type Omission,
  PAYLOAD_FILE,
  type RecordKind,
} from "../records.ts";
import { type Bodies, MissingPayload, readBodies } from "./bodies.ts";
import { type Payloads, readPayloads } from "./payloads.ts";

/** One session's audit, as it was when it was read. */
export interface Recorded {
  folder: string;
  /** The owner's records in order, and then those of other writers. */
  records: AuditRecord[];
  /** Lines that are no record, as `file:line`. */
  skipped: string[];
  of<Kind extends RecordKind>(kind: Kind): AuditRecord<Kind>[];
  /** Exactly what was sent. It throws an error that says why when that cannot be had. */
  body(request: AuditRecord<"request_start">): Buffer;
  /** The text, or in brackets why it is not there. */
  text(captured: Captured): string;
  readonly expired: ReadonlySet<string>;
  readonly payloads: Payloads;
  readonly bodies: Bodies;
}

/** The names of the folders in an audit directory: session ids, mostly. */
export function auditedSessions(dir: string): string[] {
  if (!existsSync(dir)) return [];
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
}

export function readAudit(dir: string, session = ""): Recorded {
  const folder = join(dir, session);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".jsonl")) : [];
  if (names.length === 0) {
    const cause = "The session has run nothing yet, or it ran with audit.enabled off.";
    throw new CambiumError("not_found", `There is no audit in ${folder}. ${cause}`);
  }
  const records: AuditRecord[] = [];
  const skipped: string[] = [];
  for (const name of names.sort((a, b) => Number(b === MAIN_STREAM) - Number(a === MAIN_STREAM))) {
    for (const { number, bytes } of readLines(join(folder, name))) {
      const record = parse(bytes);
      if (record) records.push(record);
      else skipped.push(`${name}:${number}`);
    }
  }

  const of: Recorded["of"] = <Kind extends RecordKind>(kind: Kind) =>
    records.filter((record): record is AuditRecord<Kind> => record.kind === kind);
  const newer = of("open").find(({ format }) => format > FORMAT);
  if (newer) throw new CambiumError("failed", `${folder} was written by Cambium ${newer.version}. Upgrade to read it.`);

  const expired = new Set(of("payload_expiry").flatMap(({ payloads }) => payloads));
  const whyGone = (id: string): string => (expired.has(id) ? "expired" : "missing or damaged");
  let store: Pick<Recorded, "payloads" | "bodies"> | undefined;
  function stored(): NonNullable<typeof store> {
    if (store) return store;
    const payloads = readPayloads(join(folder, PAYLOAD_FILE));
    store = { payloads, bodies: readBodies(payloads) };
    return store;
  }

  return {
    folder,
    records,
    skipped,
    of,
    expired,
    get payloads() {
      return stored().payloads;
    },
    get bodies() {
      return stored().bodies;
    },
    body({ body }) {
      if ("omitted" in body) throw new CambiumError("not_found", `That request was ${whyOmitted(body.omitted)}.`);
      try {
        return stored().bodies.body(body.sha256);
      } catch (error) {
        if (!(error instanceof MissingPayload)) throw error;
        throw new CambiumError("not_found", `That request cannot be rebuilt: a part of it is ${whyGone(error.id)}.`);
      }
    },
    text(captured) {
      if (typeof captured === "string") return captured;
      if ("omitted" in captured) return `[${captured.bytes} bytes, ${whyOmitted(captured.omitted)}]`;
      const text = stored().payloads.get(captured.sha256)?.toString();
      return text ?? `[${captured.bytes} bytes, ${whyGone(captured.sha256)}]`;
    },
  };
}

export function whyOmitted(limit: Omission): string {
  return `not kept: ${limit === "capture_failed" ? "it could not be read" : `audit.limits.${limit} was reached`}`;
}

/** The texts that a record holds or refers to. A request's body is not one of them. */
export function capturedIn(record: AuditRecord): Captured | undefined {
  if ("output" in record) return record.output;
  return "arguments" in record ? record.arguments : "text" in record ? record.text : undefined;
}

function parse(line: Buffer): AuditRecord | undefined {
  try {
    const value: unknown = JSON.parse(line.toString());
    const isRecord = isJsonObject(value) && typeof value.kind === "string" && typeof value.at === "number";
    return isRecord ? (value as unknown as AuditRecord) : undefined;
  } catch {
    return undefined;
  }
}
