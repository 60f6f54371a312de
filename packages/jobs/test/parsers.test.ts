import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseFlags } from "../src/agents/flags.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });
const GRAMMAR = { switches: ["exec"], valued: ["loops", "until"], quoted: ["until"], usage: "/auto GOAL" };

test("any quoted value and any text after -- come back as they were typed", async () => {
  const text = jumble("a", " ", '"', "'", "\\", "--exec", "--loops 3", "=", "\n").filter((each) => each.trim() !== "");
  await fc.assert(
    fc.property(text, text, fc.constantFrom(" ", "="), (value, prose, joint) => {
      const line = `--until${joint}"${value.replace(/["\\]/g, "\\$&")}" -- ${prose}`;
      expect(parseFlags(line, GRAMMAR)).toEqual({ flags: new Map([["until", value]]), text: prose.trim() });
    }),
    SEEDED,
  );
});

test("no switch is taken from behind the first word of the text, and a refusal gives the usage", async () => {
  await fc.assert(
    fc.property(jumble(" --exec", " --loops", " --until", " 3", " a", '"', "'", "=", " --"), (rest) => {
      let parsed: ReturnType<typeof parseFlags>;
      try {
        parsed = parseFlags(`fix ${rest}`, GRAMMAR);
      } catch (error) {
        return String(error).endsWith("Usage: /auto GOAL");
      }
      return !parsed.flags.has("exec") && `fix ${rest}`.startsWith(parsed.text);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});
