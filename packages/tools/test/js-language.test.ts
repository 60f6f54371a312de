import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Bench, createBench } from "./js-fixture.ts";

const FILES = {
  "package.json": '{"type":"module"}',
  "src/shape.ts": "export interface Shape { side: number }\nexport enum Unit { Cm = 'cm' }\nexport const scale = 2;",
  "src/types.ts": "export type Name = string;",
  "src/area.ts": `import { Shape, scale, Unit } from "./shape.js";
import { Name } from "./types";
export const area = (shape: Shape): Name => shape.side * scale + Unit.Cm;`,
  "src/fail.ts": "export function fail(): never {\n  throw new RangeError('too far');\n}",
  "data.json": '{"n": 1}',
  "node_modules/old/package.json": '{"name":"old"}',
  "node_modules/old/index.js": "for (const name of ['made']) exports[name] = () => 'at run time';",
};

describe.each(["worker", "in_process"])("in %s mode", (mode) => {
  let bench: Bench;
  beforeAll(async () => {
    bench = await createBench({ settings: { run_js_mode: mode }, files: FILES });
  });
  afterAll(() => bench[Symbol.asyncDispose]());

  test.each([
    ["1 + 1;", "2"],
    ["'just text'", "just text"],
    ["''", "''"],
    ["", ""],
    ["{ a: 1, b: [2] }", "{ a: 1, b: [ 2 ] }"],
    ["await Promise.resolve(3) // three", "3"],
    ["Promise.resolve(4)", "4"],
    ["if (false) 1; else if (true) await 2\nelse 3", "2"],
    ["try { null.x } catch (error) { error.name }", "TypeError"],
    [
      "for (var i = 0, j; i < 2; i++) if (i) var { length: k } = 'ab'; else var l\nfor (var m of [5]);\n[i, k, m]",
      "[ 2, 2, 5 ]",
    ],
    ["if (true) return 5 as number; 6", "5"],
    [
      "const [p = 1, ...q]: number[] = [, 2], { r: { s } } = { r: { s: await 3 } }\nlet t\n;[p, q, s, t]",
      "[ 1, [ 2 ], 3, undefined ]",
    ],
    ["const u = 1\nconst v = (await 2)\nu + v", "3"],
    ["let w!: number; w", "Defined w. The last expression is undefined."],
    ["[...new Set<string>(['a'])]", "[ 'a' ]"],
    ["interface I { n: number }\ntype T = I\nenum E { A = 2 }\n;({ n: E.A } satisfies T).n", "2"],
    ["class P { private n = 1; get() { return this.n } }\nnew P().get()", "1"],
    ["class Q { constructor(public n: number) {} }\nnew Q(2).n", "2"],
    ["function over(a: string): string\nfunction over(a: unknown) { return a }\nover('o')", "o"],
    ["early(); function early() { return 1 }; early.name", "early"],
    ["export const out = 1; export default { out }; export {}; out", "1"],
    ["let sum = 0; for await (const n of [1, 2]) sum += n\nsum", "3"],
    ["{ using r = { [Symbol.dispose]() { console.log('freed') } }; }", "freed"],
    ["(await (async () => await await 2)()) ** 2", "4"],
    ["\uFEFFconst crlf = 1;\r\ncrlf + 1\r\n", "2"],
    ["console.log('%d items', 2); console.error({ a: 1 }); 'done'", "2 items\n{ a: 1 }\ndone"],
    ["[[] instanceof Array, import.meta.dirname === __dirname]", "[ true, true ]"],
    [
      "import path, { basename as base } from 'node:path'; import * as os from 'os'; [base('a/b'), path.sep, typeof os.EOL]",
      "[ 'b', '/', 'string' ]",
    ],
    ["import type { Shape } from './src/shape'; import { area } from './src/area'; area({ side: 2 } as Shape)", "4cm"],
    ["import data from './data.json'; data.n + require('./data.json').n", "2"],
    ["import { made } from 'old'; made() + require('old').made().length", "at run time11"],
    ["require('./src/area.ts').area({ side: 1 })", "2cm"],
  ])("%j gives %j", async (code, expected) => {
    expect(await bench.js(code)).toBe(expected);
  });

  test("keeps every kind of declaration, and lets each be declared again", async () => {
    expect(
      await bench.js(
        "const a = 1; let b = 2; { var c = 3 } function f() { return g() } function g() { return a } class K {}",
      ),
    ).toBe("Defined a, b, f, g, K, c.");
    await bench.js("const a = a + 9; class K { static n = 1 } loose = 5");
    expect(await bench.js("function g() { return a + b + c + K.n + loose }\nf()")).toBe("21");
    expect(globalThis).not.toHaveProperty("loose");
  });

  test("a variable named like a global hides it from later code but not from modules", async () => {
    bench.write("host.js", "export const host = new URL('http://a.test').host;");
    await bench.js("const URL = 'mine'");
    expect(await bench.js("[URL, (await import('./host.js')).host]")).toBe("[ 'mine', 'a.test' ]");
  });

  test.each([
    [
      "esm.js",
      "dep.ts",
      (n: number) => `export const n = ${n};`,
      "export { n } from './dep.ts';",
      "(await import('./esm.js')).n",
    ],
    [
      "common.cjs",
      "dep.cjs",
      (n: number) => `exports.n = ${n};`,
      "exports.n = require('./dep.cjs').n;",
      "require('./common.cjs').n",
    ],
    [
      "mixed.cjs",
      "dep2.cjs",
      (n: number) => `exports.n = ${n};`,
      "exports.n = require('./dep2.cjs').n;",
      "(await import('./mixed.cjs')).n",
    ],
    [
      "required.js",
      "dep3.js",
      (n: number) => `export const n = ${n};`,
      "export { n } from './dep3.js';",
      "require('./required.js').n",
    ],
  ])("loads %s anew after it or %s was edited", async (entry, dependency, version, source, code) => {
    bench.write(entry, source);
    bench.write(dependency, version(1));
    expect(await bench.js(code)).toBe("1");
    bench.write(dependency, version(22));
    expect(await bench.js(code)).toBe("22");
    bench.write(entry, version(333));
    expect(await bench.js(code)).toBe("333");
  });

  test("a module keeps its state while nothing is edited, and a broken one can be repaired", async () => {
    bench.write("count.js", "export let n = ;");
    expect(await bench.js("import('./count.js')")).toContain("SyntaxError");
    bench.write("count.js", "let n = 0; export const next = () => ++n;");
    await bench.js("import { next } from './count.js'; next()");
    expect(await bench.js("(await import('./count.js')).next()")).toBe("2");
  });

  test("an error names each line of its own code and of the project's, and earlier assignments stay", async () => {
    const { ok, text } = await bench.call("run_js", {
      code: "import {\n  fail,\n} from './src/fail.ts';\nconst kept: number = 1;\nfunction go() { fail() }\ngo();\nconst never = 2;",
    });
    expect(ok).toBe(false);
    expect(text.replace(/r\d+/g, "rN").replace("Object.", "")).toBe(
      "RangeError: too far\n    at fail (src/fail.ts:2:9)\n    at rN line 5, in go: function go() { fail() }\n    at rN line 6: go();",
    );
    expect(await bench.js("kept")).toBe("1");
    expect(await bench.js("never")).toContain("never is not defined");
  });

  test.each([
    ["enum Z { A, B }\n\n\nnull.x", /TypeError.*\n {4}at r\d+ line 4: null.x$/],
    ["const ok = 1;\nconst x = ;", /^SyntaxError: Unexpected token, at line 2. Nothing ran.\nconst x = ;\n {10}\^$/],
    ["throw { code: 7 }", /^Thrown: { code: 7 }$/],
    ["throw new Error('outer', { cause: new Error('inner') })", /outer.*cause.*inner/s],
    ["import { nope } from './src/shape.ts'", /has no export "nope".*It exports Unit, scale\./],
    ["import x from 'absent'", /Cannot find package 'absent'/],
  ])("explains the failure of %j", async (code, expected) => {
    expect(await bench.js(code)).toMatch(expected);
  });

  test("a large value becomes a handle that later code can use", async () => {
    const text = await bench.js("Array.from({ length: 100000 }, (_, id) => ({ id }))");
    const [, handle] = /^Large value, kept as (\$r\d+): Array\(100000\) \[ { id: 0 }, /.exec(text) ?? [];
    expect(text.length).toBeLessThan(200);
    expect(await bench.js(`${handle}.at(-1).id`)).toBe("99999");
  });
});
