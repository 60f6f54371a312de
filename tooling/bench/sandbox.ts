// What the sandbox adds to a command, in a small project and in one with many directories.
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createSandbox, detectSandbox } from "@cambium/policy/sandbox";
import type { Bounds } from "@cambium/protocol";
import { createScratch } from "@cambium/testkit";
import { createRunner } from "@cambium/tools/shell";

const RUNS = 40;
const OPEN: Bounds = { canRead: () => true, canWrite: () => true };

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

for (const directories of [10, 5000]) {
  await using scratch = createScratch({ files: { ".env": "" } });
  const { project, root } = scratch;
  const env = scratch.env();
  const detection = await detectSandbox(env);
  if (!detection.backend) throw new Error(detection.reason);
  for (let n = 0; n < directories; n++)
    mkdirSync(join(project, `package-${n % 50}`, `folder-${n}`), { recursive: true });
  const runner = createRunner({ env });
  const sandboxed = createSandbox({
    backend: detection.backend,
    env,
    project,
    directory: () => join(root, "private"),
    hides: (path) => path.endsWith("/.env"),
  });

  async function time(bounds: Bounds): Promise<number> {
    const start = performance.now();
    const program = runner.exec({ cwd: project, bounds }).spawn(["bash", "-c", "echo hello"], { onStdout() {} });
    const [{ code }] = await Promise.all([program.exited, once(program.stdout, "close")]);
    if (code !== 0) throw new Error(`The command ended with ${code}.`);
    return performance.now() - start;
  }

  const outside: number[] = [];
  const inside: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    outside.push(await time(OPEN));
    inside.push(await time(sandboxed));
  }
  await runner.close();
  const added = (median(inside) - median(outside)).toFixed(1);
  console.log(
    `${directories} directories: adds ${added} ms to ${median(outside).toFixed(1)} ms (target: 25 at most); ` +
      `the first command takes ${inside[0]?.toFixed(0)} ms`,
  );
}
