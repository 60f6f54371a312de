// How long looking at the agent tree takes, against starting Node at all.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { createScratch } from "@cambium/testkit";
import { CAMBIUM, median } from "./audit/steps.ts";

const ROUNDS = 21;

await using scratch = createScratch({ git: false });
const env = scratch.env({ env: { CTX_ROOT: join(scratch.home, "ctx") } });

function time(args: string[]): number {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { env, cwd: scratch.project, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  return performance.now() - start;
}

time([CAMBIUM, "bootstrap"]);
for (const command of ["ls agent", "agent status coder", "agent ps"]) {
  // In turns, so that a change in the machine's load falls on both.
  const pairs = Array.from({ length: ROUNDS }, () => ({
    bare: time(["-e", "0"]),
    own: time([CAMBIUM, ...command.split(" ")]),
  }));
  const ratio = median(pairs.map(({ bare, own }) => own / bare));
  const [own, bare] = [median(pairs.map(({ own }) => own)), median(pairs.map(({ bare }) => bare))];
  console.log(
    `cambium ${command}: ${own.toFixed(0)} ms, ${ratio.toFixed(2)}× node -e 0 (${bare.toFixed(0)} ms; target: 2×)`,
  );
}
