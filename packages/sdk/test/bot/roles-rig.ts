import { join } from "node:path";
import type { Channel, ChannelHost, Inbound, JsonObject, Outbound } from "@cambium/protocol";
import { createScratch, startModelServer, waitFor } from "@cambium/testkit";
import { onTestFinished } from "vitest";
import { folderOf } from "../../src/bot/roles.ts";
import { createBot } from "../../src/index.ts";

export const KEY = "open-sesame-0123456789";

/** A bot in this process with two channels, `hook` and `matrix`, whose workspace is a scratch project. */
export async function rig({ config = {}, files = {}, env = {}, admin = true, ...options } = {}) {
  const model = await startModelServer({ script: [] });
  const scratch = createScratch({ files, git: false });
  const posts: Outbound[] = [];
  const doors = new Map<string, ChannelHost>();
  const channel = (name: string): Channel => ({
    name,
    start: async (host) => void doors.set(name, host),
    stop: async () => {},
    deliver: async (_chat, post) => String(posts.push(post.content as unknown as Outbound)),
  });
  const start = async () => {
    const started = await createBot({
      cwd: scratch.root,
      env: scratch.env({ server: model, wire: "chat", env }),
      config: { workspace_dir: scratch.project, admin_bootstrap_key: KEY, undo: { snapshots: false }, ...config },
      channels: [channel("hook"), channel("matrix")],
      ...options,
    });
    await started.start();
    return started;
  };
  let bot = await start();
  let sent = 0;
  onTestFinished(async () => {
    await bot.stop();
    await Promise.all([scratch.remove(), model.close()]);
  });

  /** Resolves to the answer. A chat that starts with `!` is a Matrix room. */
  async function say(chat: string, text: string, more: Partial<Inbound> = {}): Promise<string> {
    const door = doors.get(chat.startsWith("!") ? "matrix" : "hook") as ChannelHost;
    const id = `m${++sent}`;
    await door.accept({ chat, id, sender: "someone", ...door.parse(text), ...more } as Inbound);
    const answer = () => posts.find(({ replyTo }) => replyTo === id);
    await waitFor(answer);
    return answer()?.text ?? "";
  }

  /** Has the model make one call, and resolves to the result that it reads. */
  async function call(chat: string, name: string, input: JsonObject = {}, more: Partial<Inbound> = {}) {
    model.enqueue({ calls: [{ name, arguments: input }] }, "Done.");
    await say(chat, "Go", more);
    return model.requests.at(-1)?.results.at(-1)?.text ?? "";
  }

  if (admin) await say("boss", `/register ${KEY}`);
  return {
    ...{ model, scratch, posts, say, call },
    services: () => bot.services,
    pathIn: (id: string, file = "") =>
      join(folderOf(bot.services, { channel: id.startsWith("!") ? "matrix" : "hook", id }), file),
    async restart(changed: object = {}) {
      await bot.stop();
      Object.assign(config, changed);
      bot = await start();
    },
  };
}
