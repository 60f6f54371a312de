import type { RoomEvent, RoomInfo } from "@cambium/matrix";
import type { JsonObject } from "@cambium/protocol";
import { createScratch, type ModelServer, type Scratch, startModelServer, waitFor } from "@cambium/testkit";
import { roomsPart } from "../../src/bot/matrix/rooms.ts";
import { type Bot, type ConfigInput, createBot } from "../../src/index.ts";
import { BOT, createHomeserver, type Homeserver } from "./homeserver.ts";
import { obedient } from "./script.ts";

export const [ANN, BEN, GUS, PEER] = ["@ann:test", "@ben:test", "@gus:test", "@peer:test"];
export const MENTION = { "m.mentions": { user_ids: [BOT] } };

export type Post = RoomEvent & { body: string };

export interface Room extends RoomInfo {
  say(sender: string, body: string, more?: JsonObject): Promise<string>;
  /** Resolves to the text of the bot's last reply to it, once the turn has ended. */
  ask(sender: string, body: string, more?: JsonObject): Promise<string>;
  posts(): Post[];
  waitForPost(match: RegExp): Promise<Post>;
  /** The id of the nth request for approval. */
  request(nth?: number): Promise<string>;
}

/** A bot in this process. Ann and Ben are its operators, Gus is a guest, and Peer is a bot that is listed as one too. */
export interface Rig extends AsyncDisposable {
  scratch: Scratch;
  server: ModelServer;
  homeserver: Homeserver;
  bot: Bot;
  warnings: { message: string; facts: object }[];
  room(members: string[], more?: Partial<RoomInfo>): Room;
  /** A room that the bot has made. */
  find(id: string): Room;
  /** Resolves once every input has been dealt with and every post delivered. */
  settled(): Promise<void>;
  restart(config?: ConfigInput): Promise<void>;
}

export const inThread = (root: string): JsonObject => ({
  "m.relates_to": { rel_type: "m.thread", event_id: root, is_falling_back: true, "m.in_reply_to": { event_id: root } },
});

export const replyingTo = (id: string): JsonObject => ({ "m.relates_to": { "m.in_reply_to": { event_id: id } } });

export function relationOf({ content }: RoomEvent): {
  rel_type?: string;
  event_id?: string;
  "m.in_reply_to"?: { event_id: string };
} {
  return Object(content["m.relates_to"]);
}

export async function startRig(configure: (scratch: Scratch) => ConfigInput = () => ({})): Promise<Rig> {
  const scratch = createScratch();
  const server = await startModelServer({ script: obedient });
  const homeserver = createHomeserver();
  const warnings: Rig["warnings"] = [];
  const warn = (facts: object, message: string): void => void warnings.push({ message, facts });

  async function start(given: ConfigInput): Promise<void> {
    const usual = { operators: [ANN, BEN, PEER], bots: [PEER], project_roots: [scratch.project] };
    rig.bot = await createBot({
      cwd: scratch.project,
      env: { ...scratch.env(), ...server.env("anthropic"), DEPLOY_TOKEN: "hunter2-hunter2" },
      config: { ...given, matrix: { ...usual, ...given.matrix } },
      log: { debug() {}, info() {}, warn, error: warn },
      parts: [(bot) => roomsPart(bot, async () => homeserver.client)],
    });
    await rig.bot.start();
  }

  function roomOf(info: RoomInfo): Room {
    const posts = (): Post[] =>
      homeserver.events
        .filter(({ roomId, sender }) => roomId === info.id && sender === BOT)
        .map((event) => ({ ...event, body: `${event.content.body}` }));
    const say: Room["say"] = (sender, body, extra) =>
      homeserver.arrive({ roomId: info.id, sender, content: { msgtype: "m.text", body, ...extra } });
    return Object.assign(info, {
      say,
      posts,
      async ask(sender: string, body: string, extra?: JsonObject) {
        const id = await say(sender, body, extra);
        const answer = (): Post | undefined =>
          posts().findLast((post) => relationOf(post)["m.in_reply_to"]?.event_id === id);
        return (await waitFor(answer, { what: `an answer to ${body}`, timeoutMs: 20_000 })).body;
      },
      waitForPost: (match: RegExp) =>
        waitFor(() => posts().find(({ body }) => match.test(body)), { timeoutMs: 20_000 }).catch(() => {
          throw new Error(
            `Nothing matches ${match} in ${JSON.stringify(
              posts().map(({ body }) => body),
              null,
              1,
            )}`,
          );
        }),
      request: async (nth = 1) =>
        `${await waitFor(() => posts().flatMap(({ content }) => content["org.cambium.request"] ?? [])[nth - 1], { timeoutMs: 20_000 })}`,
    });
  }

  const rig: Rig = {
    ...({ scratch, server, homeserver, warnings } as Rig),
    room: (members, more) => roomOf(homeserver.addRoom(members, more)),
    find: (id) => roomOf(homeserver.client.room(id) as RoomInfo),
    async settled() {
      await waitFor(async () => {
        const { inbound, outbound } = await rig.bot.services.queue.stats();
        return inbound.pending + inbound.processing + outbound.pending === 0;
      });
    },
    async restart(config = configure(scratch)) {
      await rig.bot.stop();
      await start(config);
    },
    async [Symbol.asyncDispose]() {
      server.release();
      await rig.bot.stop();
      await server.close();
      await scratch.remove();
    },
  };
  await start(configure(scratch));
  return rig;
}
