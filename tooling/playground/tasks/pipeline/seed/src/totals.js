export function totalsOf(shipments) {
  const sum = (of) => shipments.reduce((total, shipment) => total + of(shipment), 0);
  return {
    shipments: shipments.length,
    grams: sum(({ grams }) => grams),
    cents: sum(({ cents }) => cents),
    firstHalf: sum(({ date }) => (date.slice(5, 7) <= "06" ? 1 : 0)),
  };
}
