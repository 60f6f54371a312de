import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { parseOrders } from "../src/orders.js";
import { render } from "../src/render.js";
import { summarise } from "../src/summary.js";

const orders = parseOrders(readFileSync(new URL("../orders.csv", import.meta.url), "utf8"));
const rows = summarise(orders);
const row = (name) => rows.find(({ customer }) => customer === name);

test("every order is read", () => assert.equal(orders.length, 5));
test("a negotiated discount is taken off", () => assert.equal(row("Harbour Cafe").discount, 4600));
test("a customer's orders are added up", () => assert.equal(row("Mill Bakery").gross, 14_200));
test("a customer on standard terms has no discount", () => assert.equal(row("Mill Bakery").discount, 0));
test("a small order is paid in full", () => assert.equal(row("Station Kiosk").net, 2400));
test("a row shows gross, discount and net", () => assert.match(render(rows), /Station Kiosk +24\.00 +0\.00 +24\.00/));
test("the last line has the totals", () => assert.match(render(rows), /Total +1316\.00 +149\.50 +1166\.50$/));
