import { setTimeout as sleep } from "node:timers/promises";
import { isJsonObject, type JsonObject, messageOf } from "@cambium/protocol";
import { type FailureKind, MatrixFailure } from "./failure.ts";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** Longer than a sync's long poll, so that only a dead connection meets it. */
const REQUEST_TIMEOUT_MS = 60_000;
const MEDIA_TIMEOUT_MS = 600_000;
const LONGEST_WAIT_MS = 3_600_000;

/** Repeats a request for as long as the homeserver asks it to wait. */
export const fetchPatiently: Fetch = async (url, init = {}) => {
  const { origin, pathname } = new URL(url);
  const timeoutMs = /^\/_matrix\/(client\/v1\/)?media\//.test(pathname) ? MEDIA_TIMEOUT_MS : REQUEST_TIMEOUT_MS;
  const given = init.signal ?? undefined;
  for (;;) {
    const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(given ? [given] : [])]);
    const response = await fetch(url, { ...init, signal }).catch((error: Error) => {
      given?.throwIfAborted();
      throw new MatrixFailure("unavailable", `Cannot reach ${origin}: ${messageOf(error.cause ?? error)}.`);
    });
    if (response.status !== 429) return response;
    await sleep(delayOf(response.headers.get("retry-after"), await bodyOf(response)), undefined, { signal: given });
  }
};

export function delayOf(header: string | null, { retry_after_ms: inBody }: JsonObject): number {
  const inHeader = /^\d+$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - Date.now();
  const asked = [inHeader, inBody].find((ms): ms is number => typeof ms === "number" && ms >= 0);
  return Math.min(Math.max(asked ?? 2000, 50), LONGEST_WAIT_MS);
}

/** A proxy in front of the homeserver may answer with anything. */
export async function bodyOf(response: Response): Promise<JsonObject> {
  const body: unknown = await response.json().catch(() => undefined);
  return isJsonObject(body) ? body : {};
}

const KINDS: Readonly<Record<number, FailureKind>> = {
  401: "auth",
  403: "forbidden",
  404: "not_found",
  408: "unavailable",
  413: "too_large",
};

export function refusal(status: number, { errcode, error }: JsonObject): MatrixFailure {
  const kind = KINDS[status] ?? (status >= 500 ? "unavailable" : "invalid");
  return new MatrixFailure(
    kind,
    `The homeserver answered ${[status, errcode].join(" ").trim()}${error ? `: ${error}` : "."}`,
  );
}
