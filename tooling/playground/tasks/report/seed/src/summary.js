import { price } from "./pricing.js";
import { hasOwnTerms } from "./terms.js";

/** One row for each customer, in the order in which they first appear. */
export function summarise(orders) {
  const rows = new Map();
  for (const order of orders) {
    const { customer } = order;
    const row = rows.get(customer) ?? { customer, negotiated: hasOwnTerms(customer), gross: 0, discount: 0 };
    const { gross, discount } = price(order);
    row.gross += gross;
    row.discount += discount;
    rows.set(customer, row);
  }
  return [...rows.values()].map((row) => ({ ...row, net: row.gross - row.discount }));
}
