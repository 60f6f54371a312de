// npm run soak:terminal [seed]
import { WIRES } from "@cambium/testkit";
import { soakTerminal } from "./soak.ts";

const KILLS = 200;
const seed = Number(process.argv[2] ?? Date.now() % 1_000_000);
console.log(`Killing a terminal session ${KILLS} times, a quarter of them on each wire, with seed ${seed}.`);
const reports = await Promise.all(
  WIRES.map(async (wire, index) => ({
    wire,
    ...(await soakTerminal({ seed: seed + 2 * index, kills: KILLS / WIRES.length, wire })),
  })),
);
console.table(reports.map(({ problems: _, ...figures }) => figures));
const problems = reports.flatMap(({ wire, problems }) => problems.slice(0, 5).map((problem) => `${wire}: ${problem}`));
for (const problem of problems) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
else console.log("Every resume worked, no message was lost, and no tool ran twice.");
