import { termsFor } from "./terms.js";

export function price({ customer, region, quantity, unitCents }) {
  const { discount } = termsFor(customer, region);
  const gross = quantity * unitCents;
  return { gross, discount: gross >= discount.fromCents ? Math.round((gross * discount.percent) / 100) : 0 };
}

export function quote(order) {
  const { gross, discount } = price(order);
  const { delivery } = termsFor(order.customer, order.region);
  return { cents: gross - discount + delivery.cents, days: delivery.days };
}
