import { chmodSync, existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { requireAgent } from "../agents/controls.ts";
import { parseGrants, parseMounts } from "../agents/grants.ts";
import { pathInTree, requireTree } from "../tree/browse.ts";
import { MAX_TEXT_BYTES, readValue, writeFile, writeLink } from "../tree/files.ts";
import type { Tree } from "../tree/layout.ts";
import { CONFIGURED_MODEL, checkModelName, resolveModel } from "../tree/models.ts";
import { ensure } from "./entries.ts";
import { modelEntries } from "./objects.ts";
import { checkWithinParent, updateAgent } from "./save.ts";

const ONE_VALUE = ["model", "parent", "life", "label", "cwd"];
const FREE_TEXT = ["description", "system.md", "prompt.template.md", "path"];
const STATE = ["status", "pid", "log"];

/** Writes a value in one step, after checking it as its reader will. `checkRoutes` throws for a bad route table. */
export function setValue(
  tree: Tree,
  path: string,
  value: string,
  checkRoutes: (text: string, path: string) => void,
): void {
  requireTree(tree);
  const file = pathInTree(tree, path);
  const within = relative(tree.root, file);
  const text = value === "" || value.endsWith("\n") ? value : `${value}\n`;
  if (Buffer.byteLength(text) > MAX_TEXT_BYTES) throw refusal("The value is larger than 1 MiB. Copy the file in.");
  const [, agent, control] = /^agent\/([^/]+)\.d\/([^/]+)$/.exec(within) ?? [];
  if (agent && control) setControl(tree, agent, control, text);
  else if (within === "model/route") {
    checkRoutes(text, within);
    if (!existsSync(file) || !lstatSync(file).isSymbolicLink())
      throw refusal('model/route is not a link to the route table. Move it away, and run "cambium bootstrap".');
    // The link must survive: requests read the file that it names.
    writeFile(realpathSync(file), text);
  } else if (/^model\/[^/]+$/.test(within)) setAlias(tree, within.slice("model/".length), text.trim());
  else if (/^(home\/[^/]+|shared\/[^/]+|tool\/[^/]+\.d)\/./.test(within)) {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw refusal(`${path} is not a plain file.`);
    writeFile(file, text);
  } else throw refusal(`${path} cannot be set. Name a control file, an alias, or a file under home/ or shared/.`);
}

function setControl(tree: Tree, name: string, control: string, text: string): void {
  const { controls } = requireAgent(tree, name);
  const file = join(controls, control);
  const shown = `agent/${name}.d/${control}`;
  if (ONE_VALUE.includes(control)) updateAgent(tree, name, { [control]: text.trim() });
  else if (control === "perm") {
    if (!/^0?[0-7]{3}$/.test(text.trim()))
      throw refusal(`${shown} takes a mode: 400 reads, 600 writes too, 700 has the shell.`);
    if (!existsSync(file)) writeFile(file, "", 0);
    chmodSync(file, text.trim());
  } else {
    if (control === "policy") parseGrants(text, shown, readValue(join(controls, "label")) ?? `${name}_t`);
    else if (control === "mount") parseMounts(text, shown);
    else if (STATE.includes(control)) throw refusal(`${shown} is written by "cambium agent start" and "stop".`);
    else if (!FREE_TEXT.includes(control))
      throw refusal(
        `${shown} is no control file. They are ${[...ONE_VALUE, ...FREE_TEXT].join(", ")}, policy, mount and perm.`,
      );
    checkWithinParent(tree, name, { [control]: text });
    writeFile(file, text);
  }
}

function setAlias(tree: Tree, alias: string, value: string): void {
  const file = join(tree.root, "model", checkModelName(alias));
  if (alias === CONFIGURED_MODEL || lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() === false)
    throw refusal(`model/${alias} is not an alias. Set model/main, or a new name.`);
  // An alias of an alias would change with it, and could come round to itself.
  const { provider, model } = resolveModel(tree, value.replace(/^(\/ctx\/)?model\//, ""));
  const target = provider ? `${provider}/${model}` : CONFIGURED_MODEL;
  if (provider === alias) throw refusal(`model/${alias} is the folder of a provider. Choose another name.`);
  ensure(tree, modelEntries(target));
  writeLink(file, relative(dirname(file), join(tree.root, "model", target)));
}

function refusal(message: string): CambiumError {
  return new CambiumError("config", message);
}
