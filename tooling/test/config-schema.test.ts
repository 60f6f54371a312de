import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "@cambium/config";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { configSchema } from "../docs/schema.ts";
import { ROOT } from "../pack/packages.ts";

const schema = JSON.parse(configSchema());
const accepts = new Ajv({ allowUnionTypes: true, validateFormats: false, strictTuples: false }).compile(schema);

test("the schema accepts every configuration that the manual shows", async () => {
  const blocks = globSync(join(ROOT, "docs/**/*.md")).flatMap((file) => [
    ...readFileSync(file, "utf8").matchAll(/^```(json|yaml)\n(.*?)^```$/gms),
  ]);
  const parsed = await Promise.allSettled(blocks.map(([, kind, text]) => parseConfig(`example.${kind}`, text)));
  const shown = parsed
    .flatMap((each) => (each.status === "fulfilled" ? [each.value] : []))
    .filter((value) => Object.keys(value).every((key) => key in schema.properties));
  expect(shown.length).toBeGreaterThan(10);
  for (const value of shown) expect(accepts(value) || { value, errors: accepts.errors }).toBe(true);
});

test.each([{ aproval_mode: "ask" }, { approval_mode: "maybe" }, { pruner: { mdoe: "low" } }, { max_turns: "many" }])(
  "the schema marks %j",
  (value) => expect(accepts(value)).toBe(false),
);
