import { hash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { CambiumError, messageOf } from "@cambium/protocol";
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createToolServer, type Served } from "./tool-server.ts";

const MOST_BYTES = 10 * 1024 * 1024;

export interface Listener {
  close(): Promise<void>;
}

/** Takes over the process's stdin and stdout. */
export function listenOnStdio(served: Served): Listener {
  return serveStdio(() => createToolServer(served));
}

/** Streamable HTTP on 127.0.0.1. Port 0 takes any free one. */
export async function listenOnPort(served: Served, port: number, token: string): Promise<Listener & { url: string }> {
  const handler = createMcpHandler(() => createToolServer(served), { maxRequestBodySize: MOST_BYTES });
  const handle = toNodeHandler(handler, { maxRequestBodySize: MOST_BYTES });
  // A web page can reach loopback too, directly or by rebinding its own name.
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const digest = (text: string): Buffer => hash("sha256", text, "buffer");
  const server = createServer((request, response) => {
    if (!guards.every((passes) => passes(request, response))) return;
    const given = /^Bearer +(.*)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "";
    if (!timingSafeEqual(digest(given), digest(token)))
      response.writeHead(401, { "www-authenticate": "Bearer" }).end('Send "Authorization: Bearer" with the token.\n');
    else if (!/^\/(mcp\/?)?(\?|$)/.test(request.url ?? "")) response.writeHead(404).end("The endpoint is /mcp.\n");
    else handle(request, response).catch(() => response.destroy());
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    throw new CambiumError("config", `Cannot listen on port ${port}: ${messageOf(cause)}. Choose another with --port.`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      server.close();
      await handler.close();
      server.closeAllConnections();
    },
  };
}
