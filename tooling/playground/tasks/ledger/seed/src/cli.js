import { parseArgs } from "node:util";
import { formatCents, parseCents } from "./money.js";
import { append, load } from "./store.js";
import { balance, listing } from "./views.js";

/** Returns what to print. */
export function run(args, { file, today }) {
  const { values, positionals } = parseArgs({ args, options: { date: { type: "string" } }, allowPositionals: true });
  const [command, amount, ...words] = positionals;
  switch (command) {
    case "add": {
      const entry = { date: values.date ?? today, cents: parseCents(amount), memo: words.join(" ") };
      append(file, entry);
      return `Added ${formatCents(entry.cents)}`;
    }
    case "list":
      return listing(load(file));
    case "balance":
      return balance(load(file));
    default:
      throw new Error("Usage: ledger add AMOUNT MEMO [--date DATE] | list | balance");
  }
}
