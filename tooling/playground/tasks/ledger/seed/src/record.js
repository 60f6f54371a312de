export function encode({ date, cents, memo }) {
  return [date, cents, memo.replace(/\s+/g, " ")].join("|");
}

export function decode(line) {
  const [date, cents, ...memo] = line.split("|");
  return { date, cents: Number(cents), memo: memo.join("|") };
}
