import { hash } from "node:crypto";

/** A file name of its own for any text, also where the file system ignores case. Plain names stay as they are. */
export function fileNameFor(key: string, readable: string = key): string {
  if (/^[a-z0-9][a-z0-9_-]{0,79}$/.test(key)) return key;
  const slug = readable.replace(/[^a-zA-Z0-9]+/g, "_").slice(0, 60);
  return `${slug}.${hash("sha256", key).slice(0, 16)}`;
}

export function digestOf(...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts), "base64url").slice(0, 12);
}
