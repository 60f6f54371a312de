// Writes version 3 of the GGUF container: a header, typed metadata, a table of tensors, then their data.
const ALIGNMENT = 32;
const TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const FLOAT32_TENSOR = 0;

export type Metadata = string | boolean | number | { float: number } | { strings: string[] } | { integers: number[] };

export interface Tensor {
  /** Innermost dimension first: `[inputs, outputs]` for a matrix. */
  shape: number[];
  values: Float32Array;
}

export function encodeGguf(metadata: Record<string, Metadata>, tensors: Record<string, Tensor>): Buffer {
  const entries = Object.entries(metadata);
  const header = [Buffer.from("GGUF"), uint32(3), uint64(Object.keys(tensors).length), uint64(entries.length)];
  for (const [key, value] of entries) header.push(string(key), Buffer.concat(typed(value)));

  const data: Buffer[] = [];
  let offset = 0;
  for (const [name, { shape, values }] of Object.entries(tensors)) {
    header.push(string(name), uint32(shape.length), ...shape.map(uint64), uint32(FLOAT32_TENSOR), uint64(offset));
    const bytes = aligned(Buffer.from(values.buffer));
    data.push(bytes);
    offset += bytes.length;
  }
  return Buffer.concat([aligned(Buffer.concat(header)), ...data]);
}

function typed(value: Metadata): Buffer[] {
  if (typeof value === "string") return [uint32(TYPE.string), string(value)];
  if (typeof value === "boolean") return [uint32(TYPE.bool), Buffer.of(Number(value))];
  if (typeof value === "number") return [uint32(TYPE.uint32), uint32(value)];
  if ("float" in value) return [uint32(TYPE.float32), Buffer.from(Float32Array.of(value.float).buffer)];
  const [type, items] =
    "strings" in value ? [TYPE.string, value.strings.map(string)] : [TYPE.int32, value.integers.map(uint32)];
  return [uint32(TYPE.array), uint32(type), uint64(items.length), ...items];
}

function uint32(value: number): Buffer {
  return Buffer.from(Uint32Array.of(value).buffer);
}

function uint64(value: number): Buffer {
  return Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
}

function string(text: string): Buffer {
  return Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
}

function aligned(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
}
