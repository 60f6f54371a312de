import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
export const DIST = join(ROOT, "dist");

export interface Manifest {
  name: string;
  version: string;
  private?: boolean;
  engines?: { node?: string };
  exports?: Record<string, { types: string }>;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

export interface Package extends Manifest {
  folder: string;
  tarball: string;
}

export function readManifest(folder: string): Manifest {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

function packageIn(folder: string): Package {
  const manifest = readManifest(folder);
  const tarball = join(DIST, `${manifest.name.replace("@", "").replace("/", "-")}-${manifest.version}.tgz`);
  return { ...manifest, folder, tarball };
}

export const PROGRAMS = packageIn(join(ROOT, "apps/cli"));
export const LIBRARIES = globSync("packages/*/package.json", { cwd: ROOT })
  .sort()
  .map((file) => packageIn(join(ROOT, dirname(file))));
