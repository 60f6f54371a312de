import { type Command, defineCommand } from "@cambium/protocol";
import type { Mask } from "./read/format.ts";

export function traceCommand(mask: Mask): Command {
  return defineCommand({
    name: "trace",
    usage: "[N]",
    description: "Show the last N tool calls, who allowed them and how they ended.",
    immediate: true,
    run: async (args, { session }) => (await import("./read/last-calls.ts")).lastCalls(args, session, mask),
  });
}
