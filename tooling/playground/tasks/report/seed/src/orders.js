export function parseOrders(csv) {
  const [, ...lines] = csv.trim().split(/\r?\n/);
  return lines.map((line) => {
    const [customer, region, item, quantity, unitCents] = line.split(",");
    return { customer, region, item, quantity: Number(quantity), unitCents: Number(unitCents) };
  });
}
