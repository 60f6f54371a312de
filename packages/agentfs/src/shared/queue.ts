import * as fs from "node:fs";
import { join } from "node:path";
import { CambiumError, errnoOf } from "@cambium/protocol";
import { linesOf } from "../tree/files.ts";
import { type GuardedFolder, guarded } from "../tree/guarded.ts";
import type { Tree } from "../tree/layout.ts";
import { checkName } from "../tree/names.ts";
import { openSpace } from "./space.ts";

const STATES = ["pending", "claimed", "done", "failed"] as const;
const RESULT = ".result";

export type ItemState = (typeof STATES)[number];

/** A space's queue. An item is one file, its folder is its state, and every change of state is one rename. */
export interface Queue {
  /** Returns the item's name. One that is made up sorts by time, which makes the queue first in, first out. */
  put(content: string | Uint8Array, name?: string): string;
  /** Takes the first pending item and returns its path, or `undefined` when there is none. */
  claim(leaseSeconds: number): string | undefined;
  finish(name: string, state: "done" | "failed", result?: string): void;
  /** Makes the items whose lease has run out pending again, and names them. Nothing does this unasked. */
  recover(): string[];
  list(): { name: string; state: ItemState }[];
}

export function openQueue(tree: Tree, space: string): Queue {
  const root = openSpace(tree, space);
  const folderOf = (name: string): GuardedFolder => guarded(root, "queue", name);
  const at = (folder: string, name: string): string => join(folderOf(folder).path, name);
  const stateOf = (name: string): ItemState | undefined => STATES.find((state) => fs.existsSync(at(state, name)));
  const remove = (folder: string, name: string): void =>
    folderOf(folder).hold((held) => fs.rmSync(join(held, name), { force: true }));

  /** A link is no item: whoever claimed it would read a file of the host's for the agent that put it there. */
  function itemsIn(state: ItemState): string[] {
    const entries = folderOf(state).hold((held) => fs.readdirSync(held, { withFileTypes: true }));
    const names = entries.flatMap((entry) => (entry.isSymbolicLink() ? [] : entry.name));
    return names.filter((name) => !name.startsWith(".") && !name.endsWith(RESULT)).sort();
  }

  /** Of several that try the same move, one succeeds. */
  function move(name: string, from: string, to: ItemState): boolean {
    try {
      folderOf(from).hold((here) => folderOf(to).hold((there) => fs.renameSync(join(here, name), join(there, name))));
      return true;
    } catch (error) {
      if (errnoOf(error) === "ENOENT" && !fs.existsSync(at(from, name))) return false;
      throw error;
    }
  }

  return {
    put(content, name = `${Date.now()}-${crypto.randomUUID().slice(0, 8)}`) {
      if (checkName("queue item", name).endsWith(RESULT))
        throw new CambiumError("config", `An item's name cannot end in ${RESULT}. Choose another.`);
      const taken = new CambiumError("failed", `The queue of ${space} has an item "${name}". Choose another name.`);
      try {
        folderOf("inbox").hold((held) => fs.writeFileSync(join(held, name), content, { flag: "wx", mode: 0o600 }));
      } catch (error) {
        throw errnoOf(error) === "EEXIST" ? taken : error;
      }
      // Asked while the file in inbox/ keeps others from using the name.
      if (stateOf(name)) {
        remove("inbox", name);
        throw taken;
      }
      move(name, "inbox", "pending");
      return name;
    },
    claim(leaseSeconds) {
      const name = itemsIn("pending").find((each) => move(each, "pending", "claimed"));
      if (name === undefined) return undefined;
      folderOf("lease").write(name, `${Math.ceil(Date.now() / 1000) + leaseSeconds}\n`);
      return at("claimed", name);
    },
    finish(name, state, result) {
      if (!itemsIn("claimed").includes(name) || !move(name, "claimed", state)) {
        const now = stateOf(name) ?? "not in the queue";
        throw new CambiumError("failed", `"${name}" is ${now}. Only a claimed item can be ${state}.`);
      }
      if (result !== undefined) folderOf(state).write(name + RESULT, `${result.trimEnd()}\n`);
      remove("lease", name);
    },
    recover: () =>
      itemsIn("claimed").filter((name) => {
        // An item without a lease never runs out: it was claimed with a bare `mv`, or a moment ago.
        if (!(Number(linesOf(folderOf("lease").read(name))[0]?.text) <= Date.now() / 1000)) return false;
        remove("lease", name);
        return move(name, "claimed", "pending");
      }),
    list: () => STATES.flatMap((state) => itemsIn(state).map((name) => ({ name, state }))),
  };
}
