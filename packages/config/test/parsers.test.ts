import * as fc from "fast-check";
import { expect, test } from "vitest";
import yaml from "yaml";
import { editJson } from "../src/edit-json.ts";
import { editYaml } from "../src/edit-yaml.ts";
import { parseConfig } from "../src/file.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });
const key = fc.constantFrom("a", "b", "model", "bash(npm *)", "no", "1");
const leaf = fc.oneof(fc.string(), fc.integer(), fc.boolean(), fc.array(fc.string(), { maxLength: 3 }));
const block = <Value>(value: fc.Arbitrary<Value>) => fc.dictionary(key, value, { noNullPrototype: true });
const settings = fc.record({ top: leaf, block: block(leaf) }, { noNullPrototype: true });

test("setting or removing a key changes that key alone and keeps the comments, in JSON and in YAML", async () => {
  await fc.assert(
    fc.asyncProperty(settings, key, fc.option(leaf, { nil: undefined }), async (before, name, value) => {
      const wanted = { ...before.block, [name]: value };
      const files = {
        "a.json": editJson(`// mine\n${JSON.stringify(before, null, 2)}`, ["block", name], value, "\n"),
        "a.yaml": editYaml(`# mine\n${yaml.stringify(before)}`, ["block", name], value, "\n"),
      };
      for (const [file, text] of Object.entries(files)) {
        const after = await parseConfig(file, text);
        expect({ ...after, block: after.block ?? {} }).toEqual({ top: before.top, block: wanted });
        expect(text).toContain("mine");
      }
    }),
    SEEDED,
  );
});

test("any text is an object that can be written as JSON, or an error that names the file", async () => {
  const text = jumble("{", "}", "[", "]", '"a"', ":", ": ", ",", "\n", " ", "- ", "&x ", "*x", "<<: ", "//", "a", "1");
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("a.json", "a.yaml"), text, async (file, content) =>
      parseConfig(file, content).then(
        (value) => JSON.stringify(value).startsWith("{"),
        (error) => error.code === "config" && error.message.startsWith(file),
      ),
    ),
    SEEDED,
  );
});
