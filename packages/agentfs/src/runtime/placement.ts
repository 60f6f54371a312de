import { existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { type FileView, isWithin, type ViewMount } from "@cambium/protocol";
import { checkCwd } from "../agents/controls.ts";
import { AGENT_HOME, agentEnvironment } from "../agents/environment.ts";
import { accessTo, checkMount, EVERY, formatMounts, type Mount, parseMounts } from "../agents/grants.ts";
import type { Lineage } from "../agents/lineage.ts";
import { namesIn, readText, readValue, writeFile } from "../tree/files.ts";
import { CTX, ctxPath, type Environment, hostPath, sessionDir, sharedSpace, type Tree } from "../tree/layout.ts";
import { isName } from "../tree/names.ts";

const WORKSPACE = "/workspace";

/** Where one session works: what `agent start` adds to the agent's own grants. */
export interface Placement {
  /** The host's directory that is shown as `/workspace`. */
  workspace?: string | undefined;
  mounts: Mount[];
  /** In the sandbox. */
  cwd?: string | undefined;
}

export function checkPlacement({ workspace, mounts, cwd }: Placement): Placement {
  return {
    workspace: workspace && checkMount(workspace, WORKSPACE, "rw", "workspace").source,
    mounts: mounts.map(({ source, target, mode }) => checkMount(source, target, mode)),
    cwd: cwd === undefined ? undefined : checkCwd(cwd, "cwd"),
  };
}

/** What the session was last started with, if it ever was. */
export function readPlacement(directory: string): Placement | undefined {
  const file = join(directory, "mount");
  if (!existsSync(file)) return undefined;
  const [workspace, cwd] = ["workspace", "cwd"].map((name) => readValue(join(directory, name)));
  return checkPlacement({ workspace, mounts: parseMounts(readText(file), file), cwd });
}

export function writePlacement(directory: string, { workspace, mounts, cwd }: Placement): void {
  writeFile(join(directory, "workspace"), workspace ? `${workspace}\n` : "");
  writeFile(join(directory, "cwd"), cwd ? `${cwd}\n` : "");
  writeFile(join(directory, "mount"), formatMounts(mounts));
}

export type ViewPlan = Pick<FileView, "mounts" | "cwd" | "env">;

/** All that an agent sees in a session. Of two mounts with one target the later counts, so its own folders are last. */
export function planView(
  tree: Tree,
  lineage: Lineage,
  session: string,
  placement: Placement,
  host: Environment,
): ViewPlan {
  const [agent] = lineage;
  const { workspace } = placement;
  const granted: Mount[] = [
    ...(workspace ? [{ source: workspace, target: WORKSPACE, mode: "rw" } as const] : []),
    ...agent.mounts,
    ...placement.mounts,
  ];
  const covers = (path: string): boolean => granted.some(({ target }) => isWithin(target, path));
  const kept = (source: string, target: string, mode: Mount["mode"]): ViewMount => ({
    source,
    target,
    mode,
    kept: true,
  });
  const directory = sessionDir(tree, agent.name, session);
  const context = join(directory, "context");
  // One by one: whoever could write in shared/ itself could put a link in the place of another agent's space.
  const spaces = new Set(
    agent.shared.flatMap(({ space }) => (space === EVERY ? namesIn(join(tree.root, "shared")).filter(isName) : space)),
  );
  const mounts = [
    kept(join(directory, "tmp"), "/tmp", "rw"),
    ...granted,
    ...treeWithin(tree, granted).map((target) => kept(join(directory, "empty"), target, "ro")),
    ...agent.path.flatMap((entry) =>
      entry.startsWith("/") && !covers(entry) && existsSync(hostPath(tree, entry))
        ? [kept(hostPath(tree, entry), entry, "ro")]
        : [],
    ),
    ...[...spaces].map((space) =>
      kept(sharedSpace(tree, space), `${CTX}/shared/${space}`, accessTo(agent, space) === "write" ? "rw" : "ro"),
    ),
    // What `tsh` needs in its shell. All of agent/ would not do: a socket there answers through a read-only mount too.
    ...[join(tree.root, "bin"), ...lineage.map(({ paths }) => paths.controls)].map((source) =>
      kept(source, ctxPath(tree, source), "ro"),
    ),
    // Where it writes its plan and reads its children's results.
    kept(context, ctxPath(tree, context), "rw"),
    kept(agent.paths.root, AGENT_HOME, "rw"),
  ];
  const cwd = placement.cwd ?? (agent.cwd === WORKSPACE && !covers(WORKSPACE) ? AGENT_HOME : agent.cwd);
  return { mounts, cwd, env: { ...agentEnvironment(tree, agent, host), HOME: AGENT_HOME } };
}

/** Where a mount would show the tree, in which the agent could change its own controls and talk to other agents. */
function treeWithin({ root }: Tree, granted: readonly Mount[]): string[] {
  return granted.flatMap(({ source, target }) => {
    const path = existsSync(source) ? relative(realpathSync(source), realpathSync(root)) : "";
    return path === "" || path.split("/")[0] === ".." ? [] : join(target, path);
  });
}

/** Returns a function that removes again what had to be made. */
export function makeKeptFolders({ mounts }: ViewPlan): () => void {
  const made = mounts.flatMap(
    ({ source, kept }) => (kept && mkdirSync(source, { recursive: true, mode: 0o700 })) || [],
  );
  return () => {
    for (const folder of made) rmSync(folder, { recursive: true, force: true });
  };
}

/** The lines of the system prompt that tell an agent where it is. */
export function describeView({ mounts, cwd }: ViewPlan): string {
  const places = mounts.map(({ target, mode }) => `${target} (${mode})`).sort();
  return `Directory: ${cwd}\nYou see only ${places.join(", ")}. Any .git there is read-only.`;
}
