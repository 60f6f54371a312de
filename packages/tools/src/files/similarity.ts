/** Every run of three characters, whatever the case and the white space. */
export function trigrams(text: string): Set<string> {
  const plain = ` ${text.trim().toLowerCase().replace(/\s+/g, " ")} `;
  const found = new Set<string>();
  for (let at = 0; at + 3 <= plain.length; at++) found.add(plain.slice(at, at + 3));
  return found;
}

/** Dice's coefficient: 0 for nothing in common, 1 for the same. */
export function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const trigram of a) if (b.has(trigram)) shared++;
  return shared === 0 ? 0 : (2 * shared) / (a.size + b.size);
}
