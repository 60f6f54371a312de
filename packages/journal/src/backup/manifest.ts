import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { CambiumError, decodeTextFile } from "@cambium/protocol";
import * as z from "zod";

export const MANIFEST = "manifest.json";

const path = z.string().refine((text) => text.split("/").every((part) => !/^\.{0,2}$|\0/.test(part)));
const mode = z.int().min(0).max(0o777);
const item = z.discriminatedUnion("type", [
  z.object({ type: z.literal("folder"), path, mode }),
  z.object({ type: z.literal("link"), path, target: z.string() }),
  z.object({
    type: z.literal("file"),
    path,
    mode,
    bytes: z.int(),
    sha256: z.string(),
    /** Set for an SQLite database: the version of its schema. */
    schema: z.int().optional(),
  }),
]);

const manifest = z.object({
  format: z.literal(1),
  createdAt: z.string(),
  /** Each part is a folder of the backup. A folder is listed before what it holds. */
  parts: z.record(z.string().regex(/^[a-z]+$/), z.array(item).refine(isTree)),
});

export type Item = z.output<typeof item>;
export type Manifest = z.output<typeof manifest>;

/** Nothing lies below a link, so nothing can be restored to a place outside its part. */
function isTree(items: readonly Item[]): boolean {
  const types = new Map([[".", "folder"]]);
  return items.every(
    ({ path, type }) => types.get(posix.dirname(path)) === "folder" && !types.has(path) && types.set(path, type),
  );
}

export async function digestOf(file: string): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of createReadStream(file)) digest.update(chunk);
  return digest.digest("hex");
}

/** Reads a backup's manifest, and checks every file against it. */
export async function verifyBackup(folder: string): Promise<Manifest> {
  const refusal = (why: string): CambiumError =>
    new CambiumError("failed", `${folder} ${why}, so nothing was restored. Name another backup.`);
  if (!existsSync(folder)) throw refusal("does not exist");
  if (!existsSync(join(folder, MANIFEST))) throw refusal(`has no ${MANIFEST}: it is not a finished backup`);
  let read: Manifest;
  try {
    read = manifest.parse(JSON.parse(decodeTextFile(readFileSync(join(folder, MANIFEST)))));
  } catch {
    throw refusal(`has a ${MANIFEST} that is damaged or from a newer Cambium`);
  }
  for (const [part, items] of Object.entries(read.parts)) {
    for (const item of items) {
      if (item.type !== "file") continue;
      const digest = await digestOf(join(folder, part, item.path)).catch(() => undefined);
      if (digest !== item.sha256)
        throw refusal(`is damaged (${part}/${item.path} ${digest ? "differs" : "is missing"})`);
    }
  }
  return read;
}
