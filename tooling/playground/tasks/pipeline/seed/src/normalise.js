const GRAMS = { kg: 1000, lb: 453.592 };
const VAT = 0.2;

export function normalise([reference, date, weight, charge], profile) {
  const [first, second, year] = date.split("/");
  const [day, month] = profile.dateOrder === "dmy" ? [first, second] : [second, first];
  return {
    reference,
    date: `${year}-${month}-${day}`,
    grams: Math.round(Number(weight) * GRAMS[profile.weightUnit]),
    cents: Math.round((Number(charge) * 100) / (profile.charges === "gross" ? 1 + VAT : 1)),
  };
}
