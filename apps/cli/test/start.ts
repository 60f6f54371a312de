import { fileURLToPath } from "node:url";
import { createScratch, startModelServer } from "@cambium/testkit";
import { onTestFinished } from "vitest";

export const PROGRAM = fileURLToPath(new URL("../bin/cambium.js", import.meta.url));
export const ALLOW = ["--approval-mode", "allow"];
export const bash = (command) => ({ name: "bash", arguments: { command } });

/** The built program, a sample repository and a strict server, all gone when the test ends. */
export async function stage(script = [], { wire = "chat", ...project } = {}) {
  const server = await startModelServer({ script });
  const scratch = createScratch(project);
  onTestFinished(() => Promise.all([scratch.remove(), server.close()]));
  return {
    server,
    scratch,
    run: (args, options = {}) => scratch.run(PROGRAM, args, { server, wire, ...options }),
    start: (args, options = {}) => scratch.start(PROGRAM, args, { server, wire, stdin: "", ...options }),
  };
}
