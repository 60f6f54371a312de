// How long the built program takes to export a long session in each format, and to purge it.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { openJournal } from "@cambium/journal";
import type { EntryBody } from "@cambium/protocol";
import { createScratch } from "@cambium/testkit";

const STEPS = Number(process.argv[2] ?? 5000);
const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");

function step(n: number): EntryBody[] {
  const [call, size] = [`r${n}`, 4000 + (n % 60) * 500];
  const line = (): string => `  const value = lookup("${randomBytes(4).toString("hex")}", options) ?? fallback;\n`;
  const text = Array.from({ length: 36 }, line).join("");
  return [
    {
      type: "reply",
      label: `m${n}`,
      model: { provider: "debug", model: "echo" },
      blocks: [
        { type: "text", text: "Next I'll read the module that this one imports." },
        { type: "call", id: call, label: call, name: "read_file", arguments: { path: `src/module-${n}.ts` } },
      ],
      stop: "end",
      usage: {
        input_tokens: size,
        output_tokens: 40,
        cache_read_tokens: size - 500,
        cache_write_tokens: 500,
        cost_usd: 0.01,
      },
    },
    { type: "call_start", call, allowedBy: "read" },
    { type: "result", call, name: "read_file", outcome: "ok", content: [{ type: "text", text }] },
  ];
}

await using scratch = createScratch({ git: false });
const journal = await openJournal(join(scratch.cambiumHome, "cambium.db"));
const owner = await journal.own((await journal.create({ cwd: scratch.project, key: "long" })).id);
await owner.append(Array.from({ length: STEPS }, (_, index) => step(index + 1)).flat());
// The worst case: a credential at the very end makes the export mask everything before it again.
await owner.append([{ type: "note", label: "n1", text: 'password = "correct-h0rse"' }]);
await journal.search({ words: "indexed" });
await journal.close();

function timed(...args: string[]): { ms: number; bytes: number } {
  const options = { cwd: scratch.project, env: scratch.env({ env: { LLM_API_KEY: "dummy-key-0123456789" } }) };
  const start = performance.now();
  const { length } = execFileSync(process.execPath, [PROGRAM, ...args], { ...options, maxBuffer: 2 ** 30 });
  return { ms: performance.now() - start, bytes: length };
}

timed("sessions", "list");
const base = timed("sessions", "list").ms;
console.log(`${STEPS} steps of 2 KB. "sessions list" takes ${base.toFixed(0)} ms.`);
const exports = ["markdown", "html", "atif", "jsonl"].map((format) => ["export", "long", "--format", format]);
for (const args of [...exports, ["sessions", "purge", "long"]]) {
  const { ms, bytes } = timed(...args);
  console.log(
    `${args.join(" ").padEnd(32)}${ms.toFixed(0)} ms  ${(ms / base).toFixed(1)}×  ${(bytes / 1e6).toFixed(1)} MB`,
  );
}
