import { keysOf, settings } from "@cambium/sdk/program";
import * as z from "zod";
import { table } from "./table.ts";

const HEADING = ["Key", "Type", "Default", "In a project", "Meaning"];
const PROJECT = { free: "yes", trusted: "if trusted", never: "no" };

/** The schema lists each feature's keys together. A section runs from the key named here to the next section. */
const SECTIONS: Record<string, [title: string, page: string]> = {
  provider: ["Provider", "providers.md"],
  temperature: ["Model", "models.md"],
  system_prompt: ["Prompt", "instructions.md"],
  max_turns: ["Turns", "scripting.md"],
  pruner: ["Context", "context.md"],
  approval_mode: ["Permissions", "permissions.md"],
  supervisor: ["Monitor", "permissions.md#the-monitor"],
  shell: ["Shell", "shell.md"],
  run_js_mode: ["JavaScript", "javascript.md"],
  allowed_web_domains: ["Web", "web.md"],
  undo: ["Undo", "undo.md"],
  hooks: ["Hooks", "hooks.md"],
  mcp_enabled: ["MCP", "mcp.md"],
  audit: ["Audit", "audit.md"],
  jobs: ["Jobs", "jobs.md"],
  retention_days: ["Sessions", "sessions.md"],
  subagents: ["Subagents", "subagents.md"],
  auto: ["Auto", "auto.md"],
  name: ["Terminal", "terminal.md"],
  remote_control: ["Remote control", "phone.md"],
  bus: ["Bot", "bot.md"],
  matrix: ["Matrix", "matrix.md"],
  scheduler: ["Scheduling", "scheduling.md"],
  allow_shell: ["Roles", "roles.md"],
  webhook: ["Webhook", "webhook.md"],
  observability: ["Operations", "runbook.md"],
};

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

function rowsOf(shape: z.ZodRawShape): string[][] {
  return keysOf(shape).map(({ name, schema, rules: { description = "", project = "trusted" } }) => {
    const fallback = JSON.stringify(z.safeParse(schema, undefined).data);
    const shown =
      fallback === undefined || /^(\{\}|\[\]|null)$/.test(fallback) ? "" : `\`${fallback.replaceAll(",", ", ")}\``;
    const type = typeOf(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
    const inProject = typeof project === "function" ? "to tighten" : PROJECT[project];
    return [`\`${name}\``, type, shown, inProject, description];
  });
}

export function settingsPage(): string {
  const keys = Object.entries(settings);
  const starts = Object.entries(SECTIONS).map(([key, [title, page]]) => ({
    title,
    page,
    at: keys.findIndex(([name]) => name === key),
  }));
  const sections = starts.map(({ title, page, at }, index) => {
    const end = starts[index + 1]?.at ?? keys.length;
    if (at < 0 || at >= end || (index === 0 && at > 0))
      throw new Error(`The keys of "${title}" have moved. Correct SECTIONS in tooling/docs/settings.ts.`);
    const rows = rowsOf(Object.fromEntries(keys.slice(at, end)));
    return `## ${title}\n\n${table(HEADING, rows)}\n\nSee [${page.replace(/#.*/, "")}](${page}).`;
  });
  return `# Settings

<!-- Generated from the schema by \`npm run docs\`. -->

Every key of [the configuration](configuration.md). A dot stands for a level: \`shell.program\` is \`{"shell": {"program": …}}\`. "In a project" says whether a project's file can set the key; one that it can set "to tighten" it can set freely once trusted.

${sections.join("\n\n")}
`;
}
