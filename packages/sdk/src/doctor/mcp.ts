import { type Finding, failureOf } from "@cambium/commands";
import { counted } from "@cambium/protocol";
import { mcpOf } from "../wiring/mcp.ts";
import type { Patient } from "./patient.ts";

const WAIT_MS = 10_000;

/** Cambium works without its MCP servers, so nothing here is worse than a warning. */
export async function checkMcp({ services }: Patient): Promise<Finding[]> {
  const { servers = [], problems = [], withheld = [] } = (await mcpOf(services)?.status(WAIT_MS)) ?? {};
  const warn = (text: string, fix: string): Finding => ({ status: "warn", text, fix });
  return [
    ...servers.flatMap(({ name, state, tools, error, problems: leftOut }): Finding[] => [
      state === "ready"
        ? { status: "ok", text: `${name} offers ${counted(tools.length, "tool")}.` }
        : warn(
            error?.replace(/ Run \/mcp login .*/, "") ?? `${name} has not answered within ${WAIT_MS / 1000} seconds.`,
            state === "needs sign-in" ? `Run: cambium -p "/mcp login ${name}"` : "Check its command or address.",
          ),
      ...leftOut.map((problem) => warn(`${name}: ${problem}`, "Update the server.")),
    ]),
    ...[...problems, ...withheld].map((text): Finding => ({ ...failureOf(text), status: "warn" })),
  ];
}
