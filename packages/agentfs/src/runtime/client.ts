import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { CambiumError, type JsonObject } from "@cambium/protocol";
import { type Frame, MAX_FRAME_BYTES } from "./frames.ts";

export interface AgentClient {
  request(request: JsonObject): void;
  /** The next frame. It rejects once the agent has gone. */
  next(): Promise<Frame>;
}

export function createClient(socket: Duplex): AgentClient {
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  return {
    request(request) {
      const line = JSON.stringify(request);
      if (Buffer.byteLength(line) > MAX_FRAME_BYTES)
        throw new CambiumError("config", "The message is over 1 MiB. Put the material in a file and send its path.");
      socket.write(`${line}\n`);
    },
    async next() {
      const { value } = await lines.next().catch(() => ({ value: undefined }));
      if (value === undefined) throw new CambiumError("failed", "The agent stopped before it had answered.");
      return JSON.parse(value);
    },
  };
}

/** The error that an `error` frame stands for. */
export function errorOfFrame({ code, message }: Frame): CambiumError {
  return new CambiumError(code === "EINVAL" ? "config" : "failed", String(message));
}
