import type { OwnedSession } from "@cambium/core";
import type { Venue } from "@cambium/dispatch";
import { keyOf, MATRIX, placeOf } from "@cambium/matrix";
import { realPath } from "@cambium/policy";
import { type Gate, isWithin, messageOf, type SessionContext } from "@cambium/protocol";
import { hasJobs } from "../hosts.ts";
import type { BotServices } from "../part.ts";
import { configuredProject, projectConfig } from "./projects.ts";

export function isPermitted({ cwd, config }: BotServices, directory: string): boolean {
  return [cwd, ...config.values.matrix.project_roots].some((root) => isWithin(realPath(root), realPath(directory)));
}

async function obstacleTo(bot: BotServices, target: string, session: SessionContext): Promise<string | undefined> {
  if (!isPermitted(bot, target)) return `${target} is outside matrix.project_roots. Add it there, and restart the bot.`;
  const project = configuredProject(bot, realPath(target));
  if (project === configuredProject(bot, session.state.settings.cwd)) return undefined;
  if (hasJobs(bot.hosts, session.info.id))
    return `${target} has other settings, which a conversation cannot take on while its jobs run. Wait for them.`;
  // A room that moved there could not be opened again, not even to leave.
  return project && projectConfig(bot, project).then(() => undefined, messageOf);
}

/** Keeps a room's `/cd` within `project_roots`, and to where its conversation can go on. */
export function confineMoves(bot: BotServices, gate: Gate): Gate {
  return {
    ...gate,
    async decide(request) {
      const decision = await gate.decide(request);
      if (request.name !== "/cd" || bot.venueOf(request.session)?.chat.channel !== MATRIX) return decision;
      const target = request.effects?.find((effect) => effect.kind === "read")?.path ?? bot.cwd;
      const reason = decision.verdict === "deny" ? undefined : await obstacleTo(bot, target, request.session);
      return reason ? { ...decision, verdict: "deny", by: "room", reason } : decision;
    },
  };
}

/** A root that has been taken out of the configuration is left by the rooms that were in it. */
export async function returnIfOutside(bot: BotServices, session: OwnedSession): Promise<void> {
  if (!isPermitted(bot, session.context.state.settings.cwd)) await session.configure({ cwd: bot.cwd });
}

/**
 * A thread works where its room does at the thread's first turn, unless it has been moved itself. An isolated run
 * works where its conversation does.
 */
export async function followRoom(bot: BotServices, { chat, isolated }: Venue, session: OwnedSession): Promise<void> {
  const place = placeOf(chat);
  const { counters, settings } = session.context.state;
  if (!(place.thread || isolated) || counters.u > 0 || settings.movedFrom !== undefined) return;
  if (hasJobs(bot.hosts, session.id)) return;
  const cwd = (await bot.journal.find(keyOf(isolated ? place : { room: place.room })))?.cwd;
  if (cwd !== undefined && cwd !== settings.cwd && isPermitted(bot, cwd)) await session.configure({ cwd });
}
