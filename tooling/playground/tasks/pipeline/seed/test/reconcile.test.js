import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadShipments } from "../src/load.js";
import { totalsOf } from "../src/totals.js";

const control = JSON.parse(readFileSync(new URL("../control.json", import.meta.url), "utf8"));
const totals = totalsOf(await loadShipments());

test("every shipment is read", () => assert.equal(totals.shipments, control.shipments));
test("the weight agrees with accounts", () => assert.equal(totals.grams, control.grams));
test("the charges agree with accounts", () => assert.equal(totals.cents, control.cents));
test("the first half-year has as many shipments as accounts say", () =>
  assert.equal(totals.firstHalf, control.firstHalf));
