import { existsSync, readFileSync, realpathSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

/** What a sandbox must show for a worker to load: the bundle, or else this package and what it `needs`, by default all. */
export function ownCode(entry: string, needs?: readonly string[]): string[] {
  const manifest = Module.findPackageJSON(pathToFileURL(entry));
  const bundled = !existsSync(join(dirname(entry), "../web"));
  if (bundled || !manifest) return [dirname(entry), ...(manifest ? [manifest] : [])];
  const packages = new Set([dirname(manifest)]);
  const shelves = new Set<string>();
  for (const root of packages) {
    const file = join(root, "package.json");
    const declared = Object.keys(JSON.parse(readFileSync(file, "utf8")).dependencies ?? {});
    for (const name of declared.filter((each) => needs?.includes(each) ?? true)) {
      const shelf = createRequire(file)
        .resolve.paths(name)
        ?.find((folder) => existsSync(join(folder, name)));
      if (!shelf) continue;
      // A dependency may be a link, and then its folder is needed to find it.
      shelves.add(dirname(join(shelf, name)));
      packages.add(realpathSync(join(shelf, name)));
    }
  }
  return [...shelves, ...packages];
}
