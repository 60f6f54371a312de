import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { extname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import {
  type AgentPaths,
  agentNames,
  agentPaths,
  type Environment,
  findTree,
  isName,
  logEvent,
  makeDirectory,
  namesIn,
  readParent,
  readState,
  readValue,
  requireAgent,
  type Tree,
  writeState,
} from "@cambium/agentfs";
import {
  connectTo,
  createClient,
  errorOfFrame,
  type Placement,
  removeSocket,
  terminalSocket,
} from "@cambium/agentfs/client";
import { homeDirs } from "@cambium/config/locations";
import { fileLocks } from "@cambium/journal";
import { CambiumError, type ErrorCode, type JsonObject } from "@cambium/protocol";

const PATIENCE_MS = 30_000;
const STOP_GRACE_MS = 10_000;
const POLL_MS = 20;

export interface StartOrder {
  agent: string;
  session: string;
  placement: Placement;
}

export interface Started {
  pid: number;
  /** What was odd about the configuration that a new process has read. */
  warnings: string[];
}

/** The one message of a starting agent's process. `taken` says that another is the agent already. */
export type StartReport = Started | { taken: true } | { code: ErrorCode; message: string };

const treeIn = (env: Environment): Tree => findTree(env, homeDirs(env).data);

/** Whoever holds this is the agent's process. A pid proves nothing, since another program may have it by now. */
export function lockAgent(env: Environment, agent: string): (() => void) | undefined {
  const { data } = homeDirs(env);
  const folder = join(data, "locks");
  makeDirectory(folder);
  const digest = createHash("sha256")
    .update(agentPaths(findTree(env, data), agent).controls)
    .digest("hex");
  return fileLocks(folder)(`agent-${digest.slice(0, 20)}`);
}

/** For whoever has just taken the lock. A crashed run's pid may be a stranger's by now, which `stop` must not signal. */
export function forgetCrashedRun(env: Environment, agent: string): void {
  const paths = requireAgent(treeIn(env), agent);
  if (readValue(join(paths.controls, "pid"))) writeState(paths, "dead");
}

/** Starts an agent's process, or has the one that runs open the session. Resolves once it serves. */
export async function startAgent(env: Environment, order: StartOrder): Promise<Started> {
  const paths = requireAgent(treeIn(env), order.agent);
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(POLL_MS)) {
    const { placement, session } = order;
    const pid = await pidOf(paths, { op: "start", session, ...JSON.parse(JSON.stringify(placement)) }, PATIENCE_MS);
    if (pid !== undefined) return { pid, warnings: [] };
    const report = await launch(env, order);
    if ("pid" in report) return report;
    if ("code" in report) throw new CambiumError(report.code, report.message);
  }
  throw new CambiumError(
    "failed",
    `${order.agent} is running but does not answer. Run "cambium agent stop ${order.agent}".`,
  );
}

/** Stops an agent, after the agents that it owns. Resolves to the names of those that were running. */
export async function stopAgent(env: Environment, agent: string, seen = new Set<string>()): Promise<string[]> {
  const tree = treeIn(env);
  const paths = requireAgent(tree, agent);
  const stopped: string[] = [];
  seen.add(agent);
  for (const name of agentNames(tree)) {
    const child = agentPaths(tree, name);
    const owned = readParent(child) === agent && readValue(join(child.controls, "life")) !== "detached";
    if (owned && !seen.has(name)) stopped.push(...(await stopAgent(env, name, new Set([...seen, name]))));
  }

  let release = lockAgent(env, agent);
  if (!release) stopped.push(agent);
  release ??= await endProcess(env, agent, paths);
  try {
    removeSocket(paths.socket);
    for (const name of namesIn(paths.sessions))
      if (name !== "index" && isName(name)) removeSocket(terminalSocket(tree, agent, name));
    const status = readValue(join(paths.controls, "status")) ?? "idle";
    // A child that was never started has nothing to record.
    if (status !== "dead" && (status !== "idle" || seen.size === 1)) {
      writeState(paths, "dead");
      logEvent(paths, "agent.stop");
    }
  } finally {
    release();
  }
  return stopped;
}

async function endProcess(env: Environment, agent: string, paths: AgentPaths): Promise<() => void> {
  let pid: number | undefined;
  const began = Date.now();
  for (let waited = 0; waited < PATIENCE_MS; waited = Date.now() - began) {
    if (pid === undefined) {
      // One that has only just taken the lock has yet to clear an earlier run's `pid` file.
      pid =
        (await pidOf(paths, { op: "ping" }, 1000)) ?? (waited > STOP_GRACE_MS / 2 ? readState(paths).pid : undefined);
      if (pid !== undefined) signal(pid, "SIGTERM");
    } else if (waited > STOP_GRACE_MS) signal(pid, "SIGKILL");
    await delay(POLL_MS);
    const release = lockAgent(env, agent);
    if (release) return release;
  }
  throw new CambiumError("failed", `The process of ${agent} did not end. See ${paths.controls}/log for its pid.`);
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended by itself.
  }
}

/** Makes a request whose answer names the agent's pid. `undefined` means that nobody answered. */
async function pidOf(paths: AgentPaths, request: JsonObject, ms: number): Promise<number | undefined> {
  const socket = await connectTo(paths.socket);
  if (!socket) return undefined;
  const client = createClient(socket.setTimeout(ms, () => socket.destroy()));
  client.request(request);
  const frame = await client.next().catch(() => undefined);
  socket.destroy();
  if (frame?.type === "error") throw errorOfFrame(frame);
  return frame && Number(frame.pid);
}

function launch(env: Environment, order: StartOrder): Promise<StartReport> {
  const { data } = homeDirs(env);
  const extension = extname(import.meta.url);
  const entry = fileURLToPath(new URL(`./agent.worker${extension}`, import.meta.url));
  const conditions = extension === ".ts" ? ["--conditions=@cambium/source"] : [];
  const child = spawn(process.execPath, [...conditions, entry], {
    // It leaves this directory, from which either may be a relative path.
    env: { ...env, CTX_ROOT: findTree(env, data).root, ...(env.CAMBIUM_HOME && { CAMBIUM_HOME: data }) },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    detached: true,
  });
  return new Promise<StartReport>((resolve, reject) => {
    child.on("message", resolve).on("error", reject);
    child.on("disconnect", () =>
      resolve({ code: "failed", message: `The process of ${order.agent} ended as it started.` }),
    );
    child.send(order);
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
}
