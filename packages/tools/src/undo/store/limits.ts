import type { Sighting } from "./scan.ts";

export interface Limits {
  max_files: number;
  max_total_mb: number;
  max_file_mb: number;
}

const MB = 1024 * 1024;

export function isSkipped(sighting: Sighting, { max_file_mb }: Limits): boolean {
  return sighting.kind === "unreadable" || (sighting.kind === "file" && sighting.stats.size > max_file_mb * MB);
}

export function areTooMuch(sightings: readonly Sighting[], limits: Limits): boolean {
  const sizes = sightings.map((each) => (each.kind === "file" && !isSkipped(each, limits) ? each.stats.size : 0));
  return sizes.length > limits.max_files || sizes.reduce((sum, size) => sum + size, 0) > limits.max_total_mb * MB;
}
