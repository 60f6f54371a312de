import type { ExternalJobs } from "@cambium/jobs/external";
import { createDelegation, type Delegation, type Delegator } from "@cambium/jobs/peers";
import type { MatrixSettings } from "@cambium/matrix";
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
    delegators: delegatorsOf(matrix),
    jobsOf: (session) => jobsOf(hostOf(session)),
    standingOf: (session, door) => standingOf(hostOf(session), session, door),
    mask: createMask({ env, secrets }).text,
  });
}

/** Only a warning: the job gets less than was meant, and a project may have tools that the bot's own folder lacks. */
export function checkDelegators({ config, hosts, log }: BotServices): void {
  for (const { bot, tools = [] } of delegatorsOf(config.values.matrix)) {
    // An MCP server names its tools only once it runs.
    const names = hosts[0]?.unmatchedIn(tools).filter((name) => !name.startsWith("mcp__")) ?? [];
    if (names.length > 0)
      log.warn({ bot, names }, "These names in matrix.delegators are neither tools nor groups, and allow nothing.");
  }
}

function delegatorsOf({ delegators }: MatrixSettings): Delegator[] {
  return delegators.map((entry) =>
    typeof entry === "string" ? { bot: entry } : { ...entry, tools: entry.tools?.map(toolNamed) },
  );
}
