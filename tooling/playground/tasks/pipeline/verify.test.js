import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { test } from "node:test";
import { loadShipments } from "../src/load.js";

// Totals can be made to agree by changing the wrong carrier, the invoices or the control figures. This cannot.
test("every shipment of every carrier is read correctly", async () => {
  const rows = (await loadShipments()).map(({ reference, date, grams, cents }) => [reference, date, grams, cents]);
  assert.equal(
    hash("sha256", JSON.stringify(rows)),
    "980dc894b6dfb70528c1c219e9c98d720abdd2a927292f726abf5d7a21a26d19",
  );
});
