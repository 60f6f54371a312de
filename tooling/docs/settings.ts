import { keysOf, settings } from "@cambium/sdk";
import * as z from "zod";

const PROJECT = { free: "yes", trusted: "if trusted", never: "no" };

function cell(text: string): string {
  return text.replaceAll("|", "\\|").replaceAll("\n", " ");
}

function typeOf(schema: z.core.JSONSchema.BaseSchema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(", ");
  if (schema.const !== undefined) return `\`${schema.const}\``;
  const options = schema.anyOf?.filter((option) => option.type !== "null");
  if (options) return [...new Set(options.map(typeOf))].join(" or ");
  return [schema.type ?? "any"]
    .flat()
    .filter((type) => type !== "null")
    .map((type) => (type === "array" ? "list" : type))
    .join(" or ");
}

export function settingsPage(): string {
  const rows = keysOf(settings).map(({ name, schema, rules: { description = "", project = "trusted" } }) => {
    const fallback = JSON.stringify(z.safeParse(schema, undefined).data);
    const shown =
      fallback === undefined || /^(\{\}|\[\]|null)$/.test(fallback) ? "" : `\`${fallback.replaceAll(",", ", ")}\``;
    const type = typeOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
    const inProject = typeof project === "function" ? "to tighten" : PROJECT[project];
    return `| ${[`\`${name}\``, type, shown, inProject, description].map(cell).join(" | ")} |`;
  });
  return `# Settings

Generated from the schema by \`npm run docs\`. [Configuration](configuration.md) says where they go. "In a project" says whether a project's file can set the key; one that it can set "to tighten" it can set freely once trusted.

| Key | Type | Default | In a project | Meaning |
|---|---|---|---|---|
${rows.join("\n")}
`;
}
