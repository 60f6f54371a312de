import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { parseAnswer } from "../src/answer.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });

test("an answer's JSON is found bare, fenced or within a sentence, whatever its strings hold", async () => {
  const schema = z.object({ text: z.string() });
  await fc.assert(
    fc.asyncProperty(jumble("a", "{", "}", "]", '"', "```", "\n", "1"), async (text) => {
      const json = JSON.stringify({ text });
      for (const reply of [json, `Here:\n\`\`\`json\n${json}\n\`\`\``, `It is ${json}, I think.`])
        expect(await parseAnswer(reply, schema)).toEqual({ value: { text } });
    }),
    SEEDED,
  );
});
