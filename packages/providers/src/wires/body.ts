/** JSON in which half a surrogate pair, which providers reject, reads as U+FFFD. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  // `JSON.stringify` escapes a surrogate only when it stands alone.
  if (!/\\ud[89a-f]/.test(json)) return json;
  return json.replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (found) => (found.length === 2 ? found : "\ufffd"));
}

/** Array items, each after a comma, so that runs of them can be joined without being parsed again. */
export function toItems(items: readonly object[]): Buffer {
  if (items.length === 0) return Buffer.alloc(0);
  const array = Buffer.from(toJson(items));
  array.write(",");
  return array.subarray(0, -1);
}

/** A JSON object of `fields`, less those refused, and last the array `name`, made of `runs` from `toItems`. */
export function toBody(fields: object, refused: ReadonlySet<string>, name: string, runs: readonly Buffer[]): Buffer {
  const kept = Object.fromEntries(Object.entries(fields).filter(([field]) => !refused.has(field)));
  const head = Buffer.from(`${toJson(kept).slice(0, -1)},"${name}":`);
  const body = Buffer.concat([head, ...runs, Buffer.from("]}")]);
  // There is always a first item, and its comma becomes the array's opening.
  body.write("[", head.length);
  return body;
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}
