import { formatCents } from "./money.js";

export function listing(entries) {
  return entries.map(({ date, cents, memo }) => `${date} ${formatCents(cents).padStart(9)}  ${memo}`).join("\n");
}

export function balance(entries) {
  return formatCents(entries.reduce((sum, { cents }) => sum + cents, 0));
}
