import { CambiumError } from "@cambium/protocol";
import * as z from "zod";
import type { SessionOptions } from "./options.ts";

export function isZodSchema(value: unknown): boolean {
  return value instanceof Object && "_zod" in value;
}

/** A program without types, or with data from elsewhere, would otherwise fail only in the middle of a turn. */
export function checkOptions({ tools, history }: SessionOptions): void {
  const tool = z.object({
    name: z.string().min(1),
    description: z.string(),
    input: z.custom(isZodSchema, "expected a zod 4 schema"),
    run: z.custom((run) => typeof run === "function", "expected a function"),
  });
  const message = z.object({ role: z.enum(["user", "assistant"]), text: z.string() });
  const shape = z.object({ tools: z.array(tool).optional(), history: z.array(message).optional() });
  const issue = shape.safeParse({ tools, history }).error?.issues[0];
  if (issue)
    throw new CambiumError(
      "config",
      `Bad value for ${issue.path.join(".")} in createSession's options: ${issue.message}.`,
    );
}
