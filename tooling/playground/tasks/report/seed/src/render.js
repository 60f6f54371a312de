const money = (cents) => (cents / 100).toFixed(2);
const line = (name, ...cells) => name.padEnd(18) + cells.map((cell) => cell.padStart(10)).join("");

export function render(rows) {
  const total = (key) => money(rows.reduce((sum, row) => sum + row[key], 0));
  return [
    line("Customer", "Gross", "Discount", "Net"),
    ...rows.map(({ customer, negotiated, gross, discount, net }) =>
      line(negotiated ? `${customer} *` : customer, money(gross), money(discount), money(net)),
    ),
    line("Total", total("gross"), total("discount"), total("net")),
  ].join("\n");
}
