import { randomBytes } from "node:crypto";
import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Json } from "@cambium/protocol";
import type { Answer, Frame } from "../wires/format.ts";
import { type Admitted, FORMATS } from "./admission.ts";
import { countTokens } from "./prefix.ts";
import type { RecordedRequest } from "./request.ts";
import type { Reply } from "./script.ts";

export interface Delivery extends Admitted {
  response: ServerResponse;
  bytesPerToken: number;
  /** Resolves after `ms`, on `release()`, or when the client hangs up. */
  pause(ms?: number): Promise<void>;
}

export function sendJson(response: ServerResponse, status: number, body: Json, headers: object = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

/** Sends a reply in the form that the request asked for, with its fault if it has one. */
export async function deliver(reply: Reply, delivery: Delivery): Promise<void> {
  const { request, reading, circumstances, response, pause } = delivery;
  const { fault } = reply;
  const format = FORMATS[request.wire];
  if (fault?.type === "status") {
    const message = fault.message ?? STATUS_CODES[fault.status] ?? "Overloaded";
    return sendJson(response, fault.status, fault.body ?? format.errorBody({ ...fault, message }), fault.headers);
  }
  if (fault?.type === "delay") await pause(fault.ms);
  if (fault?.type === "hang") await pause();

  const rendering = reading.render(completeReply(reply, request, delivery.bytesPerToken), circumstances);
  const streaming = request.stream || reply.raw !== undefined;
  const frames = reply.raw?.map((data) => ({ data, content: true })) ?? rendering.frames;
  const whole = streaming ? "" : JSON.stringify(rendering.whole);
  const pieces = streaming ? frames.map(({ data }) => format.encode(data)) : [whole.slice(0, 1), whole.slice(1)];
  const cut = streaming ? faultPosition(frames, fault && "after" in fault ? fault.after : undefined) : 1;

  response.writeHead(200, { "content-type": streaming ? format.contentType : "application/json" });
  response.flushHeaders();
  await write(response, pieces.slice(0, cut));
  if (fault?.type === "reset") return void response.destroy(new Error("Scripted reset"));
  if (fault?.type === "silence") await pause(fault.ms);
  if (fault?.type === "stream_error") {
    const events = format.streamError({ status: 529, message: fault.message ?? "Overloaded", code: fault.code });
    await write(response, events.map(format.encode));
  } else if (fault?.type !== "eof") await write(response, pieces.slice(cut));
  response.end();
}

function completeReply(reply: Reply, request: RecordedRequest, bytesPerToken: number): Answer {
  const calls = (reply.calls ?? []).map(({ id, name, arguments: given = {} }) => ({
    id,
    name,
    json: typeof given === "string" ? given : JSON.stringify(given),
  }));
  const spoken = [reply.thinking, reply.text, ...calls.map(({ name, json }) => name + json)].join("");
  request.usage.output = Math.max(1, countTokens(spoken, bytesPerToken));
  // A scripted prompt size would not add up with the counted cache figures.
  const counted = reply.usage?.input === undefined ? request.usage : { ...request.usage, cacheRead: 0, cacheWrite: 0 };
  const usage = reply.usage === null ? undefined : { ...counted, ...reply.usage };
  return { ...reply, serial: randomBytes(8).toString("hex"), calls, stop: reply.stop ?? "end", usage };
}

function faultPosition(frames: readonly Frame[], after = Number.POSITIVE_INFINITY): number {
  if (after === 0) return 0;
  const ends = frames.flatMap(({ content }, index) => (content ? [index + 1] : []));
  return ends[Math.min(after, ends.length) - 1] ?? 0;
}

/** Each piece is flushed before the next, so that a client meets a stream and not one buffer. */
async function write(response: ServerResponse, pieces: readonly string[]): Promise<void> {
  for (const piece of pieces) {
    if (response.destroyed) return;
    await new Promise((resolve) => response.write(piece, resolve));
  }
}
