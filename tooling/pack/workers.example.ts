// Run in a project that has installed the libraries: each step starts a worker from a package's dist/.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type ChannelHost, createBot, createSession, type Outbound } from "@cambium/sdk";
import { type Step, startModelServer, waitFor } from "@cambium/testkit";

const call = (name: string, input: Record<string, string>): Step => ({ calls: [{ name, arguments: input }] });

await using site = createServer((_, response) => response.setHeader("content-type", "text/html").end("<h1>Rings</h1>"));
await once(site.listen(0, "127.0.0.1"), "listening");
await using server = await startModelServer({ script: [] });
const model = { provider: "openai_compatible", model: "scripted", baseUrl: server.baseUrl("chat"), apiKey: "dummy" };
const config = { allowed_private_hosts: ["127.0.0.1"] };
const lastResult = (): string => server.requests.at(-1)?.results.at(-1)?.text ?? "";

await using session = await createSession({ ...model, config, home: "./home", approve: () => true });
server.enqueue(call("run_js", { code: "const six: number = 6; six * 7" }), "Done.");
await session.turn("Multiply.");
assert.match(lastResult(), /42/);

server.enqueue(call("fetch_url", { url: `http://127.0.0.1:${(site.address() as AddressInfo).port}/` }), "Done.");
await session.turn("Fetch.");
assert.match(lastResult(), /# Rings/);

server.enqueue("The job's report.");
await session.command("/job start Report.");
await waitFor(async () => /\bdone\b/.test((await session.command("/jobs")).text));

const [started, replied] = [Promise.withResolvers<ChannelHost>(), Promise.withResolvers<Outbound>()];
const bot = await createBot({
  ...model,
  home: "./bot-home",
  config: { approval_mode: "allow", allow_shell: true, isolation: { enabled: true, tool_names: ["bash"] } },
  channels: [
    {
      name: "test",
      start: async (host) => started.resolve(host),
      stop: async () => {},
      async deliver(_, post) {
        replied.resolve(post.content as unknown as Outbound);
        return post.id;
      },
    },
  ],
});
await bot.start();
server.enqueue(call("bash", { command: "echo isolated" }), "Done.");
const host = await started.promise;
await host.accept({ ...host.parse("Echo."), chat: "chat", id: "1", sender: "me", role: "admin" });
assert.equal((await replied.promise).text, "Done.");
assert.match(lastResult(), /\] isolated$/);
await bot.stop();

console.log("The workers work."); // The workers work.
