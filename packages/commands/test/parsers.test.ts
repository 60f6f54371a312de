import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isCommandLine, isCommandName, parseCommandLine } from "../src/line.ts";
import { fillTemplate, parseTemplate } from "../src/markdown/template.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });
const word = fc.stringMatching(/^[a-z$][a-z1-9$]{0,6}$/);

test("a command's name and arguments come back from its line, however it is spaced", async () => {
  const name = fc.stringMatching(/^[a-zA-Z0-9][\w:-]{0,12}$/);
  const space = jumble(" ", "\t", "\n");
  await fc.assert(
    fc.property(space, name, space, fc.string({ unit: "grapheme" }), (before, typed, between, args) => {
      expect(parseCommandLine(`${before}/${typed} ${between}${args}`)).toEqual({
        name: typed.toLowerCase(),
        args: args.trim(),
      });
    }),
    SEEDED,
  );
});

test("any line is a command with a name that could be typed, or a message; a path is a message", async () => {
  await fc.assert(
    fc.property(jumble("/", "a", "É", ".", " ", "?", "\n", "-"), (line) => {
      const parsed = parseCommandLine(line);
      expect(isCommandLine(line)).toBe(parsed !== undefined);
      if (parsed) expect(isCommandName(parsed.name)).toBe(true);
      if (/^\s*\/\S*[/.]/.test(line)) expect(parsed).toBeUndefined();
    }),
    SEEDED,
  );
});

test("a template's body comes back whatever its front matter holds, and its description is one line", async () => {
  const value = jumble("a", ":", " ", '"', "'", "#", "|", "\t", "\x1b", "\n ", "😀");
  await fc.assert(
    fc.property(value, fc.string(), (description, body) => {
      const template = parseTemplate(`---\ndescription: ${description}\n---\n${body}`);
      expect(template.body).toBe(body.trim());
      expect(template.description).toMatch(/^[^\p{Cc}\p{Cs}]{0,200}$/u);
    }),
    SEEDED,
  );
});

test("arguments fill their places as text, and those without a place follow in order", async () => {
  await fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 12 }), fc.integer({ min: 1, max: 9 }), (words, place) => {
      const rest = words.slice(place).join(" ");
      expect(fillTemplate(`<$${place}>`, words.join(" "))).toBe(`<${words[place - 1] ?? ""}>${rest && `\n\n${rest}`}`);
      expect(fillTemplate("<$ARGUMENTS>", words.join(" "))).toBe(`<${words.join(" ")}>`);
    }),
    SEEDED,
  );
});
