import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pathPattern } from "../src/paths.ts";
import { escapeWildcards, isRule, matchesCommand, matchesWildcard, mayMatchCommand, parseRule } from "../src/rules.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });
const short = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 7 });

test("a wildcard matches what the same regular expression does", async () => {
  await fc.assert(
    fc.property(short("a", "b", "*"), short("a", "b"), (pattern, text) => {
      return matchesWildcard(pattern, text) === new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text);
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

test("a rule saved for an exact command reads back, and matches that command and no longer one", async () => {
  const command = jumble("a", " ", "*", "(", ")", ":", "\n", "'", "\\").map((text) => `x${text}`.trim());
  await fc.assert(
    fc.property(command, (text) => {
      const written = `Bash(${escapeWildcards(text)})`;
      const { tool, pattern = "" } = parseRule(written, "allow", "saved");
      expect([isRule(written), tool]).toEqual([true, "bash"]);
      expect([text, `${text}a`, `${text} a`].map((each) => matchesCommand(pattern, each))).toEqual([
        true,
        false,
        false,
      ]);
    }),
    SEEDED,
  );
});

test("no start of a command that a pattern matches is taken to be unable to match it", async () => {
  await fc.assert(
    fc.property(short("a", " ", "*"), short("a", " "), fc.nat(7), (pattern, command, cut) => {
      return !matchesCommand(pattern, command) || mayMatchCommand(pattern, command.slice(0, cut));
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

test("a path pattern that covers a folder covers all below it, and nothing outside the project", async () => {
  const path = (...names: string[]) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((all) => all.join("/"));
  await fc.assert(
    fc.property(path("a", ".b", "*", "**", "{a,c}", "?"), path("a", ".b", "c"), (text, name) => {
      const { covers } = pathPattern(text, "/no/project", "/no/home");
      if (covers(`/no/project/${name}`)) expect(covers(`/no/project/${name}/.x/y`)).toBe(true);
      expect(covers(`/no/project-two/${name}`)).toBe(false);
    }),
    SEEDED,
  );
});
