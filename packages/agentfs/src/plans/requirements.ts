import { CambiumError } from "@cambium/protocol";
import * as z from "zod";
import { hasAgent } from "../agents/controls.ts";
import { accessTo, allows } from "../agents/grants.ts";
import type { Lineage } from "../agents/lineage.ts";
import { AGENT_UPDATE } from "../tools/builtin.ts";
import { refusalOf, toolsOn } from "../tools/path.ts";
import type { Tree } from "../tree/layout.ts";

const FORMS = 'expected "tool:NAME", "shared:SPACE:read|write", "agent:NAME" or {"class", "name", "permission"}';

/** A bare name is a tool's. */
function fromText(value: unknown): unknown {
  if (typeof value !== "string") return value;
  const [kind, name, permission] = value.includes(":") ? value.split(":") : ["tool", value];
  return { class: kind, name, permission };
}

export const requirement = z.preprocess(
  fromText,
  z.discriminatedUnion(
    "class",
    [
      z.object({ class: z.literal("tool"), name: z.string(FORMS), permission: z.literal("execute").optional() }),
      z.object({ class: z.literal("shared"), name: z.string(FORMS), permission: z.enum(["read", "write"]).optional() }),
      z.object({ class: z.literal("agent"), name: z.string(FORMS), permission: z.literal("create").optional() }),
    ],
    FORMS,
  ),
);

type Requirement = z.output<typeof requirement>;

/** A plan can require only what its parent holds, and that is no more than its ancestors do. */
export function checkRequirement(tree: Tree, lineage: Lineage, required: Requirement): void {
  const lack = lackOf(tree, lineage, required);
  if (!lack) return;
  const named = [required.class, required.name, required.permission].filter(Boolean).join(":");
  throw new CambiumError(
    "config",
    `It requires ${named}, which ${lineage[0].name} lacks: ${lack}. Grant it, or drop it.`,
  );
}

function lackOf(tree: Tree, lineage: Lineage, { class: kind, name, permission }: Requirement): string | undefined {
  if (kind === "agent") return hasAgent(tree, name) ? undefined : "there is no such agent";
  const tool = toolsOn(tree, lineage[0].path).find((each) => each.name === name || each.builtin?.native === name);
  if (kind === "tool" && tool) return refusalOf(lineage, tool);
  if (kind === "tool" && !lineage[0].tools.includes(name) && name !== AGENT_UPDATE)
    return "no such tool is on its path or in its policy";
  const lacking = lineage.find((agent) =>
    kind === "tool"
      ? !agent.tools.includes(name)
      : !allows(accessTo(agent, name), permission === "write" ? "write" : "read"),
  );
  return lacking && `agent/${lacking.name}.d/policy does not allow it`;
}
