import * as fc from "fast-check";
import { expect, test } from "vitest";
import { loadProfile } from "../src/authoring/profile.ts";
import { loadPlan } from "../src/plans/index.ts";
import { searchPath } from "../src/shell/search-path.ts";
import { treeRig } from "./tree-rig.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const parse = async (_file: string, text: string) => JSON.parse(text);
/** Mostly a value that fits, so that the checks behind the first are reached too. */
const mostly = (...fitting: unknown[]) =>
  fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(...fitting) },
    { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 1 }) },
  );

test("a .tshrc gives its last CTX_PATH's absolute folders unexpanded, and a warning for each other line", async () => {
  const { tree, write } = treeRig();
  const folders = fc.array(fc.stringMatching(/^\/[a-z$`~(][a-z$` ;)]{0,6}z$/), { minLength: 1, maxLength: 4 });
  const noise = fc.array(fc.constantFrom("# note", "", "export A=1", "CTX_PATH=/earlier", "rm -r x"));
  await fc.assert(
    fc.property(noise, folders, fc.constantFrom("", '"', "'"), (lines, wanted, quote) => {
      write("home/1000/.tshrc", [...lines, `CTX_PATH = ${quote}${wanted.join(":")}${quote}`].join("\r\n"));
      const warnings: string[] = [];
      expect(searchPath(tree, { CTX_PATH: "/unused" }, (text) => warnings.push(text))).toEqual(wanted);
      expect(warnings).toHaveLength(lines.filter((line) => /^(export|rm)/.test(line)).length);
    }),
    SEEDED,
  );
});

test("a profile gives exactly its tools and only absolute mounts, or is refused as bad configuration", async () => {
  const { tree, write, at } = treeRig({ bootstrapped: false });
  const mount = (source: string, target: string) => [{ source, target, mode: "ro" }];
  const profile = fc.record(
    {
      name: mostly("a"),
      tools: mostly([], ["fs.read"], null),
      shared: mostly(["s:read"], ["s:write"], ["s"]),
      mounts: mostly(mount("../docs", "/docs/"), mount("/a", "b"), mount("/a", "/b/..")),
    },
    { requiredKeys: ["tools"] },
  );
  await fc.assert(
    fc.asyncProperty(profile, async (given) => {
      write("p.json", JSON.stringify(given));
      await loadProfile(at("p.json"), { cwd: tree.root, folders: [], parse }).then(
        ({ draft }) => {
          expect(draft.tools).toEqual(given.tools ?? []);
          for (const { source, target } of draft.mounts ?? []) expect(`${source} ${target}`).toMatch(/^\/\S+ \/docs$/);
        },
        (error) => expect(error.code).toBe("config"),
      );
    }),
    SEEDED,
  );
});

test("a plan names no child or session that could leave its folder, or is refused with its file's name", async () => {
  const { tree, base, write } = treeRig();
  const file = "home/1000/agent/coder/session/default/context/plan.json";
  const name = mostly("a", "b", "c", "d", "e", "..", "a/b");
  const node = fc.record(
    {
      id: name,
      kind: mostly("dag", "react"),
      handoff: mostly("Do it."),
      deps: mostly([], ["a"]),
      child: name,
      session: name,
    },
    { requiredKeys: ["id", "kind", "handoff"] },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(node, { maxLength: 2 }), async (nodes) => {
      write(file, JSON.stringify({ version: 1, mode: "dag-react", nodes }));
      await loadPlan(tree, file, { cwd: base, parse }).then(
        (plan) => {
          const names = plan.nodes.flatMap(({ id, delegation }) => [id, delegation?.child, delegation?.session]);
          expect(names.filter((each) => !/^(?!\.+$)[\w.+-]+$/.test(each ?? ""))).toEqual([]);
        },
        (error) => expect(error.message).toContain(`${file}: `),
      );
    }),
    SEEDED,
  );
});
