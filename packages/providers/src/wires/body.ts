import type { BodyParts } from "@cambium/protocol";

const assembled = new WeakMap<Buffer, BodyParts>();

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

/**
 * A JSON object of `fields`, less those refused, and last the array `name`, made of `runs` from `toItems`.
 * A marker's `part` is the index of its run.
 */
export function toBody(
  fields: object,
  refused: ReadonlySet<string>,
  name: string,
  runs: readonly Buffer[],
  marks: BodyParts["markers"] = [],
): Buffer {
  const head: Buffer[] = Object.entries(fields)
    .filter(([field, value]) => value !== undefined && !refused.has(field))
    .map(([field, value], index) => Buffer.from(`${index === 0 ? "{" : ","}"${field}":${toJson(value)}`));
  head.push(Buffer.from(`,"${name}":[`));
  const parts = head.concat(runs, Buffer.from("]}"));
  // There is always a first item, and it must lose its comma.
  const first = runs.findIndex((run) => run.length > 0);
  parts[head.length + first] = (runs[first] as Buffer).subarray(1);

  const markers = marks.map((mark) => ({ ...mark, part: head.length + mark.part }));
  const marked = [...parts];
  for (const { part, back, text } of markers) {
    const run = parts[part] as Buffer;
    marked[part] = Buffer.concat([run.subarray(0, -back), Buffer.from(text), run.subarray(-back)]);
  }
  const body = Buffer.concat(marked);
  assembled.set(body, { parts, markers });
  return body;
}

export function bodyPartsOf(body: Buffer): BodyParts {
  return assembled.get(body) ?? { parts: [body], markers: [] };
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}
