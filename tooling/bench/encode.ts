// Encodes a request of 1 MB on each wire: from nothing, as after a resume, and again after one more step.
import type { Message, ModelRequest } from "@cambium/protocol";
import { parseProviderSettings } from "@cambium/providers";
import { noLessons } from "../../packages/providers/src/request/lessons.ts";
import { planRequest } from "../../packages/providers/src/request/plan.ts";
import { loadAdapter } from "../../packages/providers/src/wires/adapter.ts";

const [STEPS, ROUNDS, TARGET_MS] = [400, 25, 10];
const model = { provider: "bench", model: "bench" };
const settings = parseProviderSettings();
const output = '  if (naïve["key"]) {\n    return "a\\tb";\n  }\n'.repeat(42);

function step(n: number): Message {
  const label = `r${n}`;
  return {
    role: "assistant",
    label: `m${n}`,
    model,
    blocks: [
      { type: "text", text: "I will read the next file." },
      { type: "call", label, id: `call_${n}`, name: "read_file", arguments: { path: `src/${n}.ts` } },
    ],
    results: { [label]: { outcome: "ok", content: [{ type: "text", text: `[${label}] ${output}` }] } },
  };
}

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

for (const wire of ["anthropic", "responses", "chat", "ollama"] as const) {
  const adapter = await loadAdapter(wire);
  const encode = (messages: Message[]): Promise<Buffer> => {
    const request: ModelRequest = { session: "s", model, system: "", tools: [], messages, readBlob: Promise.reject };
    return adapter.encode(planRequest(request, wire, {}, noLessons(), settings).plan);
  };
  const [whole, next, bare]: [number[], number[], number[]] = [[], [], []];
  let bytes = 0;
  for (let round = 0; round < ROUNDS; round++) {
    // Through JSON, so that its strings are flat, as those read from a journal are.
    const messages: Message[] = JSON.parse(JSON.stringify(Array.from({ length: STEPS }, (_, n) => step(n))));
    bare.push(await timed(() => Buffer.from(JSON.stringify(messages))));
    whole.push(await timed(() => encode(messages)));
    next.push(await timed(() => encode([...messages, step(STEPS)])));
    bytes = (await encode(messages)).length;
  }
  const figure = (times: number[]): string =>
    `${median(times).toFixed(2)} ms (best ${Math.min(...times).toFixed(2)}, ${(median(times) / median(bare)).toFixed(2)}× JSON.stringify)`;
  console.log(`${wire.padEnd(9)} ${(bytes / 1e6).toFixed(2)} MB: whole ${figure(whole)}, next step ${figure(next)}`);
  if (median(whole) > TARGET_MS) console.log(`${wire} is over the target of ${TARGET_MS} ms.`);
}
