import { basename } from "node:path";
import { parseCommandLine } from "@cambium/commands";
import { resummarise } from "@cambium/context-edit";
import { brief, createMatrixChannel, MATRIX, type MatrixClient, openMatrixClient } from "@cambium/matrix";
import { createMask, maskItem } from "@cambium/policy/masking";
import { CambiumError, type Log } from "@cambium/protocol";
import { checkImage } from "@cambium/tools";
import type { Host } from "../../host.ts";
import type { BotServices, Contribution } from "../part.ts";
import { roomConsultations } from "./consultations.ts";
import { confineMoves, followRoom, returnIfOutside } from "./directories.ts";
import { confineGuests } from "./guests.ts";
import { roomJobs } from "./jobs.ts";
import { roomPeers } from "./peers.ts";
import { roomConfig, seatTalker, talkerFeature } from "./talker.ts";

const CONFIGURATION = /(^|\/)\.(cambium|git)\/|(^|\/)\.(claude|codex|cursor)\/.*\.(json|toml|ya?ml)$/i;

/** The Matrix channel, and the host that its conversations run on. */
export function roomsPart(
  bot: BotServices,
  connect: (log: Log) => Promise<MatrixClient> = (log) =>
    openMatrixClient({ account: bot.config.values.matrix, directory: bot.dirs.data, log }),
): Contribution {
  const { config, env, journal, queue } = bot;
  const settings = config.values.matrix;
  const { provider, model, talker } = settings;
  /** Made when the first conversation is loaded. */
  let loaded: Host | undefined;

  function host(): Host {
    if (!loaded) throw new CambiumError("failed", "No room's conversation has been loaded.");
    return loaded;
  }

  const secrets = (): string[] => loaded?.secrets() ?? config.secrets;
  const jobs = roomJobs(bot, host, () => channel);
  const consultations = roomConsultations(bot, jobs.external, host, () => channel);
  const peers = roomPeers(bot, jobs.external, host, secrets);
  jobs.listen(peers.see);
  const channel = createMatrixChannel({
    ...{ settings, connect, journal, secrets, checkImage, peers },
    jobs: jobs.ledger,
    consult: consultations.ask,
    parseCommand: parseCommandLine,
    commands: async (chat) => loaded?.commands ?? queue.withSession(chat, async () => host().commands),
    resummarise: (moment, withdrawal) => resummarise(moment, withdrawal, host().config.values),
    createMask() {
      const mask = createMask({ env, secrets });
      return (entry) => maskItem(entry, mask);
    },
    withholds: (path, cwd) =>
      host().policy.withholds(path, cwd) || CONFIGURATION.test(path.replace(cwd, "")) || basename(path) === ".mcp.json",
  });
  const options = {
    canAsk: true,
    jobs: jobs.rooms,
    features: [channel.feature, peers.feature, ...(talker.enabled ? [talkerFeature] : [])],
    ...((provider || model) && { model: { provider, model } }),
  };
  const own = { name: MATRIX, config: roomConfig(config), options };

  return {
    channels: [channel],
    async drain() {
      await consultations.close();
      await jobs.external.close();
    },
    profile: ({ chat }, profile) => (chat.channel === MATRIX ? { ...profile, host: own } : profile),
    guard: (gate) => confineGuests(bot, confineMoves(bot, gate)),
    async opened({ chat, isolated }, session, on) {
      if (chat.channel !== MATRIX) return;
      loaded = on;
      await returnIfOutside(bot, session);
      if (!isolated) await seatTalker(on, session);
      await channel.opened(chat, session.context);
    },
    async beforeInput({ chat, isolated }, session) {
      if (chat.channel !== MATRIX || isolated) return;
      await followRoom(bot, chat, session);
      await brief(session.context, talker.enabled);
    },
    // What has neither an input nor an end is a job's report, which the channel posts where that job reports.
    review: ({ outbound, inbound, end }) => outbound.chat.channel !== MATRIX || Boolean(inbound || end),
  };
}
