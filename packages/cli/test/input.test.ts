import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { commandSuggestions, fileSuggestions, mentionsIn } from "../src/interactive/input/completion.ts";
import { createEditor, draftOf, layOut, movedByRow } from "../src/interactive/input/draft.ts";
import { createHistory } from "../src/interactive/input/history.ts";
import { keyDecoder } from "../src/interactive/input/keys.ts";
import { createPastes } from "../src/interactive/input/pastes.ts";

describe("keys", () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  /** A number is a pause in milliseconds. */
  function decode(...chunks) {
    const keys = [];
    const decoder = keyDecoder(({ name, text }) => keys.push(text ? `${name}:${text}` : name));
    for (const chunk of chunks) typeof chunk === "number" ? vi.advanceTimersByTime(chunk) : decoder.write(chunk);
    vi.runAllTimers();
    return keys;
  }

  test.each([
    [["hi\r"], ["text:hi", "enter"]],
    [
      ["a", "\r", 200, "b", "\n"],
      ["text:a", "enter", "text:b", "ctrl+j"],
    ],
    [["\x1b\r\x1b[13;2u\x1b[27;2;13~"], ["alt+enter", "shift+enter", "shift+enter"]],
    [
      ["\x1b", 200, "b", "\x1bb"],
      ["escape", "text:b", "alt+b"],
    ],
    [
      ["\x1b[", 100, "1;5D\x1bOA\x1b[3~\x1b[Z"],
      ["ctrl+left", "up", "delete", "shift+tab"],
    ],
    [["\x1b[I\x1b[<0;3;4M\x1b[12;1R"], []],
    [["a\r", 5, "b\r", 50, "\tc\r"], ["paste:a\rb\r\tc\r"]],
    [["\x1b[200~never closed"], ["paste:never closed"]],
  ])("reads %j as %j", (chunks, keys) => expect(decode(...chunks)).toEqual(keys));

  test("reads a bracketed paste alike wherever it is split", () => {
    const input = "\x1b[200~one\r\x03two\x1b[201~\r";
    for (let at = 1; at < input.length; at++)
      expect(decode(input.slice(0, at), 10, input.slice(at))).toEqual(["paste:one\r\x03two", "enter"]);
  });
});

describe("the draft", () => {
  test.each([
    ["one two|", "ctrl+w", "one |"],
    ["one two|", "ctrl+w ctrl+w ctrl+y", "one two|"],
    ["a/b-c|", "alt+backspace", "a/b-|"],
    ["x\none |two\ny", "ctrl+k", "x\none |\ny"],
    ["x\none |two", "ctrl+u", "x\n|two"],
    ["x|\ny", "ctrl+k", "x|y"],
    ["|one two", "alt+f alt+d", "one|"],
    ["a👩‍👩‍👧|", "backspace", "a|"],
    ["|e\u0301x", "delete", "|x"],
    ["ab|", "ctrl+t", "ba|"],
    ["one two|", "ctrl+u ctrl+_", "one two|"],
    ["|", "backspace left ctrl+t ctrl+w ctrl+k", "|"],
  ])("%j with %s becomes %j", (before, keys, after) => {
    const editor = createEditor();
    editor.set({ text: before.replace("|", ""), at: before.indexOf("|") });
    for (const name of keys.split(" ")) editor.press({ name, text: "" });
    const { text, at } = editor.draft;
    expect(`${text.slice(0, at)}|${text.slice(at)}`).toBe(after);
  });

  test("wraps between words and places the cursor by cells", () => {
    const { rows, cursor } = layOut(draftOf("hello 漢字漢字"), 10);
    expect(rows.map(({ text }) => text)).toEqual(["hello ", "漢字漢字"]);
    expect(cursor).toEqual({ x: 8, y: 1 });
    expect(movedByRow(draftOf("abcdef\n漢"), -1, 20).at).toBe(2);
    expect(movedByRow(draftOf("abc"), 1, 20)).toBeUndefined();
  });

  test("folds a long paste into a token, and gives back its every character", () => {
    const pastes = createPastes();
    const text = "$& \tcost\n".repeat(100);
    const token = pastes.fold(text);
    expect(token).toBe("[Paste #1: 100 lines]");
    expect(pastes.unfold(`see ${token} [Paste #9: 1 line]`)).toBe(`see ${text} [Paste #9: 1 line]`);
  });

  test("returns to the unsent draft after a walk through the history", () => {
    const history = createHistory();
    history.add("new");
    history.extend(["new", "old"]);
    const walk = [history.step(-1, "draft"), history.step(-1, "new"), history.step(-1, "old")];
    expect([...walk, history.step(1, "old"), history.step(1, "new")]).toEqual([
      "new",
      "old",
      undefined,
      "new",
      "draft",
    ]);
  });
});

describe("completion", () => {
  test("puts an exact name or alias before a longer name", () => {
    const commands = [
      { name: "queue", description: "" },
      { name: "quit", aliases: ["q"], description: "" },
    ];
    expect(commandSuggestions(draftOf("/q"), commands).map(({ label }) => label)).toEqual(["/quit", "/queue"]);
  });

  test("ranks a file's name above its path, and quotes spaces", () => {
    const found = fileSuggestions(draftOf("see @sum"), ["consumer.js", "s/u/m.js", "deep/down/sum it.js", "other"]);
    expect(found.map(({ text }) => text)).toEqual(['@"deep/down/sum it.js" ', "@consumer.js ", "@s/u/m.js "]);
  });

  test("finds a directory by its name, and leaves it open to go on", () => {
    const found = fileSuggestions(draftOf("@lib"), ["src/lib/a.js", "src/lib/"]);
    expect(found.map(({ text }) => text)).toEqual(["@src/lib/", "@src/lib/a.js "]);
  });

  test("offers /help first, and lets Enter run only a command that needs no argument", () => {
    const commands = [
      { name: "find", usage: "WORDS" },
      { name: "help", usage: "[NAME]" },
    ];
    const found = commandSuggestions(
      draftOf("/"),
      commands.map((each) => ({ ...each, description: "" })),
    );
    expect(found.map(({ text, whole }) => [text, whole])).toEqual([
      ["/help ", true],
      ["/find ", false],
    ]);
  });

  test("takes no address for a mention", () => {
    expect(mentionsIn('me@example.org @a.js and @"b c.png" @a.js')).toEqual(["a.js", "b c.png"]);
  });
});
