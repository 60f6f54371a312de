import { checkReach, readLineage, resolveModel, sessionDir } from "@cambium/agentfs";
import {
  type AgentPort,
  type Placement,
  planView,
  registerHistory,
  type SessionsOptions,
} from "@cambium/agentfs/runtime";
import { parseConfig } from "@cambium/config";
import { requirePrice } from "@cambium/core";
import { snapshotOf } from "@cambium/instructions";
import { maskFollowed, maskItem } from "@cambium/policy/masking";
import { contextFill } from "@cambium/protocol";
import { withFileLock } from "@cambium/providers/lock";
import { createHost } from "../host.ts";
import { maskOf } from "../masking.ts";
import type { HostOptions } from "../services.ts";
import { readSurroundings, type Surroundings } from "../surroundings.ts";
import { standingOf } from "../wiring/jobs.ts";
import { optionsOf, requireBubblewrap, treeOf, viewOf } from "./host.ts";

/** Those that leave an agent in its session and its view, with the model that its controls name. */
const CHAT_COMMANDS = "tsh compact context cost status tools permissions diff undo search quit".split(" ");

/** The journal's name for one of an agent's sessions. */
export function sessionKey(agent: string, session: string): string {
  return `agent:${agent}:${session}`;
}

/** How an agent's sessions are opened. Each has a host of its own, since a host has one view and one project. */
export function sessionsOf(surroundings: Surroundings, agent: string, placement: Placement): SessionsOptions {
  const tree = treeOf(surroundings);
  const { env } = surroundings;
  return {
    tree,
    agent,
    placement,
    prepare(session, here) {
      const lineage = readLineage(tree, agent);
      const [controls, ...above] = lineage;
      checkReach(tree, controls, above);
      const model = resolveModel(tree, controls.model);
      return {
        basis: JSON.stringify([planView(tree, lineage, session, here, env), model]),
        async open() {
          await requireBubblewrap(surroundings);
          const view = viewOf(surroundings, lineage, session, here);
          const local = await readSurroundings({ cwd: view.resolve(view.cwd), env, home: true });
          const options = optionsOf(tree, agent, view, model, { lock: withFileLock, parse: parseConfig });
          const port = await openPort(local, options, sessionKey(agent, session));
          if (local.dirs) registerHistory(local.dirs.data, port.id, sessionDir(tree, agent, session));
          return port;
        },
      };
    },
  };
}

async function openPort(surroundings: Surroundings, options: HostOptions, key: string): Promise<AgentPort> {
  const host = await createHost(surroundings, { ...options, canAsk: true, streaming: true });
  try {
    // The control file names the model, whichever the session had before.
    const model = await host.access.select({ flags: options.model });
    const info = await host.provider.describe(model);
    requirePrice(host.config.values, model, info);
    const session = await host.open({ key, unchecked: true });
    await session.configure({ model, cwd: host.cwd });
    const { id, context } = session;
    const mask = maskOf(host);
    return {
      id,
      context,
      get cursor() {
        return session.cursor;
      },
      submit: session.submit,
      follow: (after, signal) => maskFollowed(session.follow(after, signal), mask),
      async *history() {
        for await (const entry of context.history()) yield maskItem(entry, mask);
      },
      snapshot: () => mask.json(snapshotOf(context.state)),
      status: () => ({
        ...standingOf(host, context, "socket"),
        context: { ...contextFill(context.state, info, host.config.values) },
      }),
      commands: () =>
        host.commands
          .filter(({ name }) => CHAT_COMMANDS.includes(name))
          .map(({ name, aliases = [], usage = "", description }) => ({
            name,
            aliases: [...aliases],
            usage,
            description,
          })),
      start: () => session.start(),
      close: host.close,
    };
  } catch (error) {
    await host.close();
    throw error;
  }
}
