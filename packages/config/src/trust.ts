import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Dirs } from "./locations.ts";

export interface Project {
  root: string;
  file: string;
  /** The file's text, exactly as it was judged and applied. */
  text: string;
  trusted: boolean;
}

/** One file a project, outside it, so that no project can trust itself and no two processes rewrite one list. */
function recordOf(dirs: Dirs, root: string): string {
  return join(dirs.data, "trust", hash("sha256", realpathSync(root)));
}

export function isTrusted(dirs: Dirs, { root, text }: Pick<Project, "root" | "text">): boolean {
  const record = recordOf(dirs, root);
  return existsSync(record) && readFileSync(record, "utf8") === hash("sha256", text);
}

/** Trusts this content in this place. Any change to the file ends it. */
export function trustProject(dirs: Dirs, { root, text }: Project): void {
  const record = recordOf(dirs, root);
  mkdirSync(dirname(record), { recursive: true, mode: 0o700 });
  writeFileSync(record, hash("sha256", text), { mode: 0o600 });
}

export function revokeTrust(dirs: Dirs, { root }: Project): void {
  rmSync(recordOf(dirs, root), { force: true });
}
