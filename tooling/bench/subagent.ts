// How long a subagent takes from /spawn to its first request, and what it adds to the process while it works.
// The scripted server runs in this process too, so its share is in both figures.
import { createSession } from "@cambium/sdk";
import { createScratch, type Reply, startModelServer } from "@cambium/testkit";

const COUNT = 30;
const TARGET_MS = 20;
const TARGET_MB = 10;

let arrived = Promise.withResolvers<number>();
let hold = false;
await using server = await startModelServer({
  script(): Reply {
    arrived.resolve(performance.now());
    return { text: "Done.", ...(hold && { fault: { type: "hang" } }) };
  },
});
await using scratch = createScratch();
await using session = await createSession({
  cwd: scratch.project,
  env: scratch.env(),
  provider: "openai_compatible",
  model: "scripted",
  baseUrl: server.baseUrl("chat"),
  config: { subagents: { max_concurrent: COUNT } },
});

async function untilRequest(start: () => Promise<unknown>): Promise<number> {
  arrived = Promise.withResolvers<number>();
  const began = performance.now();
  const [at] = await Promise.all([arrived.promise, start()]);
  return at - began;
}

const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

const turns: number[] = [];
for (let index = 0; index < COUNT; index++) turns.push(await untilRequest(() => session.turn("Hello.")));

hold = true;
const before = process.memoryUsage.rss();
const spawns: number[] = [];
const cpuBefore = process.cpuUsage();
for (let index = 0; index < COUNT; index++) spawns.push(await untilRequest(() => session.command("/spawn Look.")));
const { user, system } = process.cpuUsage(cpuBefore);
const added = (process.memoryUsage.rss() - before) / COUNT / 1e6;

const [spawn, turn] = [median(spawns), median(turns)];
console.log(`spawn to first request: median ${spawn.toFixed(1)} ms of ${COUNT} (target ${TARGET_MS} ms)`);
console.log(`  ${(spawn / turn).toFixed(1)} times the parent's own message to request, ${turn.toFixed(1)} ms`);
console.log(`  processor time for each, the first included: ${((user + system) / COUNT / 1000).toFixed(1)} ms`);
console.log(`  the first, which loads the code from source: ${spawns[0]?.toFixed(1)} ms`);
console.log(`memory per working subagent: ${added.toFixed(2)} MB resident (target ${TARGET_MB} MB)`);
if (spawn > TARGET_MS || added > TARGET_MB) process.exitCode = 1;
