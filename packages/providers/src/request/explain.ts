import { type ModelRef, modelKey, ProviderError } from "@cambium/protocol";
import type { Connection } from "../connection.ts";
import type { Failure } from "../failure.ts";

/** A failure in words for the user, with the cure if it is `final`. Servers quote bad keys, so the key is taken out. */
export function explain(failure: Failure, model: ModelRef, connection: Connection, final: boolean): ProviderError {
  const { kind, status } = failure;
  const place = connection.socketPath ?? URL.parse(connection.baseUrl)?.host;
  const { apiKey = "" } = connection;
  const reason = (apiKey.length < 8 ? failure.message : failure.message.replaceAll(apiKey, "[key]")).replace(/\.$/, "");
  const what = `${model.model ? modelKey(model) : model.provider} at ${place} failed${status ? ` (${status})` : ""}: ${reason}.`;
  const advice = final ? adviceFor(failure, model) : undefined;
  const error = new ProviderError(kind, advice ? `${what} ${advice}` : what, { status });
  return failure.waitMs === undefined ? error : Object.assign(error, { retryAfterMs: failure.waitMs });
}

function adviceFor({ kind, status, detail, waitMs }: Failure, { provider }: ModelRef): string | undefined {
  if (kind === "auth") return `Check the key, or run "cambium auth login ${provider}".`;
  if (kind === "timeout") return "Raise timeout_ms if the model is only slow.";
  if (kind === "quota") return "Add credit with the provider, or name other models in fallback.";
  if (kind === "rate_limit") {
    return `Try again ${waitMs ? `in ${Math.ceil(waitMs / 1000)} s` : "later"}, or name other models in fallback.`;
  }
  if (kind === "overflow")
    return "Compact the conversation, and set context_window if the model's window is not known.";
  if (/requires more system memory|out of memory/i.test(detail)) return "Lower context_window to use less memory.";
  if (/effort|think value/i.test(detail)) return "Change reasoning_effort, or use /effort.";
  if (/model.{0,100}(not found|not exist|unknown)|model_not_found|^model: |(unknown|invalid) model/i.test(detail)) {
    return 'Run "cambium models" to list the available ones.';
  }
  return status === 404 ? "Check the base URL and the model's name." : undefined;
}
