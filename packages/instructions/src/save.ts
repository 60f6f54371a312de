import { mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { randomId } from "@cambium/protocol";
import { statOf } from "./paths.ts";

export function makeFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Replaces a file in one step, keeping its mode and any link to it. */
export function save(file: string, text: string): void {
  const stats = statOf(file);
  const target = stats ? realpathSync(file) : file;
  const draft = `${target}.${randomId(4)}.tmp`;
  makeFolder(dirname(target));
  try {
    writeFileSync(draft, text, { mode: stats ? stats.mode & 0o777 : 0o600, flush: true });
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
