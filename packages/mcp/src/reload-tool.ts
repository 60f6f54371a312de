import { defineTool, MCP_RELOAD, type Tool } from "@cambium/protocol";
import * as z from "zod";
import type { Mcp } from "./feature.ts";

const WAIT_MS = 5000;

/** For a door where nobody types `/mcp reload`. */
export function reloadTool(mcp: () => Mcp): Tool {
  return defineTool({
    name: "mcp_reload",
    description:
      "Read the MCP configuration again and retry failed servers. With force false, only if it changed, and pauses after failures hold.",
    groups: ["chat"],
    input: z.object({ reason: z.string().max(500).optional(), force: z.boolean().optional() }),
    effects: () => [],
    async run({ reason, force = true }, { session }) {
      if (!force && !mcp().changed()) return { text: "Not reloaded: the MCP configuration has not changed." };
      const data = await mcp().reload(reason || "tool", force);
      await session.append([{ type: "fact", kind: MCP_RELOAD, data }]);
      if (!data.ok)
        return { ok: false, text: ["Not reloaded: the servers stay as they were.", ...data.problems].join("\n") };
      const { servers } = await mcp().status(WAIT_MS);
      const lines = servers.map(
        ({ name, state, error, tools }) => `${name} (${state}): ${error ?? `${tools.length} tools`}`,
      );
      return { text: ["Reloaded.", ...(lines.length > 0 ? lines : ["No server is configured."])].join("\n") };
    },
  });
}
