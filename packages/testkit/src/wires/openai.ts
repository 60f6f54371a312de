// What the Responses and chat completions wires have in common.
import type { JsonObject } from "@cambium/protocol";
import type { SeenTool } from "../server/request.ts";
import { parseObject } from "./format.ts";
import { firstRepeated, hasRootCombinator, type Problem, Refusal, TOOL_NAME } from "./refusal.ts";

const MAX_TOOLS = 128;
const CODES: Readonly<Record<number, string>> = { 401: "invalid_api_key", 429: "rate_limit_exceeded" };

export function openaiError({ status, message, code, param }: Problem): JsonObject {
  const type = status >= 500 ? "server_error" : status === 429 ? (code ?? "requests") : "invalid_request_error";
  return { message, type, param: param ?? null, code: code ?? CODES[status] ?? null };
}

export function checkTools(tools: readonly SeenTool[]): void {
  if (tools.length > MAX_TOOLS) {
    throw new Refusal(`Invalid 'tools': array too long. Expected an array with maximum length ${MAX_TOOLS}.`, {
      code: "array_above_max_length",
      param: "tools",
    });
  }
  for (const [index, tool] of tools.entries()) {
    checkName(tool.name, `tools[${index}].name`);
    if (tool.parameters.type !== "object" || hasRootCombinator(tool)) {
      throw new Refusal(
        `Invalid schema for function '${tool.name}': schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf' at the top level.`,
        { code: "invalid_function_parameters", param: `tools[${index}].parameters` },
      );
    }
  }
  const repeated = firstRepeated(tools.map(({ name }) => name));
  if (repeated) throw new Refusal(`Invalid 'tools': duplicate function name '${repeated}'.`, { param: "tools" });
}

export function checkName(name: string, param: string): void {
  if (TOOL_NAME.test(name)) return;
  throw new Refusal(`Invalid '${param}': string does not match pattern '${TOOL_NAME.source}'.`, {
    code: "invalid_value",
    param,
  });
}

export function checkLength(value: string, maximum: number, param: string): void {
  if (value.length > 0 && value.length <= maximum) return;
  throw new Refusal(`Invalid '${param}': expected a string of 1 to ${maximum} characters, but got ${value.length}.`, {
    code: value ? "string_above_max_length" : "empty_string",
    param,
  });
}

export function checkArguments(json: string, param: string): void {
  if (!parseObject(json)) throw new Refusal(`Invalid '${param}': expected a JSON object as a string.`, { param });
}

export function unsupported(param: string, advice = ""): Refusal {
  return new Refusal(`Unsupported parameter: '${param}' is not supported with this model.${advice}`, {
    code: "unsupported_parameter",
    param,
  });
}

/** OpenAI's reasoning models take no sampling parameters. */
export function checkSampling(body: { model: string; temperature?: unknown; top_p?: unknown }): void {
  if (!/^(gpt-[5-9]|o\d)/.test(body.model)) return;
  for (const param of ["temperature", "top_p"] as const) if (body[param] != null) throw unsupported(param);
}
