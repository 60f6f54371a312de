import * as fc from "fast-check";
import { expect, test } from "vitest";
import { newsOf } from "../src/peers/news.ts";
import { boundedReport, faultOfTask, formatNotice, type Notice, parseNotice } from "../src/peers/notice.ts";

const SEEDED = { seed: 13, numRuns: 400 };
const PIECES = [
  "[cambium-job v1 ",
  "cancel 1] @a:b",
  "]",
  "{",
  "}",
  '"',
  "\\",
  "\n",
  "\r\n",
  "\u2028",
  " ",
  "漢",
  "😀",
];
const text = fc.string({ unit: fc.constantFrom(...PIECES, "\0", "__proto__", "a") });
const id = fc.stringMatching(/^[\w-]{1,64}$/);
const figure = fc.option(fc.nat());
const plain = { noNullPrototype: true };
const figures = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "cost_usd"];
const usage = fc.record(Object.fromEntries(figures.map((name) => [name, figure])), plain);
const kind = (kinds: string[], fields = {}) =>
  fc.record({ kind: fc.constantFrom(...kinds), job: id, to: fc.constant("@b:[::1]:8448"), text, ...fields }, plain);
const notices = fc.oneof(
  kind(["request"], { root: id, hops: fc.integer({ min: 1 }), review: fc.boolean(), expires: fc.nat() }),
  kind(["probe", "cancel", "accept", "refuse"]),
  kind(["review"], { verdict: fc.constantFrom("approve", "none"), usage }),
  kind(["result"], {
    ...{ state: fc.constantFrom("done", "indeterminate"), reason: text },
    ...{ calls: fc.nat(), refused: fc.nat(), usage, reviewDue: fc.boolean() },
  }),
) as fc.Arbitrary<Notice>;

test("any notice is read back as it was written, whatever its text holds", async () => {
  await fc.assert(
    fc.property(notices, (notice) => void expect(parseNotice(formatNotice(notice))).toEqual(notice)),
    SEEDED,
  );
});

test("a damaged notice gives a problem, or a notice that is itself well-formed", async () => {
  await fc.assert(
    fc.property(notices, fc.nat(300), fc.nat(20), text, (notice, at, length, junk) => {
      const whole = formatNotice(notice);
      const parsed = parseNotice(whole.slice(0, at % whole.length) + junk + whole.slice((at % whole.length) + length));
      if ("problem" in parsed) expect(parsed.problem.length).toBeLessThan(80);
      else expect(parseNotice(formatNotice(parsed))).toEqual(parsed);
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

test.each([
  ["[cambium-job v2 probe 1] @a:b", "only v1"],
  ["[cambium-job v1 approve 1] @a:b", "kind"],
  ["[cambium-job v1 probe job:1:next] @a:b", "job"],
  ['[cambium-job v1 request 1] @a:b {"root":"1","hops":0,"review":true,"expires":1}', "hops"],
  ["[cambium-job v1 result 1] @a:b {state}", "not JSON"],
  [`[cambium-job v1 probe 1] @a:b {"a":${"[".repeat(30_000)}}`, "first line"],
])("%.70s is malformed", (given, problem) => {
  expect(parseNotice(given)).toEqual({ problem: expect.stringContaining(problem) });
});

test("fields cannot replace what the heading says", () => {
  const parsed = parseNotice(
    '[cambium-job v1 probe 1] @a:b {"kind":"cancel","job":"2","to":"@c:d","text":"x","new":1}',
  );
  expect(parsed).toEqual({ kind: "probe", job: "1", to: "@a:b", text: "" });
});

test("a task is measured in bytes", () => {
  expect([faultOfTask("é".repeat(3500)), faultOfTask(`${"é".repeat(3500)}.`)]).toEqual([
    undefined,
    expect.stringContaining("7001 bytes"),
  ]);
});

test("a report of any length and alphabet is kept within its bound, and says if it was cut", async () => {
  await fc.assert(
    fc.property(text, fc.nat(3000), (piece, times) => {
      const report = piece.repeat(times);
      const bounded = boundedReport(report, "job 1");
      expect(Buffer.byteLength(JSON.stringify(bounded))).toBeLessThanOrEqual(7000);
      expect(bounded.isWellFormed() && (bounded === report || bounded.endsWith("is in job 1.]"))).toBe(true);
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

test("nothing that a job wrote after reading personal files is sent to its requester", () => {
  const outcome = { state: "done", text: "The diary says…" };
  const job = { id: "1", spec: {}, personal: true, outcome, review: { verdict: "approve", text: "The diary agrees." } };
  const news = newsOf(job as never, { transport: "matrix", channel: "!a:b", bot: "@a:b", job: "2" }, "@c:d", String);
  expect(news.map(({ kind }) => kind)).toEqual(["result", "review"]);
  expect(news.map(formatNotice).join()).not.toContain("diary");
});
