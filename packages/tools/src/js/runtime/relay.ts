import { Session } from "node:inspector";
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import { parentPort, workerData as shield } from "node:worker_threads";
import type { Reply, Request } from "./messages.ts";

/** How long the main thread has to answer an interrupt before it counts as busy. */
const PATIENCE_MS = 100;

/**
 * Holds the channel in a thread of its own, which stays awake however busy the code is. Through the inspector it
 * can unwind a running loop and leave the heap as it was, also after an `await`, where `vm`'s timeout cannot reach.
 */
export function relay(): void {
  const channel = new Socket({ fd: 3 });
  let running = false;
  let prodding: NodeJS.Timeout | undefined;
  let inspector: Session | undefined;

  function terminateExecution(): void {
    if (Atomics.load(shield, 0)) return;
    if (!inspector) {
      inspector = new Session();
      inspector.connectToMainThread();
    }
    // The interrupt is repeated because the termination may have hit its very handler.
    inspector.post("Runtime.terminateExecution", () => parentPort?.postMessage({ type: "interrupt" }));
  }

  createInterface({ input: channel })
    .on("line", (line) => {
      const request: Request = JSON.parse(line);
      if (request.type === "run") running = true;
      if (request.type === "interrupt" && running) prodding ??= setInterval(terminateExecution, PATIENCE_MS);
      parentPort?.postMessage(request);
    })
    .on("error", () => process.kill(process.pid, "SIGKILL"))
    .on("close", () => process.kill(process.pid, "SIGKILL"));

  parentPort?.on("message", (reply: Reply) => {
    clearInterval(prodding);
    inspector?.disconnect();
    [running, prodding, inspector] = [false, undefined, undefined];
    channel.write(`${JSON.stringify(reply)}\n`);
  });
}
