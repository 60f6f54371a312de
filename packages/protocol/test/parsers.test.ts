import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeTextFile, globFault, isShallow } from "../src/index.ts";

const SEEDED = { seed: 15, numRuns: 200 };

test("a text reads the same in every encoding, with any mark and any line ends", async () => {
  const line = fc.string({ unit: "grapheme" }).filter((text) => !/[\r\n\0]/.test(text));
  await fc.assert(
    fc.property(
      fc.array(line),
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", "\uFEFF"),
      (rest, eol, mark) => {
        const lines = ["#", ...rest];
        const text = mark + lines.join(eol);
        for (const bytes of [Buffer.from(text), Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()])
          expect(decodeTextFile(bytes)).toBe(lines.join("\n"));
      },
    ),
    SEEDED,
  );
});

test("a value is shallow exactly up to its depth", async () => {
  await fc.assert(
    fc.property(fc.array(fc.boolean(), { maxLength: 80, size: "max" }), (levels) => {
      const value = levels.reduce<unknown>((inner, list) => (list ? [0, inner] : { a: 0, inner }), null);
      return isShallow(value) === levels.length <= 64;
    }),
    SEEDED,
  );
});

test("a glob is refused exactly when some choice of its groups has over three wildcards in a name", async () => {
  const stars = fc.nat(3);
  await fc.assert(
    fc.property(fc.array(fc.tuple(stars, stars), { maxLength: 4 }), (groups) => {
      const glob = `**/${groups.map((choices) => `{${choices.map((count) => "*a".repeat(count))}}`).join("")}`;
      const worst = groups.reduce((sum, choices) => sum + Math.max(...choices), 0);
      return (globFault(glob) !== undefined) === worst > 3;
    }),
    SEEDED,
  );
});

test("usual globs are taken, and those whose wildcards multiply across names or in a group are not", () => {
  const usual = ["**/*test*/**/*.spec.*", "{*.a,*.b,*.c,*.d,*.e}", "*/*/*/*/*/*.ts", "*a*b*", "*.+(js|ts)"];
  expect(usual.filter(globFault)).toEqual([]);
  const costly = ["*a*/*a*/*a*/b", "*(*a)b", "**/a/**/a/**/a/**/a/**/b", "{a,a}".repeat(9)];
  expect(costly.filter(globFault)).toEqual(costly);
});
