import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createLineReader, encodeFrame, FrameError, MAX_FRAME_BYTES } from "../src/runtime/frames.ts";
import { parseRequest } from "../src/runtime/requests.ts";

const SEEDED = { seed: 14, numRuns: 200 };

function read(chunks: Buffer[]): (string | null)[] {
  const seen: (string | null)[] = [];
  const reader = createLineReader(
    (line) => seen.push(line.toString()),
    () => seen.push(null),
  );
  for (const chunk of chunks) reader.push(chunk);
  reader.end();
  return seen;
}

test("lines come out whole wherever the bytes are cut", async () => {
  const line = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => !text.includes("\n"));
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const bytes = Buffer.from(lines.join("\n"));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    expect(read(chunks)).toEqual(lines);
  });
  await fc.assert(property, SEEDED);
});

test("a line of exactly 1 MiB is read, and a longer one is reported once and costs only itself", () => {
  const full = Buffer.alloc(MAX_FRAME_BYTES, "x");
  const seen = read([full, Buffer.from("\n"), full, full, full, Buffer.from("\nnext")]);
  expect(seen.map((line) => line?.length)).toEqual([MAX_FRAME_BYTES, undefined, 4]);
});

test("any line is a request, blank, or an error with an errno name", async () => {
  const ops = fc.constantFrom("ping", "send", "resume", "cancel", "approve", "start");
  const near = fc.record(
    { op: ops, id: fc.jsonValue(), input: fc.jsonValue(), after: fc.jsonValue() },
    { requiredKeys: ["op"] },
  );
  const lines = fc.oneof(
    fc.uint8Array(),
    fc.oneof(near, fc.jsonValue()).map((value) => Buffer.from(JSON.stringify(value))),
  );
  const property = fc.property(lines, (line) => {
    try {
      expect(["undefined", "string"]).toContain(typeof parseRequest(line)?.op);
    } catch (error) {
      expect(error instanceof FrameError && error.code).toMatch(/^(EINVAL|EBADMSG)$/);
    }
  });
  await fc.assert(property, SEEDED);
});

test("a request may have a BOM and end in CRLF, and a misspelt field is named", () => {
  expect(parseRequest(Buffer.from('\ufeff{"op":"ping"}\r'))).toEqual({ op: "ping" });
  expect(() => parseRequest(Buffer.from('{"op":"send","id":"1","input":"hi","sesion":"a"}'))).toThrow("sesion");
});

test("an answer over 1 MiB is cut to a valid frame that says so", () => {
  const line = encodeFrame({ type: "message", run: "1", text: "🌱".repeat(MAX_FRAME_BYTES) });
  expect(Buffer.byteLength(line)).toBeLessThanOrEqual(MAX_FRAME_BYTES + 1);
  expect(JSON.parse(line)).toMatchObject({ run: "1", truncated: true, text: expect.stringMatching(/^(🌱){1000}/) });
});
