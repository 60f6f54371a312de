import { stripVTControlCharacters as unstyled } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { menuOf } from "../src/interactive/conversation/choices.ts";
import { picker, READING_MS } from "../src/interactive/terminal/dialogs.ts";

const choicesOf = (...labels) => labels.map((label) => ({ label, line: "" }));
const typed = (text) => ({ name: "text", text });
const rowsOf = (dialog) => dialog.view({ columns: 80, rows: 20 }).rows.slice(1, -1).map(unstyled);

afterEach(() => void vi.useRealTimers());

test("a command's own numbers are shown once, and pick what they number", () => {
  const { text, choice } = menuOf({ text: "1  old\n2  new\nA hint.", choices: choicesOf("Undo", "2  new", "1  old") });
  const settle = vi.fn();
  const dialog = picker(choice, settle);
  expect([text, rowsOf(dialog)]).toEqual(["A hint.", ["›    Undo", "  2. new", "  1. old"]]);
  dialog.press(typed("1"));
  dialog.press({ name: "enter", text: "" });
  expect(settle).toHaveBeenCalledWith(2);
});

test("a table moves to the picker with its column titles", () => {
  const { text, choice } = menuOf({ text: "#  Model  Window\n1  a/b    8,000", choices: choicesOf("a/b (file)") });
  expect([text, rowsOf(picker(choice, vi.fn()))]).toEqual(["", ["     Model  Window", "› 1. a/b    8,000"]]);
});

test("numbered text that lists no choice stays", () => {
  const text = "2 files would change:\n1 +a";
  expect(menuOf({ text, choices: choicesOf("Rewind both", "Only the files") }).text).toBe(text);
});

test("a lasting answer is not given by a key that comes before the question could be read", () => {
  vi.useFakeTimers();
  const settle = vi.fn();
  const dialog = picker({ title: "Allow?", options: [{ label: "Always", key: "a", lasting: true }] }, settle);
  rowsOf(dialog);
  expect([dialog.press(typed("a")), settle.mock.calls]).toEqual([false, []]);
  vi.advanceTimersByTime(READING_MS);
  expect([dialog.press(typed("a")), settle.mock.calls]).toEqual([true, [[0]]]);
});
