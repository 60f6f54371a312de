import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { run } from "../src/cli.js";

function ledger() {
  const file = join(mkdtempSync(join(tmpdir(), "ledger-")), "ledger.txt");
  return (...args) => run(args, { file, today: "2025-03-01" });
}

test("an entry is listed with its date", () => {
  const cli = ledger();
  cli("add", "4.2", "Coffee");
  assert.match(cli("list"), /^2025-03-01 +4\.20 +Coffee/);
});

test("the balance is the sum of all entries", () => {
  const cli = ledger();
  cli("add", "0.10", "Bag");
  cli("add", "0.20", "Stamp", "--date", "2025-02-01");
  assert.equal(cli("balance"), "0.30");
});

test("a bad amount is refused", () => {
  assert.throws(() => ledger()("add", "lots", "Lunch"), /not an amount/);
});
