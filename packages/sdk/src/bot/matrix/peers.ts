import type { ExternalJobs } from "@cambium/jobs/external";
import { createDelegation, type Delegation, type Delegator } from "@cambium/jobs/peers";
import type { MatrixSettings } from "@cambium/matrix";
import { toolNamed } from "@cambium/policy";
import { createMask } from "@cambium/policy/masking";
import type { SessionContext } from "@cambium/protocol";
import type { Host } from "../../host.ts";
import { jobsOf, standingOf } from "../../wiring/jobs.ts";
import { mcpOf } from "../../wiring/mcp.ts";
import type { BotServices } from "../part.ts";

const MCP_PATIENCE_MS = 60_000;

/** Delegation between bots, as `matrix.delegates` and `matrix.delegators` allow it. */
export function roomPeers(
  { config, env, journal, log, secrets }: BotServices,
  external: ExternalJobs,
  hostOf: (session: SessionContext) => Host,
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
export async function checkDelegators({ config, hosts: [host], log }: BotServices): Promise<void> {
  const delegators = delegatorsOf(config.values.matrix);
  if (!host) return;
  // An MCP server names its tools only once it runs. Of one that does not, nothing can be said.
  const asks = delegators.some(({ tools }) => tools?.some((name) => name.startsWith("mcp__")));
  const servers = (asks && (await mcpOf(host)?.status(MCP_PATIENCE_MS))?.servers) || [];
  const silent = servers.filter(({ tools }) => tools.length === 0).map(({ name }) => `mcp__${name}__`);
  for (const { bot, tools = [] } of delegators) {
    const names = host.unmatchedIn(tools).filter((name) => !silent.some((prefix) => name.startsWith(prefix)));
    if (names.length > 0)
      log.warn({ bot, names }, "These names in matrix.delegators are neither tools nor groups, and allow nothing.");
  }
}

function delegatorsOf({ delegators }: MatrixSettings): Delegator[] {
  return delegators.map((entry) =>
    typeof entry === "string" ? { bot: entry } : { ...entry, tools: entry.tools?.map(toolNamed) },
  );
}
