import { describe, expect, test } from "vitest";
import {
  addUsage,
  contextFill,
  costOf,
  decodeTextFile,
  EMPTY_STATE,
  extendView,
  resultOf,
  textOf,
  UNKNOWN_USAGE,
  validateEdit,
} from "../src/index.ts";

const text = (text) => ({ type: "text", text });
const input = (label, words) => ({ type: "input", label, content: [text(words)] });
const reply = (label, words, ...calls) => ({
  type: "reply",
  label,
  model: { provider: "test", model: "one" },
  blocks: [
    { type: "thinking", text: "hm" },
    text(words),
    ...calls.map((label) => ({ type: "call", label, id: "x", name: "t", arguments: {} })),
  ],
});
const result = (call, words) => ({ type: "result", call, outcome: "ok", content: [text(words)] });
const edit = (...changes) => ({ type: "edit", reason: "test", changes });
const viewOf = (...entries) => entries.reduce(extendView, []);

const HISTORY = [
  input("u1", "Go."),
  reply("m1", "A", "r1"),
  result("r1", "one"),
  reply("m2", "", "r2", "r3"),
  result("r2", "two"),
  result("r3", ""),
  reply("m3", "C"),
];

/** One word a block: thinking is `~`, and a call is its result. */
const outline = (messages) =>
  messages.map((message) =>
    message.role === "user"
      ? message.label
      : message.blocks
          .map((block) =>
            block.type === "thinking"
              ? "~"
              : block.type === "call"
                ? textOf(resultOf(message, block.label).content)
                : block.text,
          )
          .join("|"),
  );

test("results are labelled and never empty, and a call that has none still reads as answered", () => {
  expect(outline(viewOf(...HISTORY))).toEqual(["u1", "~|A|[r1] one", "~||[r2] two|[r3] (no output)", "~|C"]);
  expect(outline(viewOf(reply("m1", "A", "r1")))).toEqual(["~|A|[r1] No result was recorded for this call."]);
});

test("a note that arrives between a call and its result follows both", () => {
  const view = viewOf(reply("m1", "A", "r1"), { type: "note", label: "n1", text: "News." }, result("r1", "one"));
  expect(outline(view)).toEqual(["~|A|[r1] one", "n1"]);
});

describe("an edit", () => {
  test.each([
    ["drops a call with its result", edit({ targets: ["r2"] }), ["u1", "~|A|[r1] one", "|[r3] (no output)", "C"]],
    ["removes a step that has nothing left", edit({ targets: ["r2", "r3"] }), ["u1", "~|A|[r1] one", "C"]],
    [
      "rewrites a result and keeps its call",
      edit({ targets: ["r1", "r2", "r3"], as: { kind: "text", text: "short" } }),
      ["u1", "A|[r1] short", "C"],
    ],
    [
      "leaves a note after what it stands for",
      edit({ targets: ["r1", "r2", "r3"], as: { kind: "note", label: "n1", text: "index" } }),
      ["u1", "A", "n1", "C"],
    ],
    ["drops prose and keeps calls", edit({ targets: ["m1"] }), ["u1", "[r1] one", "|[r2] two|[r3] (no output)", "C"]],
  ])("%s, and drops thinking from there on", (_, change, expected) => {
    validateEdit(viewOf(...HISTORY), change);
    expect(outline(viewOf(...HISTORY, change))).toEqual(expected);
  });

  test("leaves the messages before it as the very same objects", () => {
    const before = viewOf(...HISTORY);
    expect(extendView(before, edit({ targets: ["r2"] }))[1]).toBe(before[1]);
  });

  test.each([
    ["an unknown label", edit({ targets: ["r9"] })],
    ["overlapping changes", edit({ targets: ["r1"] }, { targets: ["r1"] })],
    ["an empty replacement", edit({ targets: ["r1"], as: { kind: "text", text: " " } })],
    ["a label that is taken", edit({ targets: ["r1"], as: { kind: "note", label: "u1", text: "x" } })],
    ["a call that is still running", edit({ targets: ["r4"] })],
  ])("is rejected for %s", (_, change) => {
    expect(() => validateEdit(viewOf(...HISTORY, reply("m4", "", "r4")), change)).toThrow("nothing changed");
  });
});

test("usage that nobody reported stays null, and cache reads and writes are priced apart", () => {
  const usage = {
    ...UNKNOWN_USAGE,
    input_tokens: 1e6,
    output_tokens: 1e6,
    cache_read_tokens: 5e5,
    cache_write_tokens: 2e5,
  };
  expect(addUsage(UNKNOWN_USAGE, usage)).toEqual(usage);
  expect(costOf(usage, { input: 10, output: 100, cache_read: 1, cache_write: 20 })).toBeCloseTo(3 + 100 + 0.5 + 4);
  expect(costOf(usage, undefined)).toBeNull();
});

test.each([
  ["a BOM", Buffer.from("\ufeffa é\nb")],
  ["CRLF", Buffer.from("a é\r\nb")],
  ["UTF-16LE", Buffer.from("\ufeffa é\r\nb", "utf16le")],
  ["UTF-16BE without a BOM", Buffer.from("a é\nb", "utf16le").swap16()],
  ["Windows-1252", Buffer.from("a é\nb", "latin1")],
])("a file saved with %s reads as a clean one", (_, bytes) => {
  expect(decodeTextFile(bytes)).toBe("a é\nb");
});

test("replies that an edit leaves side by side become one, with their words intact", () => {
  const history = [input("u1", "Go."), reply("m1", "A", "r1"), result("r1", "x"), reply("m2", "B", "r2")];
  const view = viewOf(...history, result("r2", "y"), edit({ targets: ["r1", "r2"] }));
  expect(outline(view)).toEqual(["u1", "A\n\nB"]);
});

test("a restore brings messages back without their thinking, and never twice", () => {
  const whole = viewOf(...HISTORY);
  const edited = extendView(whole, edit({ targets: ["r2"] }));
  const restore = (from) => ({ ...edit(), restore: { undoes: "x", from, messages: whole.slice(2) } });
  validateEdit(edited, restore(2));
  expect(outline(extendView(edited, restore(2)))).toEqual(["u1", "~|A|[r1] one", "|[r2] two|[r3] (no output)", "C"]);
  expect(() => validateEdit(edited, restore(3))).toThrow("twice");
});

test("the window's fill goes by the provider's count where that is larger, and has a level", () => {
  const levels = { context_warn_pct: 40, context_high_pct: 50, context_crit_pct: 60 };
  const fill = (promptTokens, maxInputTokens = 10_000) => {
    const state = { ...EMPTY_STATE, messages: viewOf(...HISTORY), lastReply: { at: 0, promptTokens } };
    return contextFill(state, { window: null, maxInputTokens }, levels);
  };
  expect([3900, 4000, 5000, 6000].map((tokens) => fill(tokens).level)).toEqual(["ok", "warn", "high", "critical"]);
  expect(fill(1).tokens).toBe(fill(null).tokens);
  expect(fill(9500, null)).toMatchObject({ percent: null, level: "ok" });
});
