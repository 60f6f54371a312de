import * as fc from "fast-check";
import { expect, test } from "vitest";
import { targetOf } from "../src/definitions.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });

test("a variable is filled in once, so that what its value holds stays text", async () => {
  const variable = (name: string): string => `\${${name}}`;
  await fc.assert(
    fc.property(jumble("a", "$", "$&", variable("B"), "}", " "), jumble("a", "$B", " ", "/"), (value, around) => {
      const args = [`${around}${variable("A")}${around}`, variable("env:A"), variable("C:-other")];
      const target = targetOf({ entry: { command: "x", args }, base: "/p" }, { env: { A: value, B: "never" } });
      expect(target.argv).toEqual(["x", around + value + around, value, "other"]);
    }),
    SEEDED,
  );
});
