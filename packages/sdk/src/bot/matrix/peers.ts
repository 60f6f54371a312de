import type { ExternalJobs } from "@cambium/jobs/external";
import { createDelegation, type Delegation } from "@cambium/jobs/peers";
import { toolNamed } from "@cambium/policy";
import { createMask } from "@cambium/policy/masking";
import type { SessionContext } from "@cambium/protocol";
import type { Host } from "../../host.ts";
import { jobsOf, standingOf } from "../../wiring/jobs.ts";
import type { BotServices } from "../part.ts";

/** Delegation between bots, as `matrix.delegates` and `matrix.delegators` allow it. */
export function roomPeers(
  { config, env, journal, log }: BotServices,
  external: ExternalJobs,
  hostOf: (session: SessionContext) => Host,
  secrets: () => string[],
): Delegation {
  const { matrix, jobs } = config.values;
  return createDelegation({
    ...{ journal, log, external, maxActive: jobs.max_active },
    delegates: matrix.delegates ?? {},
    delegators: matrix.delegators.map((entry) =>
      typeof entry === "string" ? { bot: entry } : { ...entry, tools: entry.tools?.map(toolNamed) },
    ),
    jobsOf: (session) => jobsOf(hostOf(session)),
    standingOf: (session, door) => standingOf(hostOf(session), session, door),
    mask: createMask({ env, secrets }).text,
  });
}
