import { join } from "node:path";
import { specOf } from "@cambium/protocol";
import { describe, expect, test } from "vitest";
import { createBench } from "./js-fixture.ts";

const FILES = {
  "node_modules/@geo/kit/package.json": JSON.stringify({
    version: "1.2.3",
    description: "Shapes",
    type: "module",
    exports: { ".": { types: "./types/index.d.ts", import: "./index.js" }, "./extra/*": "./extra/*.js" },
  }),
  "node_modules/@geo/kit/README.md":
    "# Kit\n[![ci](a.svg)](b)\nMeasures shapes.\n## area(box)\nIn square units.\n## Licence\nMIT",
  "node_modules/@geo/kit/index.js": `globalThis.kitLoaded = true;
export const area = (box, unit = "m") => box.width * (box.height ?? 1) + unit;
export const total = (...numbers) => numbers.reduce((a, b) => a + b, 0);`,
  "node_modules/@geo/kit/types/index.d.ts": `export * from "./area.js";
export { sum as total } from "./sum";
export declare function each(visit: (n: number) => void): void;`,
  "node_modules/@geo/kit/types/area.d.ts": `import type { Box } from "./box.js";
/**
 * The area of a box.
 *
 * Never negative.
 * @param unit - What to measure in.
 */
export declare function area(box: Box, unit?: "m" | "ft", done?: () => void): string;`,
  "node_modules/@geo/kit/types/box.d.ts":
    "interface Wide { /** Across. */ width: number }\nexport interface Box extends Wide { height?: number }",
  "node_modules/@geo/kit/types/sum.d.ts": "export declare const sum: (...numbers: number[]) => number;",
  "node_modules/@geo/kit/extra/round.js": "export function round(n, digits = 0) { return secretBody }",
  "node_modules/pad/package.json": '{"main":"lib.js"}',
  "node_modules/pad/lib.js": "module.exports = (text, width) => text.padStart(width)",
  "node_modules/@types/pad/package.json": "{}",
  "node_modules/@types/pad/index.d.ts": "declare function pad(text: string, width: number): string;\nexport = pad;",
  "node_modules/parts/package.json": "{}",
  "node_modules/parts/index.js": "module.exports = require('./all')",
  "node_modules/parts/all.js":
    "const one = require('./one'), { two } = require('./two')\nmodule.exports = { one, two, again: require('./one') }",
  "node_modules/parts/one.js": "module.exports = function one(a) {}",
  "node_modules/parts/two.js": "exports.two = function two(b) {}",
  "tools/text.cjs": `/**
 * Repeats a word.
 * @param {string} word The word.
 * @param {number} [times]
 */
function repeat(word, times) { globalThis.repeats = (globalThis.repeats ?? 0) + 1; return word.repeat(times ?? 2) }
module.exports = { repeat, shout(text, loud = true) { return loud ? text.toUpperCase() : text }, size: 3 };`,
};

