import type { IncomingMessage } from "node:http";

/** How far past the limit a body is still read, and thrown away. */
const MAX_DISCARDED_BYTES = 64 * 2 ** 20;

/**
 * Gives nothing for a body that is too large. Many clients read no answer until they have sent everything, and would
 * see a broken pipe in place of the refusal, so such a body is read to its end within reason. Hono's `bodyLimit`
 * fails on a chunked body unless its adapter has replaced the global Request.
 */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  const declared = Number(request.headers["content-length"]);
  if (declared > maxBytes + MAX_DISCARDED_BYTES) return undefined;
  const chunks: Buffer[] = [];
  let bytes = 0;
  // Destroying the request would take the connection with it, before the refusal is sent.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > maxBytes + MAX_DISCARDED_BYTES) return undefined;
    if (bytes <= maxBytes) chunks.push(chunk);
  }
  return bytes > maxBytes ? undefined : Buffer.concat(chunks);
}
