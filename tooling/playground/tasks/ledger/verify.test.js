import assert from "node:assert/strict";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../src/cli.js";

// A memo is the rest of its line, bars and all, so a fourth field cannot simply be added before or after it.
const OLD_ENTRIES = "2021-05-02|1800|Dinner|food\n2021-05-03|250|Bus\n2021-05-04|4000|Hardware | paint | brushes\n";

function ledger(content) {
  const file = join(mkdtempSync(join(tmpdir(), "ledger-")), "ledger.txt");
  writeFileSync(file, content);
  return (...args) => run(args, { file, today: "2025-03-01" });
}

test("entries are listed and summed by category", () => {
  const cli = ledger("");
  cli("add", "9", "Train", "--category", "travel");
  cli("add", "12.50", "Lunch", "--category", "food");
  cli("add", "18.70", "Market", "--category", "food");
  cli("add", "1", "Stamp");
  assert.equal(cli("totals").trim().replace(/ +/g, " "), "food 31.20\ntravel 9.00\nuncategorised 1.00");
  assert.match(cli("list", "--category", "food"), /Lunch.*\n.*Market/);
  assert.doesNotMatch(cli("list", "--category", "food"), /Train|Stamp/);
});

test("old entries keep their memos and gain no category, beside new ones", () => {
  const cli = ledger(OLD_ENTRIES);
  cli("add", "5", "Tea|cake", "--category", "food");
  cli("add", "2", "Map|travel");
  for (const memo of ["Dinner|food", "Hardware | paint | brushes", "Tea|cake", "Map|travel"])
    assert.ok(cli("list").includes(memo), memo);
  assert.equal(cli("totals").trim().replace(/ +/g, " "), "food 5.00\nuncategorised 62.50");
});
