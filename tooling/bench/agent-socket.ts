// A started agent's answer to `ping`, and its way from `send` to the model's request, beside a bare echo over a socket.
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createScratch, startModelServer } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const RUNS = Number(process.argv[2] ?? 30);
const ECHO = 'require("net").createServer((s) => s.pipe(s)).listen(process.argv[1], () => console.log("up"))';

let requested = 0;
await using server = await startModelServer({
  script() {
    requested = performance.now();
    return "Seen.";
  },
});
await using scratch = createScratch();

async function cambium(...args: string[]): Promise<void> {
  const { code, stderr } = await scratch.run(PROGRAM, args, { server, wire: "chat" });
  if (code !== 0) throw new Error(stderr);
}

/** The milliseconds of each exchange: up to the frame of type `last`, or to the moment that `until` gives. */
async function measure(
  path: string,
  request: (run: number) => object,
  last: string,
  until = () => performance.now(),
): Promise<number[]> {
  const socket = connect(path);
  await once(socket, "connect");
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const times: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const began = performance.now();
    socket.write(`${JSON.stringify(request(run))}\n`);
    for (let type = ""; type !== last; ) {
      const frame = JSON.parse((await lines.next()).value ?? "");
      if (frame.type === "error") throw new Error(frame.message);
      type = frame.type;
    }
    times.push(until() - began);
  }
  socket.destroy();
  return times;
}

const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;

const echoPath = join(scratch.root, "echo.sock");
await scratch.start(process.execPath, ["-e", ECHO, echoPath]).waitForOutput("up");
// The model server is slow at its own first request, which is no part of the agent's.
await cambium("--prompt", "Look.");
await cambium("bootstrap");
await cambium("agent", "start", "coder");
try {
  const path = join(scratch.cambiumHome, "ctx/agent/coder.sock");
  const echo = median(await measure(echoPath, () => ({ type: "pong" }), "pong"));
  const pings = await measure(path, () => ({ op: "ping" }), "pong");
  const sends = await measure(
    path,
    (run) => ({ op: "send", id: `run-${run}`, input: "Look." }),
    "done",
    () => requested,
  );
  console.log(`a bare echo, for comparison: ${echo.toFixed(2)} ms`);
  for (const [name, times, target] of [
    ["ping", pings, 5],
    ["send to request", sends, 20],
  ] as const) {
    const ratio = (median(times) / echo).toFixed(1);
    console.log(
      `${name}: ${median(times).toFixed(2)} ms, ${ratio}x the echo; the first ${times[0]?.toFixed(1)} ms (target: ${target} ms)`,
    );
    if (median(times) > target) process.exitCode = 1;
  }
} finally {
  await cambium("agent", "stop", "coder");
}
