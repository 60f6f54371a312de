import * as z from "zod";

export function answerInstruction(schema: z.ZodType): string {
  const { $schema: _, ...shape } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return `Your final message must be one JSON value, and nothing else, that fits this JSON Schema:\n${JSON.stringify(shape)}`;
}

/** Models often put a code fence or a sentence around the JSON that they were asked for. */
export async function parseAnswer<T>(text: string, schema: z.ZodType<T>): Promise<{ value: T } | { problem: string }> {
  const fenced = [...text.matchAll(/```(?:json)?\s*([\s\S]*?)```/g)].at(-1)?.[1];
  const bracketed = text.slice(text.search(/[[{]/), Math.max(text.lastIndexOf("}"), text.lastIndexOf("]")) + 1);
  let problem: string | undefined;
  for (const candidate of [text, fenced ?? "", bracketed]) {
    let json: unknown;
    try {
      json = JSON.parse(candidate);
    } catch {
      continue;
    }
    const parsed = await schema.safeParseAsync(json);
    if (parsed.success) return { value: parsed.data };
    // What looked like a fence may lie within one of the answer's strings.
    problem ??= z.prettifyError(parsed.error);
  }
  return { problem: problem ?? "It is not valid JSON." };
}
