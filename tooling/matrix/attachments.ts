import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import type { JsonObject } from "@cambium/protocol";
import type { Person } from "./people.ts";

const unpadded = (bytes: Buffer): string => bytes.toString("base64").replace(/=+$/, "");

/** Uploads a file as the specification describes, sharing no code with the bot. */
export async function encrypted({ sdk }: Person, bytes: Buffer): Promise<JsonObject> {
  const [key, iv] = [randomBytes(32), Buffer.concat([randomBytes(8), Buffer.alloc(8)])];
  const sealed = createCipheriv("aes-256-ctr", key, iv).update(bytes);
  const { content_uri } = await sdk.uploadContent(sealed, { type: "application/octet-stream" });
  return {
    ...{ v: "v2", url: content_uri, iv: unpadded(iv) },
    key: { kty: "oct", alg: "A256CTR", ext: true, key_ops: ["encrypt", "decrypt"], k: key.toString("base64url") },
    hashes: { sha256: unpadded(createHash("sha256").update(sealed).digest()) },
  };
}

export async function decrypted({ server, token }: Person, file: JsonObject): Promise<Buffer> {
  const { url, iv, key } = file as { url: string; iv: string; key: { k: string } };
  const address = `${server}/_matrix/client/v1/media/download/${url.slice("mxc://".length)}`;
  const sealed = await (await fetch(address, { headers: { authorization: `Bearer ${token}` } })).bytes();
  return createDecipheriv("aes-256-ctr", Buffer.from(key.k, "base64url"), Buffer.from(iv, "base64")).update(sealed);
}
