import { join } from "node:path";
import { CambiumError, type Feature, setting } from "@cambium/protocol";
import * as z from "zod";
import { journalFile } from "../journal-file.ts";
import type { Stores } from "../removal/remove.ts";
import type { Services } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";
import { auditDirOf } from "./audit.ts";

export const settings = {
  retention_days: setting(z.int().min(1).optional(), {
    description: "Purges sessions in which nothing has happened for this many days. By default they are kept.",
    project: "never",
  }),
};

export function storesOf(surroundings: Surroundings): Stores & { workspace: string } {
  const { dirs, env, config } = surroundings;
  const auditDir = auditDirOf(surroundings);
  if (!dirs || !auditDir) throw new CambiumError("config", "There is no data folder. Set CAMBIUM_HOME.");
  return { dataDir: dirs.data, auditDir, env, workspace: config.values.workspace_dir ?? join(dirs.data, "workspace") };
}

export function features(services: Services): Feature[] {
  const days = services.config.values.retention_days;
  const file = journalFile(services);
  if (days === undefined || file === undefined || services.options.journal) return [];
  const afterTurn: Feature["afterTurn"] = async (_end, session) => {
    if (session.info.parent) return;
    const failure = (await import("../removal/retention.ts")).sweepIfDue(storesOf(services), file, days);
    if (failure) session.emit({ type: "notice", level: "warning", text: `retention_days was not applied. ${failure}` });
  };
  return [{ afterTurn }];
}
