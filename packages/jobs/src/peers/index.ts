import {
  CambiumError,
  createSequence,
  defineTool,
  type Feature,
  type PeerMessage,
  type Peers,
} from "@cambium/protocol";
import * as z from "zod";
import type { Job } from "../jobs/job.ts";
import { isOrder, MAX_TASK_BYTES, parseNotice } from "./notice.ts";
import type { PeersOptions } from "./options.ts";
import { createReceiver, type Receiver } from "./receiver.ts";
import { createRequester, type Requester } from "./requester.ts";

export type { Delegator, PeersOptions } from "./options.ts";

/** Delegation between bots, over whatever transport it is started with. */
export interface Delegation extends Peers {
  /** Has `delegate_to`, if there are bots to give work to. */
  feature: Feature;
  /** Give it each local job as it changes. */
  see(job: Job): Promise<void>;
}

export function createDelegation(options: PeersOptions): Delegation {
  const { log } = options;
  const names = Object.keys(options.delegates);
  const stopping = new AbortController();
  let started: { self: string; requester: Requester; receiver: Receiver } | undefined;
  // Rooms do not wait for each other, but a request is checked against all that is active.
  const taking = createSequence();

  function sides(): NonNullable<typeof started> {
    if (!started) throw new CambiumError("failed", "The bot has not connected yet.");
    return started;
  }

  async function take(message: PeerMessage): Promise<void> {
    const { self, requester, receiver } = sides();
    const facts = { sender: message.from.bot, room: message.from.channel, event: message.id };
    const notice = parseNotice(message.text);
    if ("problem" in notice) return log.warn({ ...facts, problem: notice.problem }, "A malformed notice was ignored.");
    if (notice.to !== self) return;
    const problem = isOrder(notice)
      ? await receiver.take(notice, message)
      : (message.doubt ?? (await requester.take(notice, message)));
    if (problem) log.warn({ ...facts, kind: notice.kind, job: notice.job, problem }, "A notice was rejected.");
  }

  const tool = defineTool({
    name: "delegate_to",
    description: `Have another bot do a task as a job, in its own project. The task must stand by itself, in at most ${MAX_TASK_BYTES} bytes, and all in that bot's room can read it. A note reports its end.`,
    groups: ["chat"],
    input: z.object({
      bot: z.string().describe(`One of: ${names.join(", ")}`),
      task: z.string(),
      review: z.boolean().optional(),
    }),
    offered: ({ info }) => info.kind === "main",
    // The other bot's gate rules on each of the job's calls.
    effects: () => [],
    async run(request, context) {
      const { id, spec } = await sides().requester.delegate(request, context);
      const masked = spec.task === request.task.toWellFormed() ? "" : " A credential in the task was masked.";
      return { text: `Job ${id} is on its way to ${spec.external?.by}.${masked}` };
    },
  });

  return {
    feature: { tools: names.length > 0 ? [tool] : [] },
    async start(transport) {
      const receiver = createReceiver(options, transport, stopping.signal);
      started = { self: transport.self, requester: createRequester(options, transport), receiver };
      await receiver.recover();
    },
    take: (message) => taking.run(() => take(message)),
    see: async (job) => started?.receiver.see(job),
    stop: () => stopping.abort(),
  };
}
