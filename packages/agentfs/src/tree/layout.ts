import { join, resolve } from "node:path";
import { isWithin } from "@cambium/protocol";
import { checkName } from "./names.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** How the tree is spelt inside an agent's sandbox and in control files, wherever it is on the host. */
export const CTX = "/ctx";

export interface Tree {
  root: string;
  uid: number;
}

export function findTree(env: Environment, dataDir: string): Tree {
  return { root: resolve(env.CTX_ROOT || join(dataDir, "ctx")), uid: process.getuid?.() ?? 0 };
}

/** A path as the host knows it: `/ctx/tool` and `tool` are both in the tree, and any other absolute path is itself. */
export function hostPath({ root }: Tree, path: string): string {
  const inTree = path === CTX || path.startsWith(`${CTX}/`);
  return inTree ? join(root, path.slice(CTX.length)) : resolve(root, path);
}

/** The reverse of `hostPath`. */
export function ctxPath({ root }: Tree, path: string): string {
  return isWithin(root, path) ? CTX + path.slice(root.length) : path;
}

export function userHome({ root, uid }: Tree): string {
  return join(root, "home", String(uid));
}

export function sharedSpace({ root }: Tree, space: string): string {
  return join(root, "shared", checkName("shared space", space));
}

export interface AgentPaths {
  /** Sends one message when run. */
  executable: string;
  socket: string;
  controls: string;
  /** `home/<uid>/agent/<name>`, which holds the rest. */
  home: string;
  /** What the agent sees as `/home/agent`. */
  root: string;
  sessions: string;
  /** Names the session that was used last. */
  current: string;
}

export function agentPaths(tree: Tree, name: string): AgentPaths {
  const executable = join(tree.root, "agent", checkName("agent", name));
  const home = join(userHome(tree), "agent", name);
  return {
    executable,
    socket: `${executable}.sock`,
    controls: `${executable}.d`,
    home,
    root: join(home, "root"),
    sessions: join(home, "session"),
    current: join(home, "session/index/current"),
  };
}

export function sessionDir(tree: Tree, agent: string, session: string): string {
  return join(agentPaths(tree, agent).sessions, checkName("session", session));
}
