import { isJsonObject, type Json, messageOf, type ProviderFailure } from "@cambium/protocol";

/** Why one attempt failed, in the same terms for every wire. */
export class Failure extends Error {
  readonly kind: ProviderFailure;
  readonly status: number | undefined;
  /** The most retries that are worth making. */
  readonly retries: number;
  /** How long the provider asked to be left alone. */
  readonly waitMs: number | undefined;
  /** The message with the provider's error code and the field it names. */
  readonly detail: string;

  constructor(
    kind: ProviderFailure,
    message: string,
    more: Partial<Pick<Failure, "status" | "retries" | "waitMs" | "detail">> = {},
  ) {
    super(message);
    this.kind = kind;
    this.status = more.status;
    this.retries = more.retries ?? (kind === "unavailable" || kind === "rate_limit" ? Infinity : 0);
    this.waitMs = more.waitMs;
    this.detail = more.detail ?? message;
  }
}

interface HeaderReader {
  get(name: string): string | null;
}

const LONGEST_MESSAGE = 600;
const QUOTA =
  /insufficient_quota|credit_balance_exhausted|spend_limit_reached|usage_limit_reached|exceeded_current_quota|credit balance is too low|billing_error|insufficient (balance|credits)/i;
const RATE = /rate.?limit|too many requests|tokens per min|resource_exhausted/i;
const OVERFLOW =
  /prompt is too long|exceeds? (the )?context (window|limit|length)|context_length_exceeded|input token count.{0,80}exceeds the maximum|maximum (context|prompt) length is|reduce the length of the messages|exceeds the available context size|exceed_context_size|(greater|longer) than the context length|exceeded model token limit|too large for model with|input is too long|request_too_large|exceeded request buffer limit/i;
const STALE_THINKING =
  /bound to a different conversation|invalid_encrypted_content|encrypted content(?! is not supported)|invalid `?signature|thought.signature|`(redacted_)?thinking`.{0,60}cannot be modified|of type 'reasoning' was provided without|without its required 'reasoning' item|item with id 'rs_/i;
const PERMANENT = /invalid_request|invalid_prompt|not_found_error|content_policy|content_filter|invalid_image/i;

/** Reads an error that a server sent, as a response or in the middle of a stream. */
export function failureOf(body: unknown, httpStatus?: number, headers?: HeaderReader): Failure {
  const error = innermost(body);
  const status = httpStatus ?? [error.status_code, error.code].find((code) => typeof code === "number");
  const upstream = isJsonObject(error.metadata) ? error.metadata.raw : undefined;
  const message = words([error.message ?? error.detail, upstream], ": ") || "no reason was given";
  const detail = words([message, error.type, error.code, error.param], " ");
  const kind = kindOf(detail, status);
  const verdict = headers?.get("x-should-retry");
  const retries = verdict === "true" && kind !== "quota" ? Infinity : verdict === "false" ? 0 : undefined;
  return new Failure(kind, message, { status, detail, retries, waitMs: headers && waitOf(headers) });
}

export function notAReply(): Failure {
  return new Failure("invalid_request", "its answer is not a model's reply. Check the base URL and the provider");
}

/** Reads whatever an SDK or a decoder threw. Both SDKs put an error event's payload in `error`. */
export function asFailure(thrown: unknown): Failure {
  if (thrown instanceof Failure) return thrown;
  if (thrown instanceof Error && "error" in thrown) return failureOf(thrown.error);
  return new Failure("unavailable", `the reply could not be read (${messageOf(thrown)})`);
}

function kindOf(detail: string, status: number | undefined): ProviderFailure {
  if (status === 402 || QUOTA.test(detail)) return "quota";
  // A tokens-per-minute limit can be worded like an overflow, but shrinking the conversation is not its cure.
  if (status === 429 || RATE.test(detail)) return "rate_limit";
  if (status === 413 || OVERFLOW.test(detail)) return "overflow";
  if (STALE_THINKING.test(detail)) return "stale_thinking";
  if (status === 401 || status === 403 || /authentication_error|permission_error/.test(detail)) return "auth";
  if (status === undefined) return PERMANENT.test(detail) ? "invalid_request" : "unavailable";
  return status === 408 || status === 409 || status >= 500 ? "unavailable" : "invalid_request";
}

/** Providers wrap the error in `error`, Google also in an array, and Ollama gives a bare string. */
function innermost(body: unknown): Record<string, Json | undefined> {
  if (Array.isArray(body)) return innermost(body[0]);
  if (typeof body === "string") return /^\s*[{[]/.test(body) ? parsed(body) : { message: body };
  if (!isJsonObject(body)) return {};
  return body.error ? { ...body, ...innermost(body.error) } : body;
}

function parsed(json: string): Record<string, Json | undefined> {
  try {
    return innermost(JSON.parse(json));
  } catch {
    return { message: json };
  }
}

/** One short line, since a gateway may answer with a whole web page. */
function words(parts: readonly (Json | undefined)[], separator: string): string {
  const texts = parts.flatMap((part) => (part ? [typeof part === "string" ? part : JSON.stringify(part)] : []));
  return texts
    .map((text) => (/^\s*</.test(text) ? text.slice(0, 20_000).replace(/<[^<>]*>/g, " ") : text))
    .map((text) =>
      text
        .replace(/[\s\p{Cc}]+/gu, " ")
        .trim()
        .slice(0, LONGEST_MESSAGE),
    )
    .join(separator);
}

function waitOf(headers: HeaderReader): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const waits = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    /^\s*[\d.]+\s*$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}
