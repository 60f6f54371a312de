import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { openJournal } from "../src/index.ts";

const SEEDED = { seed: 15, numRuns: 200 };
const jumble = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), size: "medium" });

test("no punctuation around a word keeps a search from finding it, or is read as the index's own syntax", async () => {
  const journal = await openJournal(join(mkdtempSync(join(tmpdir(), "query-")), "cambium.db"));
  const { id } = await journal.create({ cwd: "/project" });
  await (await journal.own(id)).append([{ type: "note", label: "n1", text: "a needle in hay" }]);
  const marks = jumble('"', "*", "(", ")", "^", "-", ":", " ", "'", "\0", "\\", "+", "{");
  await fc.assert(
    fc.asyncProperty(marks, marks, async (before, after) => {
      expect(await journal.search({ words: `${before}needle${after}` })).toHaveLength(1);
    }),
    SEEDED,
  );
  await journal.close();
});
