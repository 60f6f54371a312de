import { type Duplex, duplexPair } from "node:stream";
import { readAgent, resolveModel } from "@cambium/agentfs";
import {
  createSessions,
  type Placement,
  type ServedAgent,
  serveAgent,
  serveConnection,
} from "@cambium/agentfs/runtime";
import { loadMask } from "../masking.ts";
import type { Surroundings } from "../surroundings.ts";
import { treeOf } from "./host.ts";
import { rehearse } from "./rehearse.ts";
import { sessionsOf } from "./sessions.ts";

/** Serves an agent's socket and terminals from this process. */
export async function runAgent(
  surroundings: Surroundings,
  { agent, session, placement }: { agent: string; session: string; placement: Placement },
): Promise<ServedAgent> {
  const { text } = await loadMask(surroundings);
  const tree = treeOf(surroundings);
  await rehearse(surroundings, resolveModel(tree, readAgent(tree, agent).model));
  return serveAgent({ ...sessionsOf(surroundings, agent, placement), session, env: surroundings.env, mask: text });
}

/** The socket's protocol on a connection within this process, for an agent that has not been started. */
export async function borrowAgent(
  surroundings: Surroundings,
  agent: string,
  { aside = false } = {},
): Promise<{ socket: Duplex; close(): Promise<void> }> {
  const sessions = createSessions(sessionsOf(surroundings, agent, { workspace: surroundings.cwd, mounts: [] }));
  const [socket, served] = duplexPair();
  serveConnection(aside ? { ...sessions, makeCurrent() {} } : sessions, served, (await loadMask(surroundings)).text);
  return { socket, close: sessions.close };
}
