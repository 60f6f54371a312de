// What 500 skills add to the time from starting the built program to its first request.
// On Linux it also gives the main thread's CPU time, which other work on the machine hardly changes.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createScratch, startModelServer } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const SKILLS = 500;
const RUNS = Number(process.argv[2] ?? 15);

const skill = (n: number): string =>
  `---\nname: skill-${n}\ndescription: >-\n  Carries out procedure ${n} from start to end. Use it when the user asks for that procedure,\n  mentions one of its files, or wants its results checked or explained.\n---\n\n# Procedure ${n}\n\n${"Do the next step — then check what it did.\n".repeat(100)}`;

const server = await startModelServer();
const setups = Object.entries({
  "no skills": undefined,
  "in the home": "../home/.claude/skills",
  "in the project": ".agents/skills",
}).map(([name, root]) => {
  const scratch = createScratch();
  for (let n = 0; root && n < SKILLS; n++) {
    scratch.write(`${root}/skill-${n}/SKILL.md`, skill(n));
    if (n % 5 === 0) scratch.write(`${root}/skill-${n}/references/notes.md`, "Notes.\n");
  }
  return { name, scratch, clock: [] as number[], cpu: [] as number[] };
});

function cpuMsOf(pid: number): number {
  const file = `/proc/${pid}/schedstat`;
  return existsSync(file) ? Number.parseInt(readFileSync(file, "utf8"), 10) / 1e6 : Number.NaN;
}

// In turn, so that a change in the machine's load meets all three alike. The first round fills the compile cache.
for (let run = 0; run <= RUNS; run++) {
  for (const { scratch, clock, cpu } of setups) {
    const start = performance.now();
    const program = scratch.start(PROGRAM, ["-p", "Hi."], { server, wire: "chat", stdin: "" });
    server.enqueue(() => {
      if (run > 0) {
        clock.push(performance.now() - start);
        cpu.push(cpuMsOf(program.pid));
      }
      return "Hello.";
    });
    const { code, stderr } = await program.exited;
    if (code !== 0) throw new Error(stderr);
  }
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
for (const measure of ["clock", "cpu"] as const) {
  const [bare = Number.NaN, ...others] = setups.map((setup) => median(setup[measure]));
  if (!(bare > 0)) continue;
  console.log(`${measure}, no skills: ${bare.toFixed(0)} ms to the first request`);
  others.forEach((time, index) => {
    const cost = `${(time / bare).toFixed(2)}x, adds ${(time - bare).toFixed(0)} ms (target: 50 at most)`;
    console.log(`${measure}, ${SKILLS} ${setups[index + 1]?.name}: ${cost}`);
  });
}
await Promise.all([server.close(), ...setups.map(({ scratch }) => scratch.remove())]);
