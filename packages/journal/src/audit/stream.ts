import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, type Sending } from "@cambium/protocol";
import { requestWriter } from "./layout.ts";
import { appendLines } from "./lines.ts";
import {
  type AuditRecord,
  type Captured,
  PAYLOAD_FILE,
  type RecordBody,
  type RecordMeta,
  type Stored,
} from "./records.ts";
import type { Limits } from "./settings.ts";
import { openStore, type Store } from "./store.ts";

/** The most that a killed process loses. Waiting takes the work off the path from a result to the next request. */
const FLUSH_MS = 50;
/** A shorter text is not worth the two hashes that storing it takes. */
const INLINE_CHARS = 200;

/** Turns what is large into references to payloads. */
export interface Capture {
  text(text: string): Captured;
  /** `undefined` is an output that could not be read. */
  output(output: string | Uint8Array | undefined): Captured;
  /** `conversation` stands for the series of requests that this one continues. */
  request(sending: Sending, conversation: object): Stored;
}

/** A record that is made only when it is written. */
export type Draft = (capture: Capture) => RecordBody;

export interface Sink {
  add(meta: RecordMeta, draft: Draft): void;
  /** Writes now. It never throws. */
  flush(): void;
}

export interface StreamOptions {
  file: string;
  limits: Limits;
  /** The record that this writer's part of the file begins with. */
  opening(): Extract<RecordBody, { kind: "open" }>;
  /** Called once for each time that writing stops working. */
  notice(text: string): void;
}

/** One writer of one file. Nothing touches the disk before there is a record. */
export function openStream({ file, limits, opening, notice }: StreamOptions): Sink {
  let queue: [RecordMeta, Draft][] = [];
  let timer: NodeJS.Timeout | undefined;
  let opened = false;
  let gap: Extract<RecordBody, { kind: "gap" }> | undefined;
  let payloads: Payloads | undefined;

  function write(batch: typeof queue, at: number): void {
    if (!opened) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    payloads ??= capturing(join(dirname(file), PAYLOAD_FILE), limits);
    const lines = [...(opened ? [] : [opening()]), ...(gap ? [gap] : [])].map((body) => lineOf({ at }, body));
    for (const [meta, draft] of batch) {
      const body = draft(payloads.capture);
      if (body.kind === "turn_start" && meta.session === undefined) payloads.startTurn();
      for (const record of [body, ...payloads.omissions.splice(0)]) lines.push(lineOf(meta, record));
    }
    // Payloads first, so that no record refers to one that is not there.
    payloads.write();
    appendLines(file, lines);
    opened = true;
    gap = undefined;
  }

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    const batch = queue;
    queue = [];
    if (batch.length === 0 && !gap) return;
    const from = batch[0]?.[0].at ?? Date.now();
    try {
      write(batch, from);
    } catch (failure) {
      const error = messageOf(failure);
      if (!gap) notice(`The audit is not being recorded (${error}). The session itself is unaffected.`);
      gap ??= { kind: "gap", missed: 0, from, to: from, error };
      gap.missed += batch.length;
      gap.to = batch.at(-1)?.[0].at ?? gap.to;
      // What is on disk is no longer known: the files may be gone altogether.
      payloads = undefined;
      opened = false;
    }
  }

  return {
    add(meta, draft) {
      queue.push([meta, draft]);
      timer ??= setTimeout(flush, FLUSH_MS);
    },
    flush,
  };
}

export function lineOf(meta: RecordMeta, { kind, ...body }: RecordBody): string {
  return JSON.stringify({ kind, ...meta, ...body } as AuditRecord);
}

interface Payloads extends Pick<Store, "startTurn" | "write"> {
  capture: Capture;
  /** For what the latest draft had to leave out. */
  omissions: RecordBody[];
}

function capturing(file: string, limits: Limits): Payloads {
  const writers = new WeakMap<object, ReturnType<typeof requestWriter>>();
  const omissions: RecordBody[] = [];
  let opened: Store | undefined;
  // Only a session's owner captures anything, so a stream of deliveries never opens the store.
  const store = (): Store => {
    opened ??= openStore(file, limits);
    return opened;
  };

  function noted(stored: Stored): Stored {
    if ("omitted" in stored) omissions.push({ kind: "payload_omitted", limit: stored.omitted, bytes: stored.bytes });
    return stored;
  }

  const capture: Capture = {
    text: (text) => (text.length <= INLINE_CHARS ? text : noted(store().put(Buffer.from(text)))),
    output(output) {
      if (output === undefined) return noted({ omitted: "capture_failed", bytes: 0 });
      const bytes = Buffer.byteLength(output);
      if (bytes > limits.result_bytes) return noted({ omitted: "result_bytes", bytes });
      return typeof output === "string" ? capture.text(output) : noted(store().put(output));
    },
    request(sending, conversation) {
      const writer = writers.get(conversation) ?? requestWriter(store());
      writers.set(conversation, writer);
      return noted(writer(sending));
    },
  };
  return { capture, omissions, startTurn: () => opened?.startTurn(), write: () => opened?.write() };
}