describe("js_help", () => {
  const help = async (input: object, files: Record<string, string | Uint8Array> = FILES) => {
    await using bench = await createBench({ files });
    return (await bench.call("js_help", input)).text;
  };

  test("shows signatures and the README without running the package", async () => {
    const text = await help({ package: "@geo/kit" });
    expect(text).toMatch(/^@geo\/kit 1.2.3: Shapes\n\n## Exports\n/);
    expect(text).toContain(
      '// The area of a box.\nfunction area(box: Box, unit?: "m" | "ft", done?: () => void): string;',
    );
    expect(text).toContain("total: const sum: (...numbers: number[]) => number");
    expect(text).toContain("## README\n# Kit\nMeasures shapes.");
    expect(globalThis).not.toHaveProperty("kitLoaded");
  });

  test("shows one export with its whole comment and its part of the README", async () => {
    const text = await help({ package: "@geo/kit", name: "area" });
    expect(text).toMatch(/Never negative.*function area.*In square units\.$/s);
  });

  test.each([
    ["pad", "default: function pad(text: string, width: number): string;"],
    ["parts", "function one(a)\nfunction two(b)\nagain: function one(a)"],
    ["@geo/kit/extra/round", "## Exports\nfunction round(n, digits = 0)\n\n"],
    ["./tools/text.cjs", "// Repeats a word.\nfunction repeat(word, times)\nshout(text, loud = true)\nsize: 3"],
  ])("finds the signatures of %s", async (name, expected) => {
    expect(await help({ package: name })).toContain(expected);
  });

  test("reads files saved as UTF-16 with CRLF", async () => {
    const saved = Object.entries(FILES).map(([path, text]) => [
      path,
      Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le"),
    ]);
    expect(await help({ package: "@geo/kit" }, Object.fromEntries(saved))).toBe(await help({ package: "@geo/kit" }));
  });

  test("finds a package that is installed only beside one member of a monorepo, as run_js does", async () => {
    await using bench = await createBench({
      files: {
        "packages/app/node_modules/esm/package.json": '{"type":"module","exports":{"import":"./index.js"}}',
        "packages/app/node_modules/esm/index.js": "export const one = 1;",
        "web/node_modules/cjs/package.json": "{}",
        "web/node_modules/cjs/index.js": "exports.two = 2;",
        "stranger.mjs": "import 'esm';",
      },
    });
    expect((await bench.call("js_help", { package: "esm" })).text).toContain("one");
    expect(await bench.js("import { one } from 'esm'; one + require('cjs').two")).toBe("3");
    expect(await bench.js("import './stranger.mjs'")).toContain("Cannot find package 'esm'");
  });

  test.each([
    [{ package: "absent" }, '"absent" is not installed'],
    [{ package: "./absent" }, "There is no module at"],
    [{ package: "node:fs" }, "@types/node, which is not installed"],
    [{ package: "@geo/kit", name: "tot" }, "It has: total"],
  ])("explains why %j has no answer", async (input, expected) => {
    await expect(help(input)).rejects.toThrow(expected);
  });

  test("declares the folders that it reads", async () => {
    await using bench = await createBench({ files: FILES });
    expect(bench.tool("js_help").effects?.({ package: "pad" }, bench.session)).toEqual(
      ["pad", "@types/pad"].map((name) => ({ kind: "read", path: join(bench.cwd, "node_modules", name) })),
    );
  });
});

describe("skill_packages", () => {
  const skill_packages = [
    "@geo/kit",
    "pad",
    { package: "./tools/text.cjs" },
    { package: "node:path", functions: ["join"] },
  ];

  test("makes a tool of each function that JSON can call, described by its types or its JSDoc", async () => {
    await using bench = await createBench({ files: FILES, settings: { skill_packages } });
    const made = bench.feature.tools?.filter(({ groups }) => groups?.includes("data")).map(({ name }) => name);
    expect(made).toEqual([
      "geo_kit__area",
      "geo_kit__total",
      "pad__default",
      "text__repeat",
      "text__shout",
      "path__join",
    ]);
    expect(specOf(bench.tool("geo_kit__area"))).toEqual({
      name: "geo_kit__area",
      description: "The area of a box.",
      parameters: {
        type: "object",
        properties: {
          box: {
            type: "object",
            properties: { width: { type: "number", description: "Across." }, height: { type: "number" } },
            required: ["width"],
          },
          unit: { type: "string", enum: ["m", "ft"], description: "What to measure in." },
        },
        required: ["box"],
        additionalProperties: false,
      },
    });
    expect(bench.tool("text__repeat").parameters).toMatchObject({
      properties: { word: { type: "string", description: "The word." }, times: { type: "number" } },
      required: ["word"],
    });
    expect(globalThis).not.toHaveProperty("kitLoaded");
  });

  test("its tools check their input, declare code, and run in the workspace", async () => {
    await using bench = await createBench({ files: FILES, settings: { skill_packages } });
    const text = async (name: string, input: object) => (await bench.call(name, input)).text;
    const tricky = '"); process.exit(1); ("\n`$' + "{1}`";
    expect(await text("geo_kit__area", { box: { width: 2, height: 3 }, unit: "ft" })).toBe("6ft");
    expect(await text("geo_kit__total", { numbers: [1, 2] })).toBe("3");
    expect(await text("pad__default", { text: "a", width: 3 })).toBe("  a");
    expect(await text("path__join", { args: ["a", "b"] })).toBe("a/b");
    expect(await text("text__repeat", { word: tricky, times: 1 })).toBe(tricky);
    expect(await bench.js("repeats")).toBe("1");
    await expect(text("geo_kit__area", { box: { width: "2" } })).rejects.toThrow("expected number");
    await expect(text("text__repeat", {})).rejects.toThrow("word");
    expect(bench.tool("text__shout").effects?.({ text: "a" }, bench.session)).toMatchObject([
      { kind: "code", source: expect.stringContaining('["shout"]("a")') },
    ]);
  });

  test("a package that gives no tools is a warning that says what to do", async () => {
    const files = { ...FILES, "empty.js": "export const n = 1;" };
    await using bench = await createBench({
      files,
      settings: { skill_packages: ["absent", "./empty.js", { package: "@geo/kit", functions: ["each"] }] },
    });
    await bench.feature.beforeRequest?.({ session: bench.session, signal: new AbortController().signal });
    expect(bench.told).toEqual(
      ["is not installed", '"functions": [...]', "needs a callback"].map((part) => expect.stringContaining(part)),
    );
  });
});
