import { expect, test } from "vitest";
import { parseFlags } from "../src/agents/flags.ts";
import { isTestFile } from "../src/auto/changes.ts";
import { findQuote } from "../src/explorer/quotes.ts";

test("a quote is found nearest to its cited line, whatever its whitespace or line numbers", () => {
  const text = "run();\r\n\r\nif (a) {\r\n\trun();\r\n}\r\n\r\nrun();";
  expect([-3, 3, 6, 99].map((line) => findQuote(text, "run();", line)?.from)).toEqual([1, 4, 7, 7]);
  expect(findQuote(text, "3\tif (a) {\n4\t  run();", 1)).toEqual({ from: 3, to: 4, lines: ["if (a) {", "\trun();"] });
  expect(["", " \n", "12:", "if (b)", "RUN()"].map((quote) => findQuote(text, quote, 1))).toEqual(
    Array(5).fill(undefined),
  );
  expect(findQuote(`${"x".repeat(9000)}needle`, "needle", 1)?.lines).toEqual(["… needle …"]);
});

test("flags end where the prose begins", () => {
  const grammar = { switches: ["exec"], valued: ["until"], usage: "" };
  const parsed = (args: string) => {
    const { flags, text } = parseFlags(args, grammar);
    return [Object.fromEntries(flags), text];
  };
  expect(parsed(String.raw`--until="grep \"a b\" f" don't  use --exec here`)).toEqual([
    { until: 'grep "a b" f' },
    "don't  use --exec here",
  ]);
  expect(parsed('fix it --until "npm test"')).toEqual([{ until: "npm test" }, "fix it"]);
  expect(parsed("--exec --until 'a --b' -- document --exec")).toEqual([
    { exec: "", until: "a --b" },
    "document --exec",
  ]);
});

test("switches after the text are refused, however many, and never dropped in silence", () => {
  const grammar = { switches: ["review", "overnight"], valued: [], usage: "" };
  for (const args of ["fix it --review", "fix it --overnight --review"])
    expect(() => parseFlags(args, grammar)).toThrow("Put --review before the text");
});

test("test files are known by the conventions of several languages", () => {
  const tests = "a.test.ts src/a.spec.js a_test.go test_a.py conftest.py tests/data.json ATest.java a_spec.rb test.js";
  expect(tests.split(" ").filter((path) => !isTestFile(path))).toEqual([]);
  expect("latest.js contest/a.js src/testament.py special.ts Protest.java".split(" ").filter(isTestFile)).toEqual([]);
});
