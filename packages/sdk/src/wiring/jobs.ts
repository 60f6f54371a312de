import { inheritedEditPolicy } from "@cambium/context-edit";
import { createJobs, type Jobs, jobSettings, type Standing } from "@cambium/jobs";
import type { Feature, SessionContext } from "@cambium/protocol";
import type { Services } from "../services.ts";
import { selectTools } from "../tool-filter.ts";

export const settings = jobSettings;

const desks = new WeakMap<Services["runner"], Jobs>();

/** A host's jobs, if it can have any. */
export function jobsOf({ runner }: Pick<Services, "runner">): Jobs | undefined {
  return desks.get(runner);
}

/** Reading, answering and cancelling jobs, from any process. */
export function loadLedger(): Promise<typeof import("@cambium/jobs/ledger")> {
  return import("@cambium/jobs/ledger");
}

export function standingOf({ policy, config }: Services, session: SessionContext, door: string): Standing {
  return { ...policy.status(session, door), dryRun: session.state.settings.dryRun ?? config.values.dry_run };
}

export function features(services: Services, all: () => readonly Feature[]): Feature[] {
  const { config, dirs, env, journal, budget, access, options, runner } = services;
  const own = options.features ?? [];
  // Another process can reach none of these, and without the program's guards a job could do more than its parent.
  const bound = options.journal || options.guard || own.some(({ aroundCall }) => aroundCall);
  if (!dirs || options.provider || (bound && !options.jobs)) return [];
  function toolsOf(session: SessionContext): string[] {
    const left = [jobs.feature, ...own].flatMap(({ tools = [] }) => tools.map(({ name }) => name));
    // A talker lacks the very tools that it delegates for.
    const tools = options.jobs
      ? selectTools(all(), config.values.tools).filter((tool) => tool.offered?.(session) ?? true)
      : session.standingTools;
    // A tool without a group is there by a setting, which the worker has too.
    return tools.flatMap(({ name, groups }) => (groups?.length && !left.includes(name) ? [name] : []));
  }
  const jobs: Jobs = createJobs({
    settings: config.values.jobs,
    maxTurns: config.values.max_turns,
    journal,
    rooms: options.jobs,
    env,
    budgetOf: (session, origin) => options.budgetOf?.(session.info, origin) ?? budget,
    toolsOf,
    editPolicyOf: (session) => inheritedEditPolicy(session, config.values),
    standingOf: (session, door) => standingOf(services, session, door),
    select: (flags, saved) => access.select({ flags, saved }),
    launch: async (id, session, standing) =>
      (await import("../jobs/launch.ts")).launch(services, {
        id,
        standing,
        tools: toolsOf(session),
        model: session.state.settings.model,
      }),
  });
  desks.set(runner, jobs);
  return [jobs.feature];
}
