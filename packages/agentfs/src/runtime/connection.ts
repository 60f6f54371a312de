import type { Duplex } from "node:stream";
import { createLineReader, encodeFrame, errorFrame, type Frame, FrameError } from "./frames.ts";
import { perform } from "./operations.ts";
import { parseRequest, type Request } from "./requests.ts";
import type { Sessions } from "./sessions.ts";
import { offer } from "./socket.ts";

/** Speaks the protocol on a connection. A client that has ended its side is answered in full and then closed. */
export function serveConnection(sessions: Sessions, socket: Duplex, mask: (text: string) => string): void {
  const underWay = new Set<AbortController>();
  let ended = false;

  function reply(frames: readonly Frame[]): void {
    if (frames.length > 0) offer(socket, frames.map(encodeFrame).join(""));
  }

  function refuse(error: unknown, request?: Request): void {
    const frame = errorFrame(error);
    const run = request?.op === "send" || request?.op === "cancel" ? request.id : undefined;
    reply([{ ...frame, message: mask(String(frame.message)), op: request?.op, run }]);
  }

  function endIfDone(): void {
    if (ended && underWay.size === 0) socket.end();
  }

  async function take(line: Buffer): Promise<void> {
    const stop = new AbortController();
    let request: Request | undefined;
    underWay.add(stop);
    try {
      request = parseRequest(line);
      if (request) await perform(sessions, request, { reply, signal: stop.signal });
    } catch (error) {
      if (!stop.signal.aborted) refuse(error, request);
    } finally {
      stop.abort();
      underWay.delete(stop);
      endIfDone();
    }
  }

  const reader = createLineReader(
    (line) => void take(line),
    () => refuse(new FrameError("EMSGSIZE", "The frame is over 1 MiB. Put the material in a file and send its path.")),
  );
  socket.on("data", reader.push);
  socket.on("end", () => {
    reader.end();
    ended = true;
    endIfDone();
  });
  socket.on("close", () => {
    for (const stop of underWay) stop.abort();
  });
}
