import { layered } from "./layers.js";

const STANDARD = { discount: { percent: 0, fromCents: 0 }, delivery: { cents: 500, days: 3 } };

const REGIONS = {
  north: {},
  south: { delivery: { days: 5 } },
};

const CUSTOMERS = {
  "Harbour Cafe": { discount: { percent: 10 } },
  "Quay Hotel": { discount: { percent: 15, fromCents: 50_000 }, delivery: { cents: 0 } },
};

export function termsFor(customer, region) {
  return layered(STANDARD, REGIONS[region], CUSTOMERS[customer]);
}

export function hasOwnTerms(customer) {
  return Object.hasOwn(CUSTOMERS, customer);
}
