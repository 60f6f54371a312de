import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseMessage, parsePage } from "../src/webhook/requests.ts";

const parse = (value) => parseMessage(Buffer.from(JSON.stringify(value)));
const SEEDED = { seed: 1, numRuns: 300 };

test("a body reads the same with a BOM, with CRLF and as UTF-16", () => {
  const text = '{\r\n"chatId": 7, "content": "é\\r\\n", "id": null, "createdAt": "2026-01-01T00:00:00Z"}';
  for (const body of [Buffer.from(`\uFEFF${text}`), Buffer.from(`\uFEFF${text}`, "utf16le")])
    expect(parseMessage(body)).toEqual({
      value: { chatId: "7", content: "é\r\n", id: null, createdAt: 1767225600000 },
    });
});

test.each([
  ["chatId", ""],
  ["chatId", "a".repeat(257)],
  ["chatId", "a\nb"],
  ["chatId", "\ud800"],
  ["chatId", 2 ** 60],
  ["content", " \n"],
  ["content", 3],
  ["id", {}],
  ["createdAt", "yesterday 3"],
  ["createdAt", -1],
  ["metadata", JSON.parse("[".repeat(33) + "]".repeat(33))],
])("a bad %s is named (%#)", (field, value) => {
  expect(parse({ chatId: "a", content: "x", [field]: value }).problem).toMatch(new RegExp(`^${field} must be `));
});

test("any body gives a message or a problem, and content passes unchanged", async () => {
  await fc.assert(
    fc.property(fc.uint8Array(), fc.jsonValue(), fc.string({ unit: "binary" }), (bytes, json, text) => {
      expect(parseMessage(bytes).problem).toBeTypeOf("string");
      expect(parse(json).problem).toBeTypeOf("string");
      expect(parse({ chatId: "a", content: `x${text}` }).value.content).toBe(`x${text}`);
    }),
    SEEDED,
  );
});

test("a page that is accepted is within its bounds", async () => {
  const word = fc.oneof(fc.string(), fc.bigInt().map(String), fc.nat().map(String));
  await fc.assert(
    fc.property(word, word, (after, limit) => {
      const { value, problem } = parsePage({ after, limit });
      if (problem) return /^(after|limit) must be/.test(problem);
      return Number.isSafeInteger(value.after) && value.after >= 0 && value.limit >= 1 && value.limit <= 1000;
    }),
    SEEDED,
  );
});

test.each([1767225600, 1767225600000, "2026-01-01T01:00:00+01:00"])("createdAt %s is the same instant", (createdAt) => {
  const body = Buffer.from(JSON.stringify({ chatId: "a", content: "Hello", createdAt }));
  expect(parseMessage(body)).toMatchObject({ value: { createdAt: 1767225600000 } });
});
