import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { AccessOptions } from "../../src/access/index.ts";

export interface Home extends AccessOptions {
  root: string;
  dirs: { config: string; data: string };
}

/** A user's folders, holding `files` by their paths under the home. Objects are written as JSON. */
export function makeHome(
  files: Record<string, string | Uint8Array | object> = {},
  options: Partial<AccessOptions> = {},
): Home {
  const root = mkdtempSync(join(tmpdir(), "home-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const bytes = typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content);
    writeFileSync(join(root, name), bytes, { mode: 0o600 });
  }
  return {
    settings: {},
    ...options,
    root,
    env: { HOME: root, ...options.env },
    dirs: { config: join(root, "config"), data: join(root, "data") },
  };
}

export function providersFile(...providers: object[]): Record<string, object> {
  return { "config/providers.json": { providers } };
}
