// The interactive interface in a real pseudo-terminal: start-up, a key's echo while a reply streams, and idle CPU.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type EntryBody, randomId, UNKNOWN_USAGE } from "@cambium/protocol";
import { createSession } from "@cambium/sdk";
import { createScratch } from "@cambium/testkit";
import { build } from "rolldown";
import { type Pty, startPty } from "../terminal/pty.ts";

const STARTS = 11;
const KEYS = 100;
const ENTRIES = 2000;
const IDLE_MS = 10_000;
const root = join(import.meta.dirname, "../..");
const PROGRAM = join(root, "apps/cli/bin/cambium.js");
const WORDS = "A line of **prose** with `code` in it, long enough to wrap once on a narrow screen.\n".split(/(?<= )/);

const quantile = (values: number[], at: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * at)] ?? Number.NaN;

// A reply without end, at 200 words a second.
const server = createServer((request, response) => {
  if (request.method !== "POST") return void response.writeHead(404).end();
  response.writeHead(200, { "content-type": "text/event-stream" });
  let sent = 0;
  const timer = setInterval(() => {
    const delta = { content: WORDS[sent++ % WORDS.length] };
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`);
  }, 5);
  response.on("close", () => clearInterval(timer));
}).listen(0, "127.0.0.1");
await once(server, "listening");

await using scratch = createScratch();
const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
const env = scratch.env({ env: { LLM_PROVIDER: "openai_compatible", LLM_MODEL: "endless", LLM_BASE_URL: baseUrl } });
const start = (...argv: string[]): Pty => startPty([process.execPath, ...argv], { cwd: scratch.project, env });

/** When `text` next arrives from the terminal. */
function arrival(pty: Pty, text: string): Promise<number> {
  return new Promise((resolve) => {
    const stop = pty.onData((chunk) => {
      if (!chunk.includes(text)) return;
      stop();
      resolve(performance.now());
    });
  });
}

/** The time that a thread has spent on a processor, which the machine's other work does not add to. */
const cpuMsOf = (thread: string): number => Number.parseInt(readFileSync(join(thread, "schedstat"), "utf8"), 10) / 1e6;

/** Types a letter that the screen does not hold, and times its echo by the clock and by the main thread's CPU. */
async function timeKey(pty: Pty, n: number): Promise<{ clock: number; cpu: number }> {
  const [letter, thread] = [String.fromCodePoint(0x100 + n), `/proc/${pty.pid}`];
  const [echoed, cpu, pressed] = [arrival(pty, letter), cpuMsOf(thread), performance.now()];
  pty.write(letter);
  return { clock: (await echoed) - pressed, cpu: cpuMsOf(thread) - cpu };
}

async function startUp(): Promise<void> {
  const ink = join(scratch.root, "ink.mjs");
  await build({
    input: createRequire(join(root, "packages/cli/package.json")).resolve("ink"),
    platform: "node",
    external: "react-devtools-core",
    transform: { define: { "process.env.NODE_ENV": '"production"' } },
    output: { dir: scratch.root, entryFileNames: "ink.mjs", chunkFileNames: "[name].mjs", minify: true },
  });
  const bare = `process.getBuiltinModule("node:module").enableCompileCache(); await import(${JSON.stringify(ink)}); console.log("imported");`;
  const times = {
    ink: [] as number[],
    prompt: [] as number[],
    echo: [] as number[],
    session: [] as number[],
    wait: [] as number[],
  };
  for (let run = 0; run < STARTS; run++) {
    // Both are timed from a mark that the shell prints, which leaves out making the pseudo-terminal.
    const timed = (...argv: string[]): [Pty, Promise<number>] => {
      const pty = startPty(["sh", "-c", 'echo go; exec "$@"', "sh", process.execPath, ...argv], {
        cwd: scratch.project,
        env,
      });
      return [pty, arrival(pty, "go")];
    };
    const [baseline, baselineStart] = timed("--input-type=module", "-e", bare);
    times.ink.push((await arrival(baseline, "imported")) - (await baselineStart));
    await baseline.exited.then(baseline.stop);

    const [pty, started] = timed(PROGRAM);
    const [echoed, opened] = [arrival(pty, "§"), arrival(pty, "new session")];
    times.prompt.push((await arrival(pty, "Ask anything")) - (await started));
    pty.write("§");
    times.echo.push((await echoed) - (await started));
    let [typed, longest] = [0, 0];
    for (; !pty.bytes.includes("new session"); await delay(5))
      longest = Math.max(longest, (await timeKey(pty, typed++)).cpu);
    times.wait.push(longest);
    times.session.push((await opened) - (await started));
    pty.write("\x04");
    await pty.exited.then(pty.stop);
  }
  const base = quantile(times.ink, 0.5);
  const told = (values: number[]): string =>
    `${quantile(values, 0.5).toFixed(0)} ms (${(quantile(values, 0.5) / base).toFixed(2)}×)`;
  console.log(
    `Node and bundled Ink: ${base.toFixed(0)} ms. The prompt takes keys at ${told(times.prompt)}; target 1.5×.`,
  );
  console.log(
    `  A key typed at that moment is echoed at ${told(times.echo)}; the session is open at ${told(times.session)}.`,
  );
  console.log(`  Until then, the longest that a key waits is ${quantile(times.wait, 0.5).toFixed(0)} ms of CPU.`);
}

async function fill(key: string): Promise<void> {
  await using session = await createSession({ key, home: scratch.cambiumHome, cwd: scratch.project, env });
  const { context } = session.port;
  const origin = { door: "terminal", sender: "user", role: "admin" } as const;
  const turn = (_: unknown, n: number): EntryBody[] => {
    const [id, text] = [randomId(), `Answer ${n}.`];
    const { model } = context.state.settings;
    return [
      { type: "turn_start", key: id, origin },
      {
        type: "input",
        key: id,
        origin,
        label: context.nextLabel("u"),
        content: [{ type: "text", text: `Question ${n}` }],
      },
      {
        type: "reply",
        label: context.nextLabel("m"),
        model,
        blocks: [{ type: "text", text }],
        stop: "end",
        usage: UNKNOWN_USAGE,
      },
      { type: "turn_end", keys: [id], status: "done", text, usage: UNKNOWN_USAGE, refused: 0 },
    ];
  };
  await context.append(Array.from({ length: ENTRIES / 4 }, turn).flat());
}

/** Both sessions stream at once and take keys in turn, so that a change in the machine's load reaches both. */
async function echo(keys: Record<string, string>): Promise<void> {
  const sessions = Object.entries(keys).map(([title, key]) => ({
    title,
    pty: start(PROGRAM, "--session", key),
    times: [] as { clock: number; cpu: number }[],
  }));
  for (const { pty } of sessions) {
    await pty.sees("ask mode");
    await pty.enter("go");
    await pty.sees("narrow screen");
  }
  for (let n = 0; n < KEYS; n++) {
    for (const { pty, times } of sessions) {
      times.push(await timeKey(pty, n));
      await delay(20 + (n % 7) * 5);
    }
  }
  for (const { title, pty, times } of sessions) {
    await pty.stop();
    const told = (kind: "clock" | "cpu"): string =>
      [0.5, 0.95]
        .map((at) =>
          quantile(
            times.map((time) => time[kind]),
            at,
          ).toFixed(1),
        )
        .join(" and ");
    console.log(
      `Echo while streaming, ${title}: median and 95th percentile ${told("clock")} ms (CPU ${told("cpu")}); target 30.`,
    );
  }
}

async function idle(): Promise<void> {
  const pty = start(PROGRAM);
  await pty.sees("ask mode");
  // Start-up leaves work for the compiler and the collector.
  await delay(IDLE_MS);
  const tasks = `/proc/${pty.pid}/task`;
  const cpuMs = (): number => readdirSync(tasks).reduce((sum, task) => sum + cpuMsOf(join(tasks, task)), 0);
  const [before, written] = [cpuMs(), pty.bytes.length];
  await delay(IDLE_MS);
  console.log(
    `Idle for ${IDLE_MS / 1000} s: ${(cpuMs() - before).toFixed(1)} ms of CPU, ${pty.bytes.length - written} bytes written.`,
  );
  await pty.stop();
}

execFileSync(process.execPath, [join(root, "tooling/bundle/main.ts")]);
await startUp();
await fill("long");
await echo({ "new session": "new", [`${ENTRIES} entries`]: "long" });
await idle();
server.close();
server.closeAllConnections();
