import { join } from "node:path";
import { modelKey, type Observer, randomId, type SessionContext } from "@cambium/protocol";
import { type Delivery, type DeliveryStart, recordDelivery } from "./deliveries.ts";
import { observeSession, type Scrub } from "./observer.ts";
import { type AuditRecord, FORMAT, MAIN_STREAM, type RecordKind } from "./records.ts";
import type { Limits } from "./settings.ts";
import { type Capture, openStream, type Sink } from "./stream.ts";

/** The folder for deliveries that belong to no session. */
const NO_SESSION = "no-session";
/** A bot has more sessions than it should remember. One that is forgotten starts another file. */
const KEPT_STREAMS = 1000;
const TOOL_KINDS = new Set<RecordKind>(["tool_call", "policy_decision", "tool_event"]);

export interface AuditOptions {
  /** Without it nothing is written. */
  dir: string | undefined;
  limits: Limits;
  version: string;
  /** The models that are configured for other roles than the main one. */
  models?: Record<string, string>;
  scrub: Scrub;
  /** Takes the notice that deliveries cannot be recorded. A session's own notice goes to its followers. */
  warn?(text: string): void;
  /** Sees each call, decision and result at once, with its text in place and unmasked. */
  onToolRecord?: ((record: AuditRecord) => void) | undefined;
}

export interface Audit {
  observe(session: SessionContext): Observer | undefined;
  /** For a door, before it sends or edits a post. It need not own the session. */
  delivery(start: DeliveryStart): Delivery;
}

export function createAudit(options: AuditOptions): Audit {
  const { dir, limits, version, models, scrub, warn = () => {}, onToolRecord } = options;
  const sinks = new WeakMap<SessionContext, Sink>();
  const deliveryStreams = new Map<string | null, Sink>();
  const opening = { kind: "open", format: FORMAT, version, pid: process.pid } as const;

  /** Ownership of the session is what makes this the file's only writer. */
  function streamOf(folder: string, session: SessionContext): Sink {
    const { id, parent, kind: role } = session.info;
    return openStream({
      file: join(folder, id, MAIN_STREAM),
      limits,
      opening() {
        const { cwd, model } = session.state.settings;
        return { ...opening, id, cwd, models: { main: modelKey(model), ...models }, ...(parent && { parent, role }) };
      },
      notice: (text) => session.emit({ type: "notice", level: "warning", text }),
    });
  }

  function deliveryStreamOf(folder: string, id: string | null): Sink {
    const file = join(folder, id ?? NO_SESSION, `deliveries-${randomId(4)}.jsonl`);
    const stream =
      deliveryStreams.get(id) ?? openStream({ file, limits, opening: () => ({ ...opening, id }), notice: warn });
    deliveryStreams.delete(id);
    deliveryStreams.set(id, stream);
    for (const [oldest] of deliveryStreams) {
      if (deliveryStreams.size <= KEPT_STREAMS) break;
      deliveryStreams.delete(oldest);
    }
    return stream;
  }

  return {
    observe(session) {
      let sink = session.parent && sinks.get(session.parent);
      if (!sink) {
        const stream = dir === undefined ? undefined : streamOf(dir, session);
        sink = onToolRecord ? tapped(stream, onToolRecord) : stream;
      }
      if (!sink) return undefined;
      sinks.set(session, sink);
      return observeSession(session, sink, scrub);
    },
    delivery: (start) =>
      recordDelivery(dir === undefined ? undefined : deliveryStreamOf(dir, start.session), start, scrub),
  };
}

const IN_PLACE: Capture = {
  text: (text) => text,
  output: (output) => (typeof output === "string" ? output : ""),
  request: ({ bytes }) => ({ sha256: "", bytes }),
};

function tapped(stream: Sink | undefined, listener: (record: AuditRecord) => void): Sink {
  return {
    add(meta, draft) {
      stream?.add(meta, draft);
      const body = draft(IN_PLACE);
      if (TOOL_KINDS.has(body.kind)) listener({ ...body, ...meta });
    },
    flush: () => stream?.flush(),
  };
}
