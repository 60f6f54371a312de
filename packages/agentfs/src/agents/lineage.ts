import { realpathSync } from "node:fs";
import { CambiumError } from "@cambium/protocol";
import { hostPath, type Tree } from "../tree/layout.ts";
import { type Agent, defaultToolPath, readAgent } from "./controls.ts";
import { type Access, accessTo, allows, EVERY } from "./grants.ts";

/** An agent, then its parent, and so on. */
export type Lineage = readonly [Agent, ...Agent[]];

/** The folders that an agent's controls add to what it sees. */
export type Reach = Pick<Agent, "name" | "mounts" | "shared" | "path">;

export function readLineage(tree: Tree, name: string): Lineage {
  const lineage: [Agent, ...Agent[]] = [readAgent(tree, name)];
  for (let parent = lineage[0].parent; parent !== undefined; parent = lineage.at(-1)?.parent) {
    if (lineage.some((agent) => agent.name === parent))
      throw new CambiumError("config", `The agent ${parent} is its own ancestor. Correct agent/${parent}.d/parent.`);
    lineage.push(readAgent(tree, parent));
  }
  return lineage;
}

/** Throws for the first folder that one of `above` does not hold, with the rule that would grant it. */
export function checkReach(tree: Tree, { name, mounts, shared, path }: Reach, above: readonly Agent[]): void {
  for (const holder of above) {
    const [lacking] = [
      ...shared.flatMap(({ space, access }) =>
        allows(accessTo(holder, space), access) ? [] : `shared:${space} ${access}`,
      ),
      ...mounts.flatMap(({ source, mode }) => {
        const access = mode === "rw" ? "write" : "read";
        return allows(folderAccess(holder, source), access) ? [] : `mount:${source} ${access}`;
      }),
      ...path.flatMap((entry) => (holdsPath(tree, holder, entry) ? [] : `mount:${hostPath(tree, entry)} read`)),
    ];
    if (lacking)
      throw new CambiumError(
        "config",
        `${name} can have no more than ${holder.name}, which lacks ${lacking}. Take it from ${name}, or add "allow ${holder.label} ${lacking}" to agent/${holder.name}.d/policy.`,
      );
  }
}

/** The agent with only the folders that all of `above` hold too, and read-only where they only read. */
export function narrowed(tree: Tree, agent: Agent, above: readonly Agent[]): Agent {
  return above.reduce(
    ({ mounts, shared, path }, holder) => ({
      ...agent,
      mounts: mounts.flatMap((mount) => {
        const held = folderAccess(holder, mount.source);
        return held ? { ...mount, mode: held === "write" ? mount.mode : "ro" } : [];
      }),
      shared: shared
        .flatMap((grant) => (grant.space === EVERY ? holder.shared.map(({ space }) => ({ ...grant, space })) : grant))
        .flatMap(({ space, access }) => {
          const held = accessTo(holder, space);
          return held ? { space, access: held === "write" ? access : held } : [];
        }),
      path: path.filter((entry) => holdsPath(tree, holder, entry)),
    }),
    agent,
  );
}

/** A directory on the path is mounted, so any but the usual ones must be the holder's to give. */
function holdsPath(tree: Tree, holder: Agent, entry: string): boolean {
  return (
    [...defaultToolPath(tree), ...holder.path].includes(entry) ||
    folderAccess(holder, hostPath(tree, entry)) !== undefined
  );
}

function folderAccess({ mounts, mountable }: Agent, path: string): Access | undefined {
  const held = [
    ...mountable,
    ...mounts.map(({ source, mode }) => ({ source, access: mode === "rw" ? "write" : "read" })),
  ];
  const covering = held.filter(({ source }) => `${real(path)}/`.startsWith(real(source).replace(/\/?$/, "/")));
  if (covering.length === 0) return undefined;
  return covering.some(({ access }) => access === "write") ? "write" : "read";
}

/** A mount shows where a link leads, so that is what must be held. */
function real(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
