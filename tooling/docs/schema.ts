import { keysOf, settings } from "@cambium/sdk/program";
import * as z from "zod";

type Schema = z.core.JSONSchema.JSONSchema;

/** The configuration file's JSON Schema, in the draft that editors support best. */
export function configSchema(): string {
  const schema = z.toJSONSchema(z.object(settings), {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      // Cambium warns of an unknown key, and so should the editor.
      if (jsonSchema.properties) jsonSchema.additionalProperties ??= false;
    },
  });
  // Another file or the environment may give what this one leaves out.
  for (const { path } of keysOf(settings)) {
    delete path.slice(0, -1).reduce((block: Schema, name) => (block.properties?.[name] ?? {}) as Schema, schema)
      .required;
  }
  const properties = { $schema: { type: "string" }, ...schema.properties };
  return `${JSON.stringify({ title: "Cambium's configuration", ...schema, properties }, null, 2)}\n`;
}
