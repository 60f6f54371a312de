import { lstatSync, readlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { CambiumError } from "@cambium/protocol";
import { hostPath, type Tree } from "./layout.ts";

/** The object that runs whichever model Cambium is configured with. `model/main` starts out as an alias of it. */
export const CONFIGURED_MODEL = "default";

const MAX_HOPS = 8;
const SEGMENT = /^[\w@][\w.:@+-]{0,127}$/;

/** Whether it is an alias, such as `main`, or `provider/model`. */
export function isModelName(name: string): boolean {
  return name.split("/").every((part) => SEGMENT.test(part) && !part.endsWith(".d"));
}

export function checkModelName(name: string): string {
  if (isModelName(name)) return name;
  throw new CambiumError(
    "config",
    `${JSON.stringify(name.slice(0, 80))} is not a model. Use PROVIDER/MODEL, such as debug/echo, or an alias such as main.`,
  );
}

export interface ModelChoice {
  provider?: string;
  model?: string;
}

/** Follows aliases to a provider and its model. The configured model is the empty choice. */
export function resolveModel(tree: Tree, name: string): ModelChoice {
  const models = join(tree.root, "model");
  let path = join(models, checkModelName(name));
  for (let hops = 0; lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink(); hops++) {
    if (hops === MAX_HOPS) throw badAlias(name, "leads back to itself");
    path = hostPath(tree, resolve(dirname(path), readlinkSync(path)));
  }
  const [first = "", ...rest] = relative(models, path).split("/");
  if (first === "..") throw badAlias(name, "leads out of model/");
  if (rest.length > 0) return { provider: first, model: rest.join("/") };
  if (first === CONFIGURED_MODEL || first === "main") return {};
  throw badAlias(name, "names no model");
}

function badAlias(name: string, problem: string): CambiumError {
  return new CambiumError("config", `model/${name} ${problem}. Run "cambium set model/${name} PROVIDER/MODEL".`);
}
