import type { Dialect } from "../wires/format.ts";
import type { Script } from "./script.ts";

export interface ModelServerOptions {
  script?: Script;
  /** A request for which the script has no step waits for `next()` instead of failing. */
  manual?: boolean;
  /** The context window in tokens, which the listings report too. */
  window?: number;
  /** How tokens are counted. A low value makes a prompt larger than its sender estimated. */
  bytesPerToken?: number;
  /** A request without this key gets a 401. By default any key, or none, will do. */
  apiKey?: string;
  /** The ids that are listed and served. By default `scripted` is listed and any id is served. */
  models?: readonly string[];
  dialects?: readonly Dialect[];
  /** By default a free one. The server listens on 127.0.0.1 only. */
  port?: number;
  /** Listens on this Unix socket instead. */
  socketPath?: string;
}

export const DEFAULT_MODEL = "scripted";

export type Settings = ModelServerOptions & { window: number; bytesPerToken: number };

export function withDefaults(options: ModelServerOptions): Settings {
  return { ...options, window: options.window ?? 1_000_000, bytesPerToken: options.bytesPerToken ?? 4 };
}
