import { type CallScope, type Files, resolvePath } from "@cambium/protocol";
import { hostPath, realPath } from "./paths.ts";

/** The Files port of one call. One is made for every call, so the code that does the work loads on first use. */
export function createFiles(scope: CallScope): Files {
  return {
    resolve: (path) => hostPath(scope, path),
    canRead(path) {
      try {
        return scope.bounds.canRead(realPath(resolvePath(scope.cwd, path)));
      } catch {
        return false;
      }
    },
    locate: async (path) => (await import("./access.ts")).locate(scope, path),
    read: async (path) => (await import("./access.ts")).readText(scope, path),
    write: async (path, content) => (await import("./update.ts")).writeText(scope, path, content),
    update: async (path, change, options) => (await import("./update.ts")).update(scope, path, change, options),
  };
}
