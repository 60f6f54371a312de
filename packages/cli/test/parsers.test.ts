import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Key, keyDecoder } from "../src/interactive/input/keys.ts";
import { markdown, markdownStream } from "../src/interactive/text/markdown.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });

test("keys and pastes are the same wherever the terminal's bytes are cut", async () => {
  const press = (bytes: string, name: string, text = ""): [string, Key] => [bytes, { name, text }];
  const paste = jumble("a", "\r", "\x1b", "[201", "\x03", "é").map((text) =>
    press(`\x1b[200~${text}\x1b[201~`, "paste", text),
  );
  const key = fc.constantFrom(
    press("\x1b[A", "up"),
    press("\x1bOD", "left"),
    press("\x1b[1;5C", "ctrl+right"),
    press("\x1b[3~", "delete"),
    press("\x1b[13;2u", "shift+enter"),
    press("\x1bb", "alt+b"),
    press("\x03", "ctrl+c"),
    press("\x7f", "backspace"),
  );
  await fc.assert(
    fc.property(fc.array(fc.oneof(key, paste)), fc.integer({ min: 1, max: 12 }), (presses, size) => {
      const bytes = presses.map(([each]) => each).join("");
      const keys: Key[] = [];
      const decoder = keyDecoder((each) => keys.push(each));
      for (let at = 0; at < bytes.length; at += size) decoder.write(bytes.slice(at, at + size));
      decoder.close();
      expect(keys).toEqual(presses.map(([, each]) => each));
    }),
    SEEDED,
  );
});

test("any Markdown gives the same rows streamed as whole", async () => {
  const text = jumble("word ", "\n", "\n\n", "# ", "- ", "> ", "**", "`", "\n```\n", "| a | b |\n", "|---|---|\n");
  await fc.assert(
    fc.asyncProperty(text, fc.integer({ min: 1, max: 9 }), async (start, size) => {
      const whole = `${start}end`;
      const stream = markdownStream(() => 200);
      const rows: string[] = [];
      for (let at = 0; at < whole.length; at += size) rows.push(...(await stream.write(whole.slice(at, at + size))));
      expect([...rows, ...(await stream.end())]).toEqual(await markdown(whole, 200));
    }),
    { ...SEEDED, numRuns: 60 },
  );
});
