import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { type JsonObject, messageOf } from "@cambium/protocol";
import { z } from "zod";
import { MatrixFailure } from "./failure.ts";
import { bodyOf, type Fetch, refusal } from "./http.ts";
import type { MediaSource } from "./port.ts";

export interface MediaServer {
  url: string;
  fetch: Fetch;
}

/** Only these characters, so that an address cannot climb to another endpoint with the token. */
const MXC = /^mxc:\/\/((?:[a-z\d][a-z\d.-]*|\[[a-f\d:.]+\])(?::\d+)?)\/([\w-]+)$/i;
const bytesOf = (length: number): z.ZodType<Buffer, string> =>
  z
    .string()
    .transform((text): Buffer => Buffer.from(text, "base64"))
    .refine((bytes) => bytes.length === length);
const EncryptedFile = z.object({
  url: z.string(),
  key: z.object({ k: bytesOf(32) }),
  iv: bytesOf(16),
  hashes: z.object({ sha256: bytesOf(32) }),
});

export async function upload(
  server: MediaServer,
  bytes: Uint8Array,
  { mediaType, encrypt, signal }: { mediaType: string; encrypt: boolean; signal?: AbortSignal | undefined },
): Promise<MediaSource> {
  async function store(body: Uint8Array, type: string): Promise<string> {
    const init = {
      method: "POST",
      headers: { "content-type": type },
      body: body as Uint8Array<ArrayBuffer>,
      signal: signal ?? null,
    };
    const response = await server.fetch(`${server.url}/_matrix/media/v3/upload`, init);
    const answer = await bodyOf(response);
    if (typeof answer.content_uri === "string") return answer.content_uri;
    throw refusal(response.ok ? 502 : response.status, answer);
  }
  if (!encrypt) return { url: await store(bytes, mediaType) };

  const key = randomBytes(32);
  // The counter's half starts at zero, so that it cannot wrap.
  const iv = Buffer.concat([randomBytes(8), Buffer.alloc(8)]);
  const ciphertext = createCipheriv("aes-256-ctr", key, iv).update(bytes);
  const unpadded = (value: Buffer): string => value.toString("base64").replaceAll("=", "");
  return {
    file: {
      v: "v2",
      url: await store(ciphertext, "application/octet-stream"),
      key: { kty: "oct", alg: "A256CTR", ext: true, key_ops: ["encrypt", "decrypt"], k: key.toString("base64url") },
      iv: unpadded(iv),
      hashes: { sha256: unpadded(sha256(ciphertext)) },
    },
  };
}

export async function download(
  server: MediaServer,
  content: JsonObject,
  { maxBytes, signal }: { maxBytes: number; signal?: AbortSignal },
): Promise<Uint8Array> {
  const file = content.file === undefined ? undefined : EncryptedFile.safeParse(content.file);
  if (file?.error) throw new MatrixFailure("invalid", "The attachment's key is malformed.");
  const address = file?.data.url ?? content.url;
  const [, origin, id] = (typeof address === "string" && MXC.exec(address)) || [];
  if (!origin) throw new MatrixFailure("invalid", "The attachment has no valid mxc:// address.");

  const get = (api: string): Promise<Response> =>
    server.fetch(`${server.url}/_matrix/${api}/download/${origin}/${id}`, { method: "GET", signal: signal ?? null });
  let response = await get("client/v1/media");
  // Homeservers from before authenticated media do not know that endpoint.
  if (!response.ok && (await bodyOf(response.clone())).errcode === "M_UNRECOGNIZED") response = await get("media/v3");
  if (!response.ok) throw refusal(response.status, await bodyOf(response));

  const bytes = await readAtMost(response, maxBytes);
  if (!file) return bytes;
  if (!sha256(bytes).equals(file.data.hashes.sha256)) {
    throw new MatrixFailure("invalid", "The attachment does not match its checksum.");
  }
  return createDecipheriv("aes-256-ctr", file.data.key.k, file.data.iv).update(bytes);
}

async function readAtMost(response: Response, maxBytes: number): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new MatrixFailure("unavailable", `The download was cut short: ${messageOf(error)}`);
  }
  if (size > maxBytes) throw new MatrixFailure("too_large", `The attachment is over the limit of ${maxBytes} bytes.`);
  return Buffer.concat(chunks);
}

function sha256(bytes: Uint8Array): Buffer {
  return createHash("sha256").update(bytes).digest();
}
