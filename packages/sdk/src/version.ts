import { createRequire } from "node:module";

declare const BUILD_VERSION: string | undefined;

/** A bundle has its version and commit written in, and no manifest beside it. */
export function version(): string {
  if (typeof BUILD_VERSION === "string") return BUILD_VERSION;
  try {
    return createRequire(import.meta.url)("../package.json").version;
  } catch {
    // Someone else's bundle has neither.
    return "unknown";
  }
}
