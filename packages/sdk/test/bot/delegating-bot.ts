// A bot for a test to kill. It takes one operator's message, if given one, and prints its posts.
import type { Channel, Outbound } from "@cambium/protocol";
import { createBot } from "../../src/index.ts";
import { NO_ROOMS } from "./no-rooms.ts";

const [text] = process.argv.slice(2);
const channel: Channel = {
  name: "matrix",
  async start(host) {
    if (text) await host.accept({ ...host.parse(text), chat: "a", id: text, sender: "owner", role: "admin" });
  },
  async deliver(_chat, post) {
    const { kind, text: said } = post.content as unknown as Outbound;
    console.log(JSON.stringify({ kind, text: said }));
    return post.id;
  },
  async stop() {},
};
const bot = await createBot({ channels: [channel], parts: [() => ({ options: () => ({ jobs: NO_ROOMS }) })] });
process.on("SIGTERM", bot.stop);
await bot.start();
