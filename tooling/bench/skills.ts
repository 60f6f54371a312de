// What 500 skills add to the time from starting the built program to its first request.
import { join } from "node:path";
import { createScratch, startModelServer } from "@cambium/testkit";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");
const SKILLS = 500;
const RUNS = Number(process.argv[2] ?? 15);

const skill = (n: number): string =>
  `---\nname: skill-${n}\ndescription: >-\n  Carries out procedure ${n} from start to end. Use it when the user asks for that procedure,\n  mentions one of its files, or wants its results checked or explained.\n---\n\n# Procedure ${n}\n\n${"Do the next step, then check what it did.\n".repeat(100)}`;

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
  return { name, scratch, times: [] as number[] };
});

// In turn, so that a change in the machine's load meets all three alike. The first round fills the compile cache.
for (let run = 0; run <= RUNS; run++) {
  for (const { scratch, times } of setups) {
    let arrived = 0;
    server.enqueue(() => {
      arrived = performance.now();
      return "Hello.";
    });
    const start = performance.now();
    const { code, stderr } = await scratch.run(PROGRAM, ["-p", "Hi."], { server, wire: "chat" });
    if (code !== 0) throw new Error(stderr);
    if (run > 0) times.push(arrived - start);
  }
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
const [bare = [], ...others] = setups.map(({ times }) => times);
console.log(`no skills: ${median(bare).toFixed(0)} ms to the first request (fastest ${Math.min(...bare).toFixed(0)})`);
others.forEach((times, index) => {
  const [typical, fastest] = [median(times) - median(bare), Math.min(...times) - Math.min(...bare)];
  console.log(
    `${SKILLS} ${setups[index + 1]?.name}: ${(median(times) / median(bare)).toFixed(2)}x, adds ${typical.toFixed(0)} ms ` +
      `(fastest runs: ${fastest.toFixed(0)} ms; target: 50 at most)`,
  );
});
await Promise.all([server.close(), ...setups.map(({ scratch }) => scratch.remove())]);
