import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { bootstrap } from "../src/authoring/index.ts";

/** A bootstrapped tree in a folder of its own. Paths are relative to the tree. */
export function treeRig({ bootstrapped = true } = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "cambium-tree-")));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const tree = { root: join(base, "ctx"), uid: 1000 };
  const installation = { program: ["/bin/echo"], routeFile: join(base, "config/route"), models: [] };
  if (bootstrapped) bootstrap(tree, installation);
  const at = (path) => join(tree.root, path);
  return {
    base,
    tree,
    installation,
    at,
    read: (path) => readFileSync(at(path), "utf8"),
    write(path, content, mode = 0o600) {
      mkdirSync(dirname(at(path)), { recursive: true });
      writeFileSync(at(path), content, { mode });
    },
    /** Differs after anything has been written. */
    snapshot: () =>
      readdirSync(base, { recursive: true }).map((path) => {
        const { ino, mode, mtimeMs } = lstatSync(join(base, path));
        return [path, ino, mode, mtimeMs].join(" ");
      }),
  };
}

/** A seeded source of whole numbers below a bound. */
export function seeded(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % below;
  };
}

export const textOf = (random, pieces, most) =>
  Array.from({ length: random(most + 1) }, () => pieces[random(pieces.length)]).join("");
