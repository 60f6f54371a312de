import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { fenced, oneLine, printable, shellWord, table } from "../src/index.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40 });

test("a line is whole if it fits, and otherwise ends in an ellipsis after whole characters", async () => {
  await fc.assert(
    fc.property(textOf("a", "😀", " ", "\n", " ".repeat(100)), fc.integer({ min: 1, max: 20 }), (text, length) => {
      const whole = text.replace(/\s+/g, " ").trim();
      const line = oneLine(text, length);
      expect(line.isWellFormed()).toBe(true);
      expect(line.length).toBeLessThanOrEqual(length);
      if (whole.length <= length) expect(line).toBe(whole);
      else expect(line).toBe(`${whole.slice(0, line.length - 1)}…`);
    }),
    SEEDED,
  );
});

test("a code block's fence is nowhere in its text", async () => {
  await fc.assert(
    fc.property(textOf("`", "```", "a", "\n"), (text) => {
      const [fence] = fenced(text).split("\n");
      expect(fenced(text)).toBe(`${fence}\n${text}\n${fence}`);
      expect(text).not.toContain(fence);
    }),
    SEEDED,
  );
});

test.skipIf(process.platform === "win32")("a shell reads each quoted word back as it was", async () => {
  const words = await fc.sample(textOf("a", "'", '"', " ", "$", "\\", "*", "~", "\n", "=", "#"), SEEDED);
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${words.map(shellWord).join(" ")}`], { encoding: "utf8" });
  expect(printed.split("\0")).toEqual([...words, ""]);
});

test("printable text keeps lines and tabs, and loses colours and controls", () => {
  expect(printable("\x1b[31ma\x1b[0m\r\n\tb\x07\x9b")).toBe("a\n\tb");
});

test("a table aligns rows of any length, and figures on their right", () => {
  expect(table([["name", "n", "note"], ["a", "100"], ["b"]], [1])).toBe("name    n  note\na     100\nb");
});
