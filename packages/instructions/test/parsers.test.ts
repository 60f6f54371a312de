import { textField } from "@cambium/protocol";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { requirementsField, splitFrontMatter } from "../src/front-matter.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });

test("a value reads the same in each of YAML's styles, and the body is untouched", async () => {
  const word = fc.stringMatching(/^[a-zé][a-z:'"\\,/-]{0,8}$/);
  await fc.assert(
    fc.property(fc.array(word, { minLength: 1 }), fc.string(), (words, body) => {
      const value = words.join(" ");
      const block = words.map((each) => `\n  ${each}`).join("");
      for (const written of [
        value,
        JSON.stringify(value),
        `'${value.replaceAll("'", "''")}'`,
        `>-${block}`,
        `|${block}`,
      ]) {
        const read = splitFrontMatter(`---\nname: a\ndescription: ${written}\nother: b\n---\n${body}`);
        expect([textField(read.fields, "description"), textField(read.fields, "other"), read.body]).toEqual([
          value,
          "b",
          body.trim(),
        ]);
      }
    }),
    SEEDED,
  );
});

test("any front matter gives fields of one line each, or is said to be unclosed", async () => {
  await fc.assert(
    fc.property(jumble("a:", "b: ", "\n", " ", "\t", '"', "'", "\\", "|", "#", "\n---\n", "\\n"), (text) => {
      const split = () => splitFrontMatter(`---\n${text}`);
      if (!text.includes("---")) return void expect(split).toThrow("never ends");
      const { fields } = split();
      for (const key of fields.keys()) expect(textField(fields, key)).not.toMatch(/[\n\t]/);
    }),
    SEEDED,
  );
});

test("requirements read the same in block and in flow style", async () => {
  const names = (pattern: RegExp) => fc.array(fc.stringMatching(pattern), { maxLength: 4 });
  await fc.assert(
    fc.property(names(/^[A-Z][A-Z_]{0,8}$/), names(/^[a-z][a-z0-9.+-]{0,8}$/), (env, bins) => {
      const list = (items: string[]): string => items.map((item) => `\n    - ${item}`).join("");
      for (const written of [JSON.stringify({ env, bins }), `\n  env:${list(env)}\n  bins: [${bins}] # why`])
        expect(requirementsField(splitFrontMatter(`---\nrequires: ${written}\n---\n`).fields)).toEqual({ env, bins });
    }),
    SEEDED,
  );
});
