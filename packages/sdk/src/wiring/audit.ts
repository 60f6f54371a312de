import { join } from "node:path";
import { type Audit, type AuditRecord, auditSettings, createAudit, traceCommand } from "@cambium/journal/audit";
import { type Feature, type Json, setting } from "@cambium/protocol";
import * as z from "zod";
import { maskOf } from "../masking.ts";
import type { Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";
import { version } from "../version.ts";

export const settings = {
  ...auditSettings,
  trace: setting(z.boolean().default(false), {
    description: "Prints each tool call, decision and result to stderr as a line of JSON.",
    project: "free",
  }),
};

/** Where the audit is kept, whether or not it is being recorded. Without a home, only where `audit.dir` says. */
export function auditDirOf({ config, dirs }: Pick<Surroundings, "config" | "dirs">): string | undefined {
  return config.values.audit.dir ?? (dirs && join(dirs.data, "audit"));
}

export function audit(services: Pick<Services, "config" | "dirs" | "env" | "secrets" | "options">): Audit {
  const { values } = services.config;
  const mask = maskOf(services);

  function trace(record: AuditRecord): void {
    const shown = record.kind === "tool_call" ? { ...record, arguments: JSON.parse(String(record.arguments)) } : record;
    // Through the console, which the terminal interface keeps apart from what it draws.
    console.error(JSON.stringify(mask.json(shown as Json)));
  }

  return createAudit({
    dir: values.audit.enabled ? auditDirOf(services) : undefined,
    limits: values.audit.limits,
    version: version(),
    models: roleModels(values),
    scrub: mask.text,
    warn: (text) => process.emitWarning(text),
    onToolRecord: values.trace ? trace : undefined,
  });
}

/** From every block of settings that names a model of its own, such as `pruner`. */
function roleModels(values: object): Record<string, string> {
  const models: Record<string, string> = {};
  for (const [name, block] of Object.entries(values)) {
    if (typeof block?.model !== "string") continue;
    const role = name === "supervisor" ? "monitor" : name;
    models[role] = block.provider ? `${block.provider}/${block.model}` : block.model;
  }
  return models;
}

export function features(services: Services): Feature[] {
  return [{ commands: [traceCommand(maskOf(services))] }];
}
