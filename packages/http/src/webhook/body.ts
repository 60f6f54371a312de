import type { IncomingMessage } from "node:http";

/**
 * Gives nothing as soon as the body is known to be too large. Hono's `bodyLimit` fails on a chunked body unless its
 * adapter has replaced the global Request.
 */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  if (Number(request.headers["content-length"]) > maxBytes) return undefined;
  const chunks: Buffer[] = [];
  let bytes = 0;
  // Destroying the request would take the connection with it, before the refusal is sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
