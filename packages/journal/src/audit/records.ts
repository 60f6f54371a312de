import type { CallOutcome, Effect, Json, Label, Origin, TurnStatus, Usage } from "@cambium/protocol";

export const FORMAT = 1;
/** The stream that a session's owner writes. Any other writer has a file of its own beside it. */
export const MAIN_STREAM = "stream.jsonl";
export const PAYLOAD_FILE = "payloads.pack";

/** The limit that was reached, or `capture_failed`. */
export type Omission = "result_bytes" | "turn_bytes" | "quota_bytes" | "capture_failed";

export type Stored = { sha256: string; bytes: number } | { omitted: Omission; bytes: number };
/** A short text stands in the record itself. */
export type Captured = string | Stored;

export interface Digest {
  sha256: string;
  bytes: number;
}

export type RecordBody =
  | {
      kind: "open";
      format: number;
      version: string;
      id: string | null;
      pid: number;
      cwd?: string;
      /** By role. A role that is left out uses the main model. */
      models?: Record<string, string>;
      /** For a child that runs in a process of its own, such as a job. The parent's usage holds its usage. */
      parent?: { session: string; call: Label | null };
      role?: string;
    }
  | { kind: "turn_start"; origin: Origin }
  | { kind: "input"; label: Label; text: Captured }
  | {
      kind: "turn_end";
      status: TurnStatus;
      reason?: string;
      usage: Usage;
      /** The parent's turn, whose usage already holds this one's. */
      included_in?: string;
    }
  | { kind: "context_change"; entry: string; change: string }
  | { kind: "mcp_reload"; ok: boolean; reason: string; ms: number; problems: string[] }
  /** The `sha256` of `body` is that of its layout, and `bytes` the size of what was sent. */
  | { kind: "request_start"; request: string; attempt: number; model: string; body: Stored }
  | {
      kind: "request_end" | "request_error";
      request: string;
      url: string;
      ms: number;
      status?: number;
      error?: string;
      raw_usage?: Json;
    }
  | { kind: "reply"; request?: string; label?: Label; stop: string; usage: Usage; text?: Captured }
  | { kind: "tool_call"; call: Label; name: string; arguments: Captured }
  | {
      kind: "policy_decision";
      call?: Label;
      name: string;
      verdict: "allow" | "ask" | "deny";
      by: string;
      reason?: string;
      effects?: Effect["kind"][];
      sandboxed?: true;
    }
  | { kind: "tool_event"; call: Label; event: "asked" }
  | { kind: "tool_event"; call: Label; event: "answered"; decision: string; by: string }
  | { kind: "tool_event"; call: Label; event: "started"; by: string }
  | { kind: "tool_event"; call: Label; event: "finished"; outcome: CallOutcome; ms?: number; output: Captured }
  /** The whole output of a call whose result the model saw only in part. */
  | { kind: "tool_payload"; call: Label; output: Captured }
  | { kind: "child_dispatch"; child: string; role: string; call: Label | null }
  | { kind: "child_exit"; child: string }
  /** What a child with a folder of its own used. It is part of the turn that it is recorded in, if there is one. */
  | { kind: "child_usage"; child: string; role: string; usage: Usage }
  | {
      kind: "delivery_start";
      delivery: string;
      door: string;
      destination: string;
      action: "send" | "edit";
      generated: Digest;
    }
  | {
      kind: "delivery_end";
      delivery: string;
      status: "confirmed" | "unconfirmed" | "failed";
      ms: number;
      receipts: string[];
      posted: Digest[];
      error?: { name: string; message: string };
    }
  | { kind: "gap"; missed: number; from: number; to: number; error: string }
  | { kind: "payload_omitted"; limit: Omission; bytes: number }
  | { kind: "payload_pin"; pinned: boolean; request?: string; reason?: string }
  | { kind: "payload_expiry"; before: number; payloads: string[] };

export interface RecordMeta {
  /** Milliseconds since the epoch. */
  at: number;
  /** Only for a child of the session that the folder is named after. */
  session?: string | undefined;
  /** The id of the journal's `turn_start` entry. */
  turn?: string | null | undefined;
}

export type RecordKind = RecordBody["kind"];
export type AuditRecord<Kind extends RecordKind = RecordKind> = RecordBody & RecordMeta & { kind: Kind };

/** How a request's body is put together. It is stored as a payload itself. */
export interface Layout {
  /** The layout that ranges refer to. */
  base?: string;
  /** A payload, the parts `[from, count]` of the base, or all the parts of another layout. */
  parts: (string | [number, number] | { layout: string })[];
  /** `[part, back, text]`: the text goes in that many bytes before the end of the part. */
  markers?: [number, number, string][];
}

/** One line of the payload file: payloads written together, joined and deflated, since they often repeat each other. */
export interface Frame {
  payloads: [sha256: string, bytes: number][];
  deflate: string;
}
