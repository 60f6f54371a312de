import type { ModelRef } from "@cambium/protocol";
import type { Wire } from "./catalog.ts";

/** Where one request goes and what it carries to be let in. */
export interface Connection {
  wire: Wire;
  baseUrl: string;
  /** Absent for a keyless endpoint. */
  apiKey?: string;
  /** The key is an OAuth token, which every wire sends as a bearer. */
  bearer?: boolean;
  headers?: Readonly<Record<string, string>>;
  /** Sends the request over this Unix socket. */
  socketPath?: string;
  /** Ignores the proxy variables. */
  direct?: boolean;
}

/**
 * Asked before every request, so it must be cheap. `renew` is set once after a 401, so that a token can be refreshed.
 * Rejects with a `config` error that names the fix when a key or an endpoint is missing.
 */
export type Connector = (model: ModelRef, options?: { renew?: boolean; signal?: AbortSignal }) => Promise<Connection>;
