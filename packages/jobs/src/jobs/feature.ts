import { defineCommand, defineTool, type Feature, type SessionContext, type Usage } from "@cambium/protocol";
import * as z from "zod";
import type { Desk, Intake } from "./desk.ts";
import type { JobsOptions } from "./options.ts";

export interface Jobs extends Intake {
  feature: Feature;
  /** A job outlives the opening of its conversation, and needs to know where its news can go. */
  opened(session: SessionContext): void;
  /** Resolves once this program has no process for the job. */
  ended(id: string): Promise<void>;
  /** Whether a job of this program is queued or running. */
  readonly active: boolean;
  /** How many are. */
  readonly count: number;
  activeIn(session: string): boolean;
  /** Resolves once none is, to the usage of those that ended meanwhile. */
  idle(): Promise<Usage[]>;
  /** Cancels the jobs that run, leaves the queued ones queued, and ends their processes. */
  close(): Promise<void>;
}

const REQUEST = z.object({
  task: z.string().regex(/\S/, "must not be empty").meta({ pattern: undefined }),
  review: z.boolean().optional(),
  attach_context: z.boolean().optional(),
});

const ROOM_REQUEST = REQUEST.extend({
  room: z.string().optional().describe("Another room's name, id or directory, to work in that room's project"),
  overnight: z.boolean().optional().describe("Its approval requests wait a day"),
});

/** Only the definitions are here. The rest is loaded when a conversation first uses one. */
export function createJobs(options: JobsOptions): Jobs {
  let loaded: Desk | undefined;
  async function desk(): Promise<Desk> {
    const { openDesk } = await import("./desk.ts");
    loaded ??= openDesk(options, jobs);
    return loaded;
  }
  const requests = (): Promise<typeof import("./requests.ts")> => import("./requests.ts");

  const common = {
    groups: ["chat"],
    offered: ({ info }: SessionContext) => info.kind === "main",
    // Asking for a job changes nothing. Each of its calls passes the gate by itself.
    effects: () => [],
  };
  const byId = z.object({ id: z.string() });

  const tools = [
    defineTool({
      ...common,
      name: "delegate",
      description: "Run a self-contained task as a background job. A note reports its end.",
      input: options.rooms ? ROOM_REQUEST : REQUEST,
      run: async (input, context) => (await requests()).delegate(await desk(), input, context),
    }),
    defineTool({
      ...common,
      name: "job_status",
      description: "Show jobs. wait: until it ends.",
      input: z.object({ id: z.string().optional(), wait: z.boolean().optional() }),
      run: async (input, context) => (await requests()).status(await desk(), input, context),
    }),
    defineTool({
      ...common,
      name: "job_cancel",
      description: "Stop a job.",
      input: byId,
      run: async ({ id }, context) => (await requests()).cancel(await desk(), id, context),
    }),
    defineTool({
      ...common,
      name: "job_resume",
      description: "Continue an incomplete job, if the user asks.",
      input: byId,
      run: async ({ id }, context) => (await requests()).resume(await desk(), id, context),
    }),
  ];

  const commands = [
    defineCommand({
      name: "jobs",
      description: "List this conversation's delegated jobs.",
      immediate: true,
      run: async (_args, context) => (await import("./commands.ts")).listJobs(await desk(), context),
    }),
    defineCommand({
      name: "job",
      usage: "[ID | start|cancel|resume|approve|deny …]",
      description: [
        "Show, start, cancel or resume a job, or answer its request.",
        "start [--review] [--overnight] TASK   --overnight lets its requests wait a day",
        "cancel ID",
        "resume ID                 continue an incomplete job, or start one that was left queued",
        "approve REQUEST [--job]   --job allows its like for the rest of the job",
        "deny REQUEST [REASON]",
      ].join("\n"),
      immediate: true,
      run: async (args, context) => (await import("./commands.ts")).runJobCommand(await desk(), args, context),
    }),
  ];

  const jobs: Jobs = {
    feature: {
      tools,
      commands,
      close: async (session) => loaded?.workers.leave(session),
    },
    opened: (session) => loaded?.workers.attend(session),
    delegate: async (request, asker) => (await desk()).delegate(request, asker),
    ended: async (id) => loaded?.workers.ended(id),
    resume: async (id, asker) => (await desk()).resume(id, asker),
    get active() {
      return Boolean(loaded?.workers.jobs.length);
    },
    get count() {
      return loaded?.workers.jobs.length ?? 0;
    },
    activeIn: (session) => loaded?.workers.worksFor(session) ?? false,
    idle: async () => loaded?.workers.idle() ?? [],
    close: async () => loaded?.workers.close(),
  };
  return jobs;
}
