import * as fc from "fast-check";
import { expect, test } from "vitest";
import { capText } from "../src/output-cap.ts";

test("text exactly at the cap is left alone", () => {
  expect(capText("a\n".repeat(50), { max_lines: 50, max_chars: 5000 }, "r1")).toBeUndefined();
  expect(capText("a".repeat(5000), { max_lines: 50, max_chars: 5000 }, "r1")).toBeUndefined();
});

test("capped text is a head and a tail of the original, within the cap, with no broken character", async () => {
  const piece = fc.constantFrom("a", "word ", "\n", "\n\n", "😀", "x".repeat(90));
  const cap = fc.record({ max_lines: fc.integer({ min: 1, max: 20 }), max_chars: fc.integer({ min: 1, max: 300 }) });
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 120, size: "max" }), cap, (pieces, cap) => {
      const body = `${pieces.join("")}.`;
      const capped = capText(body, cap, "r1");
      fc.pre(capped !== undefined);
      const [, head, missing, tail] = /^(.*?)\[(\d+) characters [^\n]*\]\n(.*)$/s.exec(capped);
      const kept = body.length - Number(missing);
      expect(capped.isWellFormed()).toBe(true);
      expect(body.startsWith(head.slice(0, kept - tail.length)) && body.endsWith(tail)).toBe(true);
      expect(Number(missing)).toBeGreaterThan(0);
      expect(kept).toBeLessThanOrEqual(cap.max_chars);
      expect(capped.split("\n").length).toBeLessThanOrEqual(cap.max_lines + 1);
    }),
    { seed: 7, numRuns: 500 },
  );
});
