import * as fc from "fast-check";
import { expect, test } from "vitest";
import { globMatcher } from "../src/files/glob.ts";

const SEEDED = { seed: 15, numRuns: 200 };

test("a list of globs fits what any of them fits, and a leading ! turns that round", async () => {
  const glob = fc.constantFrom("*.ts", "*.{js,md}", "src/**", "a?.*", "test/", "/b.md", "**/a*");
  const file = fc.tuple(fc.constantFrom("", "src/", "test/src/"), fc.constantFrom("a1.ts", "b.md", ".c.js", "d"));
  await fc.assert(
    fc.asyncProperty(fc.array(glob, { minLength: 1, maxLength: 7 }), file, async (globs, [folder, name]) => {
      const fits = async (text: string) => (await globMatcher(text, ["/p"]))(`/p/${folder}${name}`);
      const any = (await Promise.all(globs.map(fits))).includes(true);
      expect([await fits(globs.join(", ")), await fits(`!${globs}`)]).toEqual([any, !any]);
    }),
    SEEDED,
  );
});
