import { join } from "node:path";
import type { Surroundings } from "../surroundings.ts";

export const SCHEMAS: ReadonlyMap<string, number> = new Map();

export function workspaceOf({ config, dirs, cwd }: Surroundings): string {
  return config.values.workspace_dir ?? join(dirs?.data ?? cwd, "workspaces", "bot");
}
