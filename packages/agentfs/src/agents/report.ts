import { statSync } from "node:fs";
import { join } from "node:path";
import { readValue } from "../tree/files.ts";
import { agentPaths, type Tree } from "../tree/layout.ts";
import { agentNames, readParent, requireAgent } from "./controls.ts";
import { type AgentState, readState } from "./state.ts";

export interface Summary extends AgentState {
  name: string;
  model: string;
  life: string;
  parent: string | undefined;
}

/** Reads only what is shown, and checks none of it, so that one faulty file hides no agent. */
export function summarise(tree: Tree, name: string): Summary {
  const paths = agentPaths(tree, name);
  const value = (control: string): string | undefined => readValue(join(paths.controls, control));
  const [model = "main", life = "owned"] = [value("model"), value("life")];
  return { name, model, life, parent: readParent(paths), ...readState(paths) };
}

/** The status alone, then `key=value` lines. */
export function statusLines(tree: Tree, name: string): string[] {
  const { controls, root } = requireAgent(tree, name);
  const { status, model, life, parent, pid = "-" } = summarise(tree, name);
  const children = agentNames(tree)
    .map((each) => agentPaths(tree, each))
    .filter((paths) => readParent(paths) === name && readState(paths).status !== "dead").length;
  const { uid, gid } = statSync(controls);
  const groups = process.getgroups?.().join(",") || "-";
  const cwd = readValue(join(controls, "cwd")) ?? "/workspace";
  const fields = { model, life, parent: parent ? `agent:${parent}` : "-", children, pid, uid, gid, groups, root, cwd };
  return [status, ...Object.entries(fields).map((field) => field.join("="))];
}

/** Every agent, indented under its parent. */
export function processLines(tree: Tree): string[] {
  const agents = agentNames(tree).map((name) => summarise(tree, name));
  const shown = new Set<string>();
  function branch({ name, status, pid, model, life }: Summary, indent: string): string[] {
    if (shown.has(name)) return [];
    shown.add(name);
    const notes = [pid && `pid=${pid}`, model !== "main" && `model=${model}`, life !== "owned" && `life=${life}`];
    const children = agents.filter(({ parent }) => parent === name);
    const line = indent + [name, `[${status}]`, ...notes.filter(Boolean)].join(" ");
    return [line, ...children.flatMap((child) => branch(child, `${indent}  `))];
  }
  const roots = agents.filter(({ parent }) => !agents.some(({ name }) => name === parent));
  // Parents that were edited into a circle have no root, and come last.
  return [...roots, ...agents].flatMap((agent) => branch(agent, ""));
}
