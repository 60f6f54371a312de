import { existsSync } from "node:fs";
import { join } from "node:path";
import { openJournal } from "@cambium/journal";
import { CambiumError, DESK, DESK_KEY, type Journal } from "@cambium/protocol";
import type { Services } from "../services.ts";

/** A bot on this machine, reached through its journal. */
export interface Courier {
  /** Its account. */
  id: string;
  journal: Journal;
  desk: string;
  close(): Promise<void>;
}

/** The running bot with this account, or else the only one that runs. */
export async function findBot(services: Services, wanted: string | undefined): Promise<Courier> {
  const running = await runningBots(services);
  const matches = running.filter(({ id }) => wanted === undefined || id === wanted);
  const chosen = matches.length === 1 ? matches[0] : undefined;
  for (const bot of running) if (bot !== chosen) await bot.close();
  if (chosen) return chosen;
  const ids = running.map(({ id }) => id).join(", ");
  if (matches.length > 1)
    throw new CambiumError("config", `Several bots are running: ${ids}. Choose with --bot or remote_control.bot_id.`);
  const problem = running.length > 0 ? `${wanted} is not running here, only ${ids}.` : "No Matrix bot is running here.";
  throw new CambiumError(
    "not_found",
    `${problem} Start cambium-bot on this machine, as this user. If it has a CAMBIUM_HOME of its own, list that in remote_control.bot_homes.`,
  );
}

async function runningBots({ dirs, config, journal: own, options }: Services): Promise<Courier[]> {
  const running: Courier[] = [];
  for (const folder of new Set([...(dirs ? [dirs.data] : []), ...config.values.remote_control.bot_homes])) {
    const file = join(folder, "cambium.db");
    if (!existsSync(file)) continue;
    const shared = folder === dirs?.data && !options.journal;
    const journal = shared ? own : await openJournal(file);
    const close = async (): Promise<void> => (shared ? undefined : journal.close());
    const before = running.length;
    for (const { id: desk, key } of await journal.list({ kind: DESK })) {
      const known = running.some((bot) => bot.desk === desk);
      if (key && !known && (await journal.owned(desk)))
        running.push({ id: key.slice(DESK_KEY.length), journal, desk, close });
    }
    if (running.length === before) await close();
  }
  return running;
}
