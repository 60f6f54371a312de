import { CambiumError } from "@cambium/protocol";
import { type GitPath, runGit, splitRecords, streamGit, toText } from "./git.ts";
import { inStore, type Store } from "./layout.ts";
import { type Snapshot, treeOf, usualMode } from "./snapshot.ts";

export type Version =
  | { kind: "absent" }
  | { kind: "link"; blob: string }
  /** Without a blob, the content is the same on both sides. */
  | { kind: "file"; blob?: string; mode: number };

export interface Difference {
  from: Version;
  to: Version;
}

export type Differences = Map<GitPath, Difference>;

/** What differs within each pair of snapshots, in one process however many they are. */
export async function compare(store: Store, pairs: readonly (readonly [Snapshot, Snapshot])[]): Promise<Differences[]> {
  if (pairs.length === 0) return [];
  const input = pairs.map(([from, to]) => `${treeOf(from.id)} ${treeOf(to.id)}\n`).join("");
  const output = await runGit(["diff-tree", "--stdin", "-r", "-z", "--no-renames"], inStore(store, { input }));
  // Git echoes each pair on a line, and follows it with two records for each path.
  const heading = /[\da-f]+ [\da-f]+\n/y;
  const record = /:(\d+) (\d+) ([\da-f]+) ([\da-f]+) \w\0([^\0]+)\0/y;
  let position = 0;
  return pairs.map(([from, to]) => {
    heading.lastIndex = position;
    if (!heading.test(output)) throw new CambiumError("failed", `A snapshot in ${store.dir} is damaged.`);
    position = record.lastIndex = heading.lastIndex;
    const [fromModes, toModes] = [new Map(from.modes), new Map(to.modes)];
    const differences = modeDifferences(store, fromModes, toModes);
    for (let match = record.exec(output); match; match = record.exec(output)) {
      const [, fromType = "", toType = "", fromBlob = "", toBlob = "", path = ""] = match;
      differences.set(path, {
        from: versionOf(store, fromType, fromBlob, fromModes.get(path)),
        to: versionOf(store, toType, toBlob, toModes.get(path)),
      });
      position = record.lastIndex;
    }
    return differences;
  });
}

function versionOf(store: Store, type: string, blob: string, mode: number | undefined): Version {
  if (type === "120000") return { kind: "link", blob };
  if (!type.startsWith("100")) return { kind: "absent" };
  return { kind: "file", blob, mode: mode ?? usualMode(store, type === "100755") };
}

function modeDifferences(store: Store, from: Map<GitPath, number>, to: Map<GitPath, number>): Differences {
  const differences: Differences = new Map();
  for (const [path, mode] of [...from, ...to]) {
    if (from.get(path) === to.get(path)) continue;
    const usual = usualMode(store, (mode & 0o100) !== 0);
    differences.set(path, {
      from: { kind: "file", mode: from.get(path) ?? usual },
      to: { kind: "file", mode: to.get(path) ?? usual },
    });
  }
  return differences;
}

/** The blobs in order, with only one of them in memory at a time. */
export async function* readBlobs(store: Store, blobs: readonly string[]): AsyncGenerator<Buffer> {
  if (blobs.length === 0) return;
  let chunks: Buffer[] = [];
  let [held, needed] = [0, 1];
  for await (const chunk of streamGit(["cat-file", "--batch"], inStore(store, { input: `${blobs.join("\n")}\n` }))) {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) continue;
    let rest = Buffer.concat(chunks);
    for (needed = 1; rest.includes("\n"); needed = 1) {
      const start = rest.indexOf("\n") + 1;
      const size = Number(rest.toString("latin1", 0, start).split(" ")[2]);
      if (Number.isNaN(size)) throw new CambiumError("failed", `A snapshot in ${store.dir} is damaged.`);
      needed = start + size + 1;
      if (rest.length < needed) break;
      yield rest.subarray(start, start + size);
      rest = rest.subarray(needed);
    }
    [chunks, held] = [[rest], rest.length];
  }
}

/** The regular files of a snapshot that have this name, with their blobs. */
export async function filesNamed(store: Store, snapshot: Snapshot, name: string): Promise<[GitPath, string][]> {
  const listing = splitRecords(await runGit(["ls-tree", "-r", "-z", treeOf(snapshot.id)], inStore(store)));
  return listing.flatMap((line) => {
    const [, blob = "", path = ""] = /^100\d+ blob (\w+)\t(.*)$/s.exec(line) ?? [];
    return `/${path}`.endsWith(`/${name}`) ? [[path, blob]] : [];
  });
}

export async function holds(store: Store, snapshot: Snapshot, path: GitPath): Promise<boolean> {
  return (await runGit(["ls-tree", treeOf(snapshot.id), "--", `:(literal)${toText(path)}`], inStore(store))) !== "";
}

/** A unified diff of some paths, ending at a whole line once it is longer than `most` bytes. */
export async function patch(
  store: Store,
  [from, to]: readonly [Snapshot, Snapshot],
  paths: readonly GitPath[],
  most: number,
): Promise<string> {
  const args = ["diff-tree", "-p", "--relative", "--no-ext-diff", "--no-textconv", treeOf(from.id), treeOf(to.id)];
  const pathspecs = paths.map((path) => `:(top,literal)${toText(path)}`);
  let output = "";
  for await (const chunk of streamGit([...args, "--", ...pathspecs], { ...inStore(store), cwd: store.project })) {
    output += chunk.toString("latin1");
    if (output.length > most) return toText(output.slice(0, output.lastIndexOf("\n", most) + 1));
  }
  return toText(output);
}
