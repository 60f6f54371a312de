import { join } from "node:path";
import type { Surroundings } from "./surroundings.ts";

export function journalFile({ dirs }: Pick<Surroundings, "dirs">): string | undefined {
  return dirs && join(dirs.data, "cambium.db");
}
