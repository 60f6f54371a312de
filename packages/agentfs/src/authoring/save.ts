import { join } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { hasAgent, parsePath, readParent, requireAgent } from "../agents/controls.ts";
import { EVERY, parseGrants, parseMounts } from "../agents/grants.ts";
import { checkReach, readLineage } from "../agents/lineage.ts";
import { openSpace } from "../shared/space.ts";
import { linesOf, MAX_TEXT_BYTES, makeDirectory, publish, readText, readValue, writeFile } from "../tree/files.ts";
import { agentPaths, type Tree } from "../tree/layout.ts";
import { resolveModel } from "../tree/models.ts";
import { type Controls, changedControls, type Draft, newControls, parentName } from "./draft.ts";
import { ensure } from "./entries.ts";
import { agentEntries, baseEntries, modelEntries, type Program } from "./objects.ts";
import { ROOT_AGENT } from "./reference.ts";

/** Checks everything that `createAgent` would write, and returns the control files. */
export function checkNewAgent(tree: Tree, name: string, draft: Draft): Controls {
  const parent = draft.parent ?? (name !== ROOT_AGENT && hasAgent(tree, ROOT_AGENT) ? ROOT_AGENT : "");
  agentPaths(tree, name);
  return checked(tree, name, draft, newControls(tree, name, { ...draft, parent }));
}

/** The control files appear together, so a reader never finds half an agent. */
export function createAgent(tree: Tree, name: string, draft: Draft, program: Program): void {
  const controls = checkNewAgent(tree, name, draft);
  ensure(tree, [...baseEntries(tree, program), ...agentEntries(tree, name)]);
  provide(tree, draft);
  publish(agentPaths(tree, name).controls, (folder) => {
    makeDirectory(folder);
    for (const [file, text] of Object.entries(controls)) writeFile(join(folder, file), text);
    writeFile(join(folder, "perm"), "", 0o700);
  });
}

/** Sets what the draft states, and names the files that changed. */
export function updateAgent(tree: Tree, name: string, draft: Draft): string[] {
  const { controls } = requireAgent(tree, name);
  const label = readValue(join(controls, "label")) ?? `${name}_t`;
  const wanted = changedControls(draft, { label, policy: readText(join(controls, "policy")) ?? "" });
  const changed = Object.entries(checked(tree, name, draft, wanted)).filter(
    ([file, text]) => readText(join(controls, file)) !== text,
  );
  provide(tree, draft);
  for (const [file, text] of changed) writeFile(join(controls, file), text);
  return changed.map(([file]) => file);
}

function checked(tree: Tree, name: string, { parent, model }: Draft, controls: Controls): Controls {
  for (const [file, text] of Object.entries(controls)) {
    if (Buffer.byteLength(text) > MAX_TEXT_BYTES)
      throw new CambiumError("config", `${file} would be larger than 1 MiB. Shorten it.`);
  }
  if (model) resolveModel(tree, model);
  if (parent) checkParent(tree, name, parentName(parent));
  checkWithinParent(tree, name, controls);
  return controls;
}

/** Checks the folders that these control files grant, and under a new parent those that the agent has already. */
export function checkWithinParent(tree: Tree, name: string, changed: Controls): void {
  const saved = (file: string): string | undefined => readText(join(agentPaths(tree, name).controls, file));
  const value = (file: string): string | undefined => linesOf(changed[file] ?? saved(file))[0]?.text;
  const due = (file: string): string | undefined => changed[file] ?? ("parent" in changed ? saved(file) : undefined);
  const reach = {
    name,
    shared: parseGrants(due("policy"), "policy", value("label") ?? `${name}_t`).shared,
    mounts: parseMounts(due("mount"), "mount"),
    path: parsePath(due("path")),
  };
  const parent = parentName(value("parent") ?? "");
  const grants = reach.shared.length + reach.mounts.length + reach.path.length;
  if (parent && grants > 0) checkReach(tree, reach, readLineage(tree, parent));
}

function checkParent(tree: Tree, name: string, parent: string): void {
  if (parent !== name) requireAgent(tree, parent);
  const line = [name];
  for (let above: string | undefined = parent; above; above = readParent(agentPaths(tree, above))) {
    if (line.includes(above))
      throw new CambiumError("config", `Parents would form a circle: ${[...line, above].join(" → ")}. Choose another.`);
    line.push(above);
  }
}

/** Makes the model's object and the spaces that a draft names. */
function provide(tree: Tree, { model, shared = [] }: Draft): void {
  if (model) ensure(tree, modelEntries(model));
  for (const { space } of shared) if (space !== EVERY) openSpace(tree, space);
}
