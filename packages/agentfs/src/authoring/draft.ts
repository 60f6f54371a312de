import { checkCwd, checkLife, defaultToolPath } from "../agents/controls.ts";
import { EVERY, formatGrants, formatMounts, type Grants, type Mount, parseGrants } from "../agents/grants.ts";
import type { Tree } from "../tree/layout.ts";
import { checkModelName } from "../tree/models.ts";
import { checkName } from "../tree/names.ts";

/** What flags or a profile say of an agent. What they leave out stays as it is, or has its default. */
export interface Draft extends Partial<Grants> {
  description?: string;
  instructions?: string;
  template?: string;
  model?: string;
  /** `NAME` or `agent:NAME`. An empty one is none. */
  parent?: string;
  life?: string;
  label?: string;
  mounts?: Mount[];
  cwd?: string;
}

/** The text of each control file, by its name. */
export type Controls = Record<string, string>;

const TEMPLATE = "{{agent_instructions}}\n\n{{rules}}\n\n{{skills}}\n\n{{tool_injection}}\n\n{{runtime_contract}}\n";

export function parentName(parent: string): string {
  return parent && checkName("agent", parent.replace(/^agent:/, ""));
}

/** Every control file of a new agent but `perm`, which is only a mode. */
export function newControls(tree: Tree, name: string, draft: Draft): Controls {
  const defaults: Draft = {
    ...{ description: "", instructions: `You are ${name}, an agent that works in /workspace.`, template: TEMPLATE },
    ...{ model: "main", parent: "", life: "owned", label: `${name}_t`, cwd: "/workspace", mounts: [], tools: ["*"] },
  };
  const fixed = { path: `${defaultToolPath(tree).join(":")}\n`, status: "idle\n", pid: "", log: "" };
  return { ...fixed, ...changedControls({ ...defaults, ...stated(draft) }, { label: `${name}_t`, policy: "" }) };
}

export function stated(draft: Draft): Draft {
  return Object.fromEntries(Object.entries(draft).filter(([, value]) => value !== undefined));
}

/** Checks a draft and gives the files that it sets. */
export function changedControls(draft: Draft, before: { label: string; policy: string }): Controls {
  const { model, parent, life, label, cwd, mounts, tools, shared } = draft;
  const values = {
    description: draft.description,
    "system.md": draft.instructions,
    "prompt.template.md": draft.template,
    model: model === undefined ? model : checkModelName(model),
    parent: parent && `agent:${parentName(parent)}`,
    life: life === undefined ? life : checkLife(life, "life"),
    label: label === undefined ? label : checkName("label", label),
    cwd: cwd === undefined ? cwd : checkCwd(cwd, "cwd"),
    mount: mounts && formatMounts(mounts),
    policy: (label ?? tools ?? shared ?? draft.mountable) === undefined ? undefined : policyAfter(draft, before),
  };
  return Object.fromEntries(
    Object.entries(values).flatMap(([file, value]) => (value === undefined ? [] : [[file, asLines(value)]])),
  );
}

function asLines(value: string): string {
  return value.trim() === "" ? "" : `${value.trimEnd()}\n`;
}

/** Comments and the rules of other labels stay. */
function policyAfter(draft: Draft, { label, policy }: { label: string; policy: string }): string {
  const held = parseGrants(policy, "policy", label);
  const { tools = held.tools, shared = held.shared, mountable = held.mountable } = draft;
  for (const tool of tools) if (tool !== EVERY) checkName("tool", tool);
  for (const { space } of shared) if (space !== EVERY) checkName("shared space", space);
  const isOwn = (line: string): boolean => /^\s*allow\s+(\S+)/.exec(line)?.[1] === label;
  const others = policy.split("\n").filter((line) => line.trim() !== "" && !isOwn(line));
  return [...others, formatGrants({ tools: [...new Set(tools)], shared, mountable }, draft.label ?? label)].join("\n");
}
