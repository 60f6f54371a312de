import { CambiumError } from "@cambium/protocol";
import * as z from "zod";
import { type Agent, hasAgent } from "../agents/controls.ts";
import { AGENT_UPDATE, BUILTIN_TOOLS } from "../tools/builtin.ts";
import { isGranted, refusalOf, toolsOn } from "../tools/path.ts";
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

/** A plan can require only what its parent holds. */
export function checkRequirement(tree: Tree, parent: Agent, required: Requirement): void {
  const lack = lackOf(tree, parent, required);
  if (!lack) return;
  const named = [required.class, required.name, required.permission].filter(Boolean).join(":");
  throw new CambiumError("config", `It requires ${named}, which ${parent.name} lacks: ${lack}. Grant it, or drop it.`);
}

function lackOf(
  tree: Tree,
  parent: Agent,
  { class: kind, name, permission = "read" }: Requirement,
): string | undefined {
  if (kind === "agent") return hasAgent(tree, name) ? undefined : "there is no such agent";
  const notAllowed = `agent/${parent.name}.d/policy does not allow it`;
  if (kind === "shared") {
    const access = parent.shared.find(({ space }) => space === name)?.access;
    return access === "write" || access === permission ? undefined : notAllowed;
  }
  if (name === AGENT_UPDATE) return isGranted(parent, name) ? undefined : notAllowed;
  const tool = toolsOn(tree, parent.path).find(
    (each) => each.name === name || BUILTIN_TOOLS.get(each.name)?.native === name,
  );
  return tool ? refusalOf(parent, tool) : "no such tool is on its path";
}
