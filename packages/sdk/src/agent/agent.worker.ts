import { once } from "node:events";
import type { StartOrder, StartReport } from "./process.ts";

function report(message: StartReport): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(undefined)));
}

const ending = Promise.race(["SIGTERM", "SIGINT", "SIGHUP"].map((signal) => once(process, signal)));

async function serve(): Promise<void> {
  const [[order], { forgetCrashedRun, lockAgent }, { runAgent }, { readSurroundings }, { trustWarnings }] =
    await Promise.all([
      once(process, "message") as Promise<[StartOrder]>,
      import("./process.ts"),
      import("./run.ts"),
      import("../surroundings.ts"),
      import("@cambium/config"),
    ]);
  const release = lockAgent(process.env, order.agent);
  if (release) {
    forgetCrashedRun(process.env, order.agent);
    const surroundings = await readSurroundings({ home: true });
    // The directory that it was started in may be deleted or unmounted while it runs.
    process.chdir("/");
    const agent = await runAgent(surroundings, order);
    await report({
      pid: process.pid,
      warnings: [...surroundings.config.warnings, ...trustWarnings(surroundings.config)],
    });
    await Promise.race([ending, agent.orphaned]);
    await agent.stop();
    release();
  } else await report({ taken: true });
  process.exit(0);
}

serve().catch(async ({ code, message }: NodeJS.ErrnoException) => {
  await report({ code: code === "config" ? code : "failed", message });
  process.exit(1);
});
