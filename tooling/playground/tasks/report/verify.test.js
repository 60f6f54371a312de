import assert from "node:assert/strict";
import { test } from "node:test";
import { quote } from "../src/pricing.js";

// Zeroing the discount in the summary, for customers without terms of their own, passes the project's tests only.
test("a quote does not depend on the quotes before it", () => {
  const order = (customer, region, quantity) => quote({ customer, region, quantity, unitCents: 1000 });
  assert.deepEqual(order("Quay Hotel", "south", 100), { cents: 85_000, days: 5 });
  assert.deepEqual(order("Harbour Cafe", "north", 10), { cents: 9500, days: 3 });
  assert.deepEqual(order("Station Kiosk", "north", 100), { cents: 100_500, days: 3 });
});
