import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import { createScratch, startModelServer, waitFor } from "@cambium/testkit";
import { obedient } from "../../packages/sdk/test/rooms/script.ts";
import { type Person, register, type Seen, startPerson } from "./people.ts";

const BOT = join(import.meta.dirname, "../../apps/bot/bin/cambium-bot.js");

export const mention = (...user_ids: string[]): JsonObject => ({ "m.mentions": { user_ids } });
export const inThread = (root: string): JsonObject => ({ "m.relates_to": { rel_type: "m.thread", event_id: root } });
export const relationOf = ({ content }: Seen): JsonObject => Object(content["m.relates_to"]);
export const answers = (id: string) => (seen: Seen) => Object(relationOf(seen)["m.in_reply_to"]).event_id === id;
export const idOf = (request: Seen): string => `${request.content["org.cambium.request"]}`;

/** Ann, who is every bot's operator, Gus, who is a guest, and a model that does as it is told. */
export async function startTeam(homeserver: string) {
  const server = await startModelServer({ script: obedient });
  const [ann, gus] = [await startPerson(homeserver, "ann"), await startPerson(homeserver, "gus")];
  const cleanups: (() => unknown)[] = [() => server.close(), ann[Symbol.asyncDispose], gus[Symbol.asyncDispose]];

  /** The built bot, under a new account. */
  async function startBot(matrix: object, config: object = {}) {
    const { id, password } = await register(homeserver, "bot");
    const scratch = createScratch();
    cleanups.push(() => scratch.remove());
    const account = { server: homeserver, user: id, password, operators: [ann.id], project_roots: [scratch.project] };
    scratch.configure({ ...config, matrix: { ...account, ...matrix } });
    const options = { server, wire: "anthropic", env: { DEPLOY_TOKEN: "hunter2-hunter2" } } as const;
    async function start() {
      const program = scratch.start(BOT, [], options);
      await program.waitForOutput("The bot has started.");
      return program;
    }
    return { id, scratch, start, options, program: await start() };
  }

  /** What Ann sees of a bot in a room. */
  function roomOf(id: string, bot: string) {
    const posts = (): Seen[] => ann.messages(id, bot);
    const waitForPost = (match: Parameters<Person["waitForMessage"]>[2]): Promise<Seen> =>
      ann.waitForMessage(id, bot, match);
    return {
      ...{ id, posts, waitForPost },
      ask: async (body: string, more?: JsonObject, who = ann) => waitForPost(answers(await who.say(id, body, more))),
      request: (nth = 1) => waitFor(() => posts().filter(({ content }) => content["org.cambium.request"])[nth - 1]),
    };
  }

  /** An encrypted room of Ann's. */
  async function openRoom(bots: { id: string }[], guests: Person[] = [], name?: string) {
    const members = [...bots, ...guests].map((member) => member.id);
    const id = await ann.createRoom({ invite: members, name });
    for (const guest of guests) await guest.waitForInvite(ann.id).then(() => guest.join(id));
    for (const person of [ann, ...guests]) for (const member of members) await person.waitForJoin(id, member);
    return roomOf(id, `${bots[0]?.id}`);
  }

  const close = () => Promise.all(cleanups.map((cleanup) => cleanup()));
  return { ann, gus, server, startBot, roomOf, openRoom, close };
}
