import type { CodeSplittingGroup, OutputAsset, OutputChunk } from "rolldown";

/** Everything that one way into a program loads before it runs. */
interface Load {
  chunk: OutputChunk;
  modules: Set<string>;
}

/**
 * Left alone, the bundler spreads what a session needs over ninety chunks, and Node takes half a millisecond for each.
 * These groups gather it into four layers, each resting only on those before it, so that `--version`, the light
 * subcommands and the workers still load no more than their own layers.
 */
export function startGroups(output: readonly (OutputChunk | OutputAsset)[]): CodeSplittingGroup[] {
  const chunks = new Map(output.flatMap((item) => (item.type === "chunk" ? [[item.fileName, item] as const] : [])));
  const loadOf = (name: string): Load => {
    const chunk = [...chunks.values()].find((candidate) => candidate.name === name);
    if (!chunk) throw new Error(`The bundle has no chunk "${name}". Name its successor in start-groups.ts.`);
    return follow(chunk, chunks);
  };
  const session = loadOf("one-shot");
  const program = loadOf("cambium");
  const light = [...chunks.values()]
    .filter(({ isEntry, facadeModuleId }) => isEntry || /[\\/]subcommands[\\/]/.test(facadeModuleId ?? ""))
    .map((chunk) => follow(chunk, chunks))
    .filter((load) => !uses(load, "better-sqlite3"));
  const plain = light.filter((load) => !uses(load, "zod"));

  const layers = { program: [program], plain, schemas: light, session: [session] };
  return Object.entries(layers).map(([name, loads]) => ({
    name,
    test: (id) =>
      (session.modules.has(id) || program.modules.has(id)) &&
      id !== program.chunk.facadeModuleId &&
      loads.some(({ modules }) => modules.has(id)),
  }));
}

function uses({ modules }: Load, library: string): boolean {
  return [...modules].some((id) => id.replaceAll("\\", "/").includes(`node_modules/${library}/`));
}

function follow(chunk: OutputChunk, chunks: ReadonlyMap<string, OutputChunk>): Load {
  const load: Load = { chunk, modules: new Set() };
  const files = new Set([chunk.fileName]);
  for (const file of files) {
    const reached = chunks.get(file);
    for (const id of reached?.moduleIds ?? []) load.modules.add(id);
    for (const next of reached?.imports ?? []) files.add(next);
  }
  return load;
}
