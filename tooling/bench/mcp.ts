// What MCP servers add to the first request: its delay and its size, beside a run without any.
import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import { createScratch, startModelServer } from "@cambium/testkit";

const CAMBIUM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const SERVER = join(import.meta.dirname, "../../packages/mcp/test/fixtures/stdio-server.js");
const ROUNDS = 9;

const tools = Array.from({ length: 200 }, (_, index) => `tool_${index}`);
const SETUPS: Record<string, JsonObject> = {
  "no server": {},
  "a server that never answers": { s: { command: "sleep", args: ["600"] } },
  "200 remembered tools": { s: { command: process.execPath, args: [SERVER, JSON.stringify({ tools })] } },
};

let arrived = 0;
await using server = await startModelServer({
  script() {
    arrived = performance.now();
    return "Done.";
  },
});
const runs = Object.entries(SETUPS).map(([name, mcp_servers]) => ({
  name,
  scratch: createScratch({ git: false, config: { mcp_servers } }),
  delays: [] as number[],
  bytes: 0,
}));
await runs.at(-1)?.scratch.run(CAMBIUM, ["-p", "/mcp"], { server });
for (let round = 0; round < ROUNDS; round++) {
  for (const run of runs) {
    const began = performance.now();
    const { code, stderr } = await run.scratch.run(CAMBIUM, ["-p", "Go"], { server });
    if (code !== 0) throw new Error(stderr);
    run.delays.push(arrived - began);
    run.bytes = server.requests.at(-1)?.raw.length ?? 0;
  }
}

const least = Math.min(...(runs[0]?.delays ?? []));
for (const { name, scratch, delays, bytes } of runs) {
  const [best, added] = [Math.min(...delays), bytes - (runs[0]?.bytes ?? 0)];
  console.log(
    `${name}: first request after ${best.toFixed(0)} ms at best (${(best / least).toFixed(2)}x), ${added} more bytes (about ${Math.ceil(added / 4)} tokens)`,
  );
  await scratch.remove();
}
