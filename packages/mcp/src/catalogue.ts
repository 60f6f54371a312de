import { isJsonObject, type JsonObject } from "@cambium/protocol";
import * as z from "zod";

const MOST_TOOLS = 5000;
const MOST_PAGES = 500;

const listedTool = z.object({
  name: z.string().min(1).max(300),
  description: z.string().catch(""),
  inputSchema: z.custom<JsonObject>(isJsonObject, "expected a JSON Schema").default({ type: "object" }),
});

export const catalogueSchema = z.object({
  tools: z.array(listedTool),
  /** What the server says about how to use it. */
  instructions: z.string().optional(),
  /** Why some tools were left out. */
  problems: z.array(z.string()),
});

export const pageSchema = z.looseObject({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export type ListedTool = z.output<typeof listedTool>;
export type Catalogue = z.output<typeof catalogueSchema>;

/** Each tool is judged alone, and only by what is needed to call it: an odd output schema costs nothing. */
export async function readCatalogue(
  page: (cursor: string | undefined) => Promise<z.output<typeof pageSchema>>,
): Promise<Catalogue> {
  const tools = new Map<string, ListedTool>();
  const problems = new Set<string>();
  const seen = new Set<string | undefined>();
  for (let cursor: string | undefined; !seen.has(cursor); ) {
    if (tools.size > MOST_TOOLS || seen.size >= MOST_PAGES) break;
    seen.add(cursor);
    const { tools: listed, nextCursor } = await page(cursor);
    for (const raw of listed) {
      const { data: tool, error } = listedTool.safeParse(raw);
      const name = isJsonObject(raw) && typeof raw.name === "string" ? `The tool ${raw.name.slice(0, 80)}` : "A tool";
      if (!tool) problems.add(`${name} is left out: its ${error.issues[0]?.path.join(".") || "entry"} is not valid.`);
      else if (!tools.has(tool.name)) tools.set(tool.name, tool);
    }
    cursor = nextCursor || undefined;
  }
  if (tools.size > MOST_TOOLS || seen.size >= MOST_PAGES)
    problems.add(`The list was cut off at its limit of ${MOST_TOOLS} tools or ${MOST_PAGES} pages.`);
  return { tools: [...tools.values()].slice(0, MOST_TOOLS), problems: [...problems] };
}
