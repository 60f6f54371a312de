import { type Call, isJsonObject, isShallow, type Json, type JsonObject, MAX_JSON_DEPTH } from "@cambium/protocol";
import { Failure } from "../failure.ts";
import { isBlank } from "./body.ts";

export interface RawCall {
  id: string;
  name: string;
  json: string;
  data?: Json;
}

const CUT_OFF = "Its arguments were cut off by the output limit. Make the call again, in smaller parts if it is long.";
const UNPARSEABLE = "Its arguments were cut off or are not a valid JSON object. Make the call again.";
const TOO_DEEP = `Its arguments are nested more than ${MAX_JSON_DEPTH} levels deep. Pass such data in a file.`;

/** Broken arguments are never repaired: half of a file's content would parse just as well as all of it. */
export function finishCall({ id, name, json, data }: RawCall, cutOff: boolean): Call {
  const given = isBlank(json) ? (cutOff ? undefined : {}) : parseArguments(json);
  const parsed = isShallow(given) ? given : undefined;
  return {
    type: "call",
    id: id || `call_${crypto.randomUUID().replaceAll("-", "").slice(0, 24)}`,
    name,
    arguments: parsed ?? {},
    ...(!parsed && { invalid: given ? TOO_DEEP : cutOff ? CUT_OFF : UNPARSEABLE }),
    ...(data !== undefined && { data }),
  };
}

function parseArguments(json: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(json);
    // Some hosts spell "no arguments" as null, and some encode the object twice.
    if (value === null) return {};
    if (typeof value === "string") return parseArguments(value);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function tokens(value: unknown): number | null {
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : null;
}

export function endedEarly(): Failure {
  return new Failure("unavailable", "the stream ended before the reply was complete");
}

/** What an SDK typed is JSON, though its interfaces do not say so. */
export function asJson(value: object): JsonObject {
  return value as JsonObject;
}
