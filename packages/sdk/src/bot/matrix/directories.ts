import type { OwnedSession } from "@cambium/core";
import { keyOf, MATRIX, placeOf } from "@cambium/matrix";
import { isWithin, realPath } from "@cambium/policy";
import type { Chat, Gate } from "@cambium/protocol";
import type { BotServices } from "../part.ts";

function isPermitted({ cwd, config }: BotServices, directory: string): boolean {
  return [cwd, ...config.values.matrix.project_roots].some((root) => isWithin(realPath(root), realPath(directory)));
}

/** Keeps a room's `/cd` within `project_roots`. */
export function confineMoves(bot: BotServices, gate: Gate): Gate {
  return {
    ...gate,
    async decide(request) {
      const decision = await gate.decide(request);
      if (request.name !== "/cd" || bot.venueOf(request.session)?.chat.channel !== MATRIX) return decision;
      const target = request.effects?.find((effect) => effect.kind === "read")?.path;
      if (target === undefined || decision.verdict === "deny" || isPermitted(bot, target)) return decision;
      const reason = `${target} is outside matrix.project_roots. Add it there, and restart the bot.`;
      return { ...decision, verdict: "deny", by: "matrix.project_roots", reason };
    },
  };
}

/** A root that has been taken out of the configuration is left by the rooms that were in it. */
export async function returnIfOutside(bot: BotServices, session: OwnedSession): Promise<void> {
  if (!isPermitted(bot, session.context.state.settings.cwd)) await session.configure({ cwd: bot.cwd });
}

/** A thread works where its room does at the thread's first turn, unless it has been moved itself. */
export async function followRoom(bot: BotServices, chat: Chat, session: OwnedSession): Promise<void> {
  const { room, thread } = placeOf(chat);
  const { counters, settings } = session.context.state;
  if (!thread || counters.u > 0 || settings.movedFrom !== undefined) return;
  const cwd = (await bot.journal.find(keyOf({ room })))?.cwd;
  if (cwd !== undefined && isPermitted(bot, cwd)) await session.configure({ cwd });
}
