import type { IncomingMessage } from "node:http";
import type { CustomFetchOptions } from "openid-client";
import { createDialer } from "../../transport/agents.ts";
import type { Environment } from "../settings.ts";

const MAX_BYTES = 1024 * 1024;

/** A `fetch` that takes the same proxy as the model's requests, which the global one ignores. It follows no redirect. */
export async function send(
  env: Environment,
  url: string,
  { method, headers, body, signal }: CustomFetchOptions,
): Promise<Response> {
  const { request, options } = createDialer(env)(new URL(url), { wire: "chat", baseUrl: url });
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason), { once: true });
    request(url, { ...options, method, headers: { ...headers, connection: "close" }, signal }, resolve)
      .on("error", reject)
      .end(body?.toString());
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error("the server's answer is larger than 1 MB");
    chunks.push(chunk);
  }
  return new Response(size > 0 ? Buffer.concat(chunks) : null, {
    status: response.statusCode,
    headers: Object.entries(response.headers).map(([name, value]) => [name, String(value)]),
  });
}
