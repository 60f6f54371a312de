import { existsSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { CambiumError, errnoOf } from "@cambium/protocol";
import { agentNames, hasAgent } from "../agents/controls.ts";
import { makeDirectory } from "../tree/files.ts";
import type { Tree } from "../tree/layout.ts";
import { isModelName } from "../tree/models.ts";
import { newControls } from "./draft.ts";
import { type Action, actionFor, type Entry, ensure } from "./entries.ts";
import { agentEntries, baseEntries, modelEntries, type Program } from "./objects.ts";
import { REFERENCE_AGENTS, RETIRED_AGENTS } from "./reference.ts";

export interface Installation {
  program: Program;
  /** The route table that requests follow, which `model/route` links to. */
  routeFile: string;
  /** Each `provider/model` that the user has set up. */
  models: readonly string[];
}

export interface Finding {
  action: Action | "retired" | "unlinked";
  path: string;
}

const MANIFEST = { schema: "cortexfs.bootstrap/v1", tree_version: 1, managed_agents: Object.keys(REFERENCE_AGENTS) };

/** What `bootstrap` would do, and what it would leave for a person to look at. This writes nothing. */
export function survey(tree: Tree, installation: Installation): Finding[] {
  try {
    const findings = entriesOf(tree, installation).flatMap((entry): Finding[] => {
      // A link that leads nowhere cannot be read, so the table that it names is made too.
      const dangling = entry.path === "model/route" && !existsSync(installation.routeFile);
      const action = actionFor(tree, entry) ?? (dangling ? "create" : undefined);
      // `sed -i` and some editors put a file in a link's place, and requests would go on following the old table.
      if (entry.path === "model/route" && action === "keep") return [{ action: "unlinked", path: entry.path }];
      return action ? [{ action, path: entry.path }] : [];
    });
    const retired = RETIRED_AGENTS.filter((name) => hasAgent(tree, name));
    return [...findings, ...retired.map((name): Finding => ({ action: "retired", path: `agent/${name}` }))];
  } catch (cause) {
    if (errnoOf(cause) !== "ENOTDIR") throw cause;
    const { path } = cause as NodeJS.ErrnoException;
    throw new CambiumError("config", `A file stands where ${path} needs a directory. Move it, or set CTX_ROOT.`);
  }
}

export function bootstrap(tree: Tree, installation: Installation): Finding[] {
  const findings = survey(tree, installation);
  makeDirectory(dirname(installation.routeFile));
  if (!existsSync(installation.routeFile)) writeFileSync(installation.routeFile, "", { flag: "a", mode: 0o600 });
  ensure(tree, entriesOf(tree, installation));
  return findings;
}

export function addModels(tree: Tree, models: readonly string[]): void {
  ensure(tree, models.filter(isModelName).flatMap(modelEntries));
}

function entriesOf(tree: Tree, { program, routeFile, models }: Installation): Entry[] {
  const agents = new Set([...Object.keys(REFERENCE_AGENTS), ...agentNames(tree)]);
  const entries: Entry[] = [
    ...baseEntries(tree, program),
    { kind: "link", path: "model/route", target: routeFile, pinned: true },
    ...models.filter(isModelName).flatMap(modelEntries),
    ...referenceEntries(tree),
    ...[...agents].flatMap((name) => (RETIRED_AGENTS.includes(name) ? [] : agentEntries(tree, name))),
    // Last, so that it marks a bootstrap that got to its end.
    { kind: "record", path: "bin/cortexfs.bootstrap.json", text: `${JSON.stringify(MANIFEST, null, 2)}\n` },
  ];
  return [...new Map(entries.map((entry) => [entry.path, entry])).values()];
}

function referenceEntries(tree: Tree): Entry[] {
  return Object.entries(REFERENCE_AGENTS).flatMap(([name, { perm = 0o700, ...draft }]): Entry[] => [
    ...Object.entries(newControls(tree, name, draft)).map(
      ([file, text]): Entry => ({ kind: "seed", path: `agent/${name}.d/${file}`, text }),
    ),
    { kind: "seed", path: `agent/${name}.d/perm`, text: "", mode: perm },
  ]);
}
