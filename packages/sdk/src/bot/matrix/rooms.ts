import { basename } from "node:path";
import { parseCommandLine } from "@cambium/commands";
import { resummarise } from "@cambium/context-edit";
import { brief, createMatrixChannel, MATRIX, type MatrixClient, openMatrixClient, placeOf } from "@cambium/matrix";
import { createMask, maskItem } from "@cambium/policy/masking";
import { CambiumError, type Log, messageOf, type SessionContext, topOf } from "@cambium/protocol";
import { checkImage } from "@cambium/tools";
import type { Host } from "../../host.ts";
import type { BotServices, Contribution } from "../part.ts";
import { roomConsultations } from "./consultations.ts";
import { confineMoves, followRoom, isPermitted, returnIfOutside } from "./directories.ts";
import { confineGuests } from "./guests.ts";
import { roomJobs } from "./jobs.ts";
import { checkDelegators, roomPeers } from "./peers.ts";
import { configuredProject, projectWarnings, roomHost } from "./projects.ts";
import { seatTalker, talkerFeature } from "./talker.ts";

const CONFIGURATION = /(^|\/)\.(cambium|git)\/|(^|\/)\.(claude|codex|cursor)\/.*\.(json|toml|ya?ml)$/i;

/** The Matrix channel, and the host that its conversations run on. */
export function roomsPart(
  bot: BotServices,
  connect: (log: Log) => Promise<MatrixClient> = (log) =>
    openMatrixClient({ account: bot.config.values.matrix, directory: bot.dirs.data, log }),
): Contribution {
  const { config, env, journal, queue, secrets } = bot;
  const settings = config.values.matrix;
  const { provider, model, talker } = settings;
  const hosts = new WeakMap<SessionContext, Host>();
  /** Any host can name the commands, and one that is at hand spares loading a conversation. */
  let loaded: Host | undefined;

  function host(session: SessionContext): Host {
    const found = hosts.get(topOf(session));
    if (!found) throw new CambiumError("failed", "The room's conversation has not been loaded.");
    return found;
  }

  const jobs = roomJobs(bot, host, () => channel);
  const consultations = roomConsultations(bot, jobs.external, host, () => channel);
  const peers = roomPeers(bot, jobs.external, host);
  jobs.listen(peers.see);
  const channel = createMatrixChannel({
    ...{ settings, connect, journal, secrets, checkImage, peers },
    jobs: jobs.ledger,
    consult: consultations.ask,
    parseCommand: parseCommandLine,
    commands: async (chat) => loaded?.commands ?? queue.withSession(chat, async (session) => host(session).commands),
    resummarise: (moment, withdrawal) => resummarise(moment, withdrawal, host(moment.session).config.values),
    createMask() {
      const mask = createMask({ env, secrets });
      return (entry) => maskItem(entry, mask);
    },
    withholds(path, session) {
      const { cwd } = session.state.settings;
      const configures = CONFIGURATION.test(path.replace(cwd, "")) || basename(path) === ".mcp.json";
      return configures || host(session).policy.withholds(path, cwd);
    },
  });
  const options = {
    canAsk: true,
    jobs: jobs.rooms,
    features: [channel.feature, peers.feature, ...(talker.enabled ? [talkerFeature] : [])],
    ...((provider || model) && { model: { provider, model } }),
  };

  return {
    channels: [channel],
    // The rooms do not wait for an MCP server to answer.
    start: () =>
      void checkDelegators(bot).catch((error: unknown) =>
        bot.log.warn({ error: messageOf(error) }, "matrix.delegators could not be checked."),
      ),
    async drain() {
      await consultations.close();
      await jobs.external.close();
    },
    profile({ chat }, profile, directory) {
      if (chat.channel !== MATRIX) return profile;
      const project = directory && isPermitted(bot, directory) ? configuredProject(bot, directory) : undefined;
      return { ...profile, host: roomHost(bot, options, project) };
    },
    guard: (gate) => confineGuests(bot, confineMoves(bot, gate)),
    async opened({ chat, isolated }, session, on) {
      if (chat.channel !== MATRIX) return;
      loaded = on;
      hosts.set(session.context, on);
      await returnIfOutside(bot, session);
      await followRoom(bot, { chat, isolated }, session);
      if (!isolated) await seatTalker(on, session);
      await channel.opened(chat, session.context);
      for (const text of projectWarnings(bot, on))
        await channel.rooms().post({ room: placeOf(chat).room }, { key: `project:${text}`, text });
    },
    async beforeInput({ chat, isolated }, session) {
      if (chat.channel !== MATRIX || isolated) return;
      await followRoom(bot, { chat, isolated }, session);
      await brief(session.context, talker.enabled);
    },
    // What has neither an input nor an end is a job's report, which the channel posts where that job reports.
    review: ({ outbound, inbound, end }) => outbound.chat.channel !== MATRIX || Boolean(inbound || end),
  };
}
