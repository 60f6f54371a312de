import { execFileSync } from "node:child_process";
import { CambiumError } from "@cambium/protocol";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { parseCommandLine } from "../src/isolation/command-line.ts";
import { createPool, WorkerFailure } from "../src/isolation/pool.ts";
import { isolationSettings } from "../src/isolation/settings.ts";

describe("a command line", () => {
  test.each([
    ["ls  -l\t a", ["ls", "-l", "a"]],
    [`git commit -m "a \\"b\\" c" 'd; e'`, ["git", "commit", "-m", 'a "b" c', "d; e"]],
    ["echo $HOME * ~ a\\ b '' a'b'\"c\"", ["echo", "$HOME", "*", "~", "a b", "", "abc"]],
    ['echo "$(id)" "a\\nb"', ["echo", "$(id)", "a\\nb"]],
    ["\nls \\\n -l\r\n\n", ["ls", "-l"]],
  ])("%j is split without any expansion", (line, argv) => {
    expect(parseCommandLine(line).argv).toEqual(argv);
  });

  test("may begin by naming its directory", () => {
    expect(parseCommandLine("cd 'a b'&& ls")).toEqual({ argv: ["ls"], directory: "a b", quoted: "ls" });
  });

  test.each(["a | b", "a; b", "a && b", "cd x && a && b", "a &", "a > b", "a $(b)", "a `b`", "a\nb", "A=1 b"])(
    "%j is refused, since it needs a shell",
    (line) => expect(() => parseCommandLine(line)).toThrow(/needs a shell/),
  );

  test.each([
    ["echo 'a", /never closed/],
    ['echo "a', /never closed/],
    [" ", /empty/],
    ["a\0", /NUL/],
    ["a".repeat(20_001), /20000 characters/],
  ])("that is malformed gets an error that says how (%#)", (line, why) => {
    expect(() => parseCommandLine(line)).toThrow(why);
  });

  const text = fc.string({ unit: fc.constantFrom(..."ab =$*~#'\"\\;&|`()\n\té") });

  test("is either refused or reads the same once quoted", async () => {
    const property = fc.property(text, (line) => {
      let parsed: ReturnType<typeof parseCommandLine>;
      try {
        parsed = parseCommandLine(`x ${line}`);
      } catch (error) {
        return void expect(error).toBeInstanceOf(CambiumError);
      }
      expect(parseCommandLine(parsed.quoted).argv).toEqual(parsed.argv);
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test("is shown to the rules in a form that a shell reads as the same words", async () => {
    const words = await fc.sample(text, { seed: 2, numRuns: 200 });
    const line = ["printf", "%s\\0", ...words].map((word) => `"${word.replace(/["\\]/g, "\\$&")}"`).join(" ");
    const printed = execFileSync("sh", ["-c", parseCommandLine(line).quoted], { encoding: "utf8" });
    expect(printed.split("\0").slice(0, -1)).toEqual(words);
  });
});

describe("the pool of workers", () => {
  const limits = (given: object) => z.object(isolationSettings).parse({ isolation: given }).isolation;
  const { signal } = new AbortController();
  const crash = () => Promise.reject(new WorkerFailure("crashed"));

  test("runs no more than its cap, serves the rest in order and forgets one that gave up", async () => {
    const pool = createPool(limits({ max_concurrent_workers: 2 }));
    const gate = Promise.withResolvers<void>();
    const started: number[] = [];
    const quitter = new AbortController();
    const runs = [0, 1, 2, 3, 4].map((n) =>
      pool.run("bash", n === 3 ? quitter.signal : signal, () => {
        started.push(n);
        return gate.promise;
      }),
    );
    quitter.abort(new Error("gave up"));
    await expect(runs[3]).rejects.toThrow("gave up");
    expect(pool.status()).toMatchObject({ running: 2, waiting: 2 });
    gate.resolve();
    await Promise.allSettled(runs);
    expect(started).toEqual([0, 1, 2, 4]);
    expect(pool.status()).toMatchObject({ running: 0, waiting: 0 });
  });

  test("opens one tool's circuit after failures in a row, and tries it again after the pause", async () => {
    let now = 0;
    const pool = createPool(limits({ open_circuit_after_failures: 2, circuit_reset_ms: 5000 }), () => now);
    const fine = (tool = "bash") => pool.run(tool, signal, async () => "ran");
    const fail = () => expect(pool.run("bash", signal, crash)).rejects.toThrow("crashed");
    await fail();
    await fine();
    await fail();
    expect(pool.status().openCircuits).toEqual([]);
    await fail();
    await expect(fine()).rejects.toThrow("its circuit is open. Try again in 5 s.");
    expect(await fine("fetch_url")).toBe("ran");
    now = 5000;
    await fail();
    expect(pool.status()).toMatchObject({ openCircuits: ["bash"], failures: 4 });
    now = 10_000;
    expect(await fine()).toBe("ran");
  });

  test("does not hold a tool's own error against its worker", async () => {
    const pool = createPool(limits({ open_circuit_after_failures: 1 }));
    await expect(pool.run("bash", signal, () => Promise.reject(new Error("no such program")))).rejects.toThrow();
    expect(pool.status()).toMatchObject({ openCircuits: [], failures: 0 });
  });
});
