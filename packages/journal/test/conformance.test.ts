import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { JOURNAL_CONFORMANCE } from "@cambium/testkit";
import { describe, test } from "vitest";
import { openJournal } from "../src/index.ts";

describe.each([
  ["in memory", () => openJournal()],
  ["in a file", () => openJournal(join(mkdtempSync(join(tmpdir(), "journal-")), "cambium.db"))],
  ["with grouped commits", () => openJournal(undefined, { grouped: true })],
])("%s", (_, open) => {
  test.each(Object.entries(JOURNAL_CONFORMANCE))("%s", async (_, check) => {
    const journal = await open();
    await check(journal).finally(journal.close);
  });
});
