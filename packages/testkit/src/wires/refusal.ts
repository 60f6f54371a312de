import { isJsonObject, type JsonObject } from "@cambium/protocol";
import * as z from "zod";
import type { SeenTool } from "../server/request.ts";
import type { Circumstances } from "./format.ts";

export interface Problem {
  status: number;
  message: string;
  code?: string | undefined;
  param?: string | undefined;
}

/** A request that the real service would turn away. */
export class Refusal extends Error implements Problem {
  readonly status: number;
  readonly code: string | undefined;
  readonly param: string | undefined;

  constructor(message: string, { status = 400, code, param }: Partial<Problem> = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.param = param;
  }
}

export const jsonObject = z.custom<JsonObject>(isJsonObject, "Input should be an object");

/** Checks the shape, and returns the body itself so that the order of its keys is the client's. */
export function conform<Schema extends z.ZodType>(schema: Schema, body: unknown): z.input<Schema> {
  const issue = schema.safeParse(body).error?.issues[0];
  if (!issue) return body as z.input<Schema>;
  const { path, message } = innermost(issue);
  const param = path.join(".");
  throw new Refusal(`${param}: ${message}`, { param });
}

function innermost(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string } {
  if (issue.code === "unrecognized_keys") {
    return { path: [...issue.path, ...issue.keys.slice(0, 1)], message: "Extra inputs are not permitted" };
  }
  if (issue.code !== "invalid_union") return issue;
  const branches = issue.errors.flatMap((issues) => issues.slice(0, 1).map(innermost));
  const deepest = branches.toSorted((a, b) => b.path.length - a.path.length)[0];
  return deepest ? { path: [...issue.path, ...deepest.path], message: deepest.message } : issue;
}

export function hasLoneSurrogate(value: unknown): boolean {
  if (typeof value === "string") return !value.isWellFormed();
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, inner]) => !key.isWellFormed() || hasLoneSurrogate(inner));
}

export function firstRepeated(values: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return values.find((value) => seen.size === seen.add(value).size);
}

export function promptTokens({ prefixes }: Pick<Circumstances, "prefixes">): number {
  return prefixes.at(-1)?.tokens ?? 0;
}

export const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;

export function hasRootCombinator({ parameters }: SeenTool): boolean {
  return ["anyOf", "oneOf", "allOf"].some((keyword) => keyword in parameters);
}
