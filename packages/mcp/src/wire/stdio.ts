import { ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import type { ServerProcess } from "../process.ts";

const MOST_BYTES = 32 * 1024 * 1024;

/** The SDK's own stdio transport spawns the server itself, outside the runner that ends it and withholds keys. */
export function processTransport(server: ServerProcess, onFault: (fault: string) => void): Transport {
  const buffer = new ReadBuffer({ maxBufferSize: MOST_BYTES });
  let closed = false;

  function receive(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      onFault("It sent a message larger than 32 MiB.");
      void transport.close();
    }
    while (!closed) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Many servers print a banner or a log line to stdout.
      }
    }
  }

  const transport: Transport = {
    async start() {
      server.stdout.on("data", receive);
      void server.ended.then((ending) => {
        if (!closed) onFault(ending);
        return transport.close();
      });
    },
    async send(message) {
      server.stdin?.write(serializeMessage(message));
    },
    async close() {
      if (closed) return;
      closed = true;
      server.stdout.off("data", receive).resume();
      transport.onclose?.();
    },
  };
  return transport;
}
