// The CPU time that masking adds to a step and to a streamed piece, beside serialising the same text once.
import { readFileSync } from "node:fs";
import { createMask } from "@cambium/policy/masking";

const secrets = Array.from({ length: 5 }, (_, at) => `sk-${String(at).repeat(48)}`);
const mask = createMask({ secrets: () => secrets });
// This file is full of the words that make masking look closer.
const source = readFileSync(new URL("../../packages/providers/src/access/keys.ts", import.meta.url), "utf8");
const result = source.repeat(2).slice(0, 5000);
const pieces = result.match(/.{1,12}/gs) ?? [];

function microseconds(times: number, work: () => unknown): number {
  work();
  const start = process.cpuUsage();
  for (let run = 0; run < times; run++) work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / times;
}

const baseline = microseconds(500, () => JSON.stringify(result));
const whole = microseconds(500, () => mask.text(result));
const piece = microseconds(20, () => pieces.map(mask.stream("prose").push)) / pieces.length;
console.log(`A result of 5,000 characters: ${whole.toFixed(0)} µs, ${(whole / baseline).toFixed(0)}× JSON.stringify`);
console.log(`A streamed piece of 12 characters: ${piece.toFixed(1)} µs`);
