import { stripVTControlCharacters as unstyled } from "node:util";
import { EMPTY_STATE } from "@cambium/protocol";
import { describe, expect, test } from "vitest";
import { createActivity } from "../src/interactive/conversation/activity.ts";
import { questionRows } from "../src/interactive/conversation/approval.ts";
import { resultRows } from "../src/interactive/conversation/blocks.ts";
import { statusLine } from "../src/interactive/conversation/status.ts";
import { widthOf } from "../src/interactive/text/cells.ts";
import { diffRows } from "../src/interactive/text/diff.ts";
import { markdown, markdownStream } from "../src/interactive/text/markdown.ts";
import { dim, green, inverse, magenta, red } from "../src/interactive/text/style.ts";

const DOCUMENT = [
  "## Plan\n\n",
  "- **one** and `two`, [docs](https://example.org)\n  1. a_b_c 2*3 <T> &amp; __init__\n\n",
  "| Name | N |\n|---|--:|\n| 漢字 | 5 |\n| a \\| b | 100 |\n\n",
  "```ts\n/* a\nb */ const x = 1 < 2;\n\n# kept\n```\n> \x1b[?1049hquoted",
].join("");

async function streamed(text, size, width) {
  const stream = markdownStream(() => width);
  const rows = [];
  for (let at = 0; at < text.length; at += size) rows.push(...(await stream.write(text.slice(at, at + size))));
  return [...rows, ...(await stream.end())];
}

describe("Markdown", () => {
  test("lays out headings, lists, tables and code, and leaves what only looks like markup", async () => {
    expect((await markdown(DOCUMENT, 60)).map((row) => unstyled(row).trimEnd())).toEqual([
      "Plan",
      "",
      "• one and two, docs (https://example.org)",
      "  1. a_b_c 2*3 <T> &amp; __init__",
      "",
      "Name  │   N",
      "──────┼────",
      "漢字  │   5",
      "a | b │ 100",
      "",
      "  /* a",
      "  b */ const x = 1 < 2;",
      "",
      "  # kept",
      "│ quoted",
    ]);
  });

  test("nests lists in quotes and code in lists, and breaks a cell at <br>", async () => {
    const text = "> - a\n> > b\n1. c\n   ```\n   d\n   ```\n| e |\n|---|\n| f<br/>`<br>` |";
    expect((await markdown(text, 60)).map((row) => unstyled(row).trimEnd())).toEqual([
      "│ • a",
      "│ │ b",
      "1. c",
      "     d",
      "e",
      "────",
      "f",
      "<br>",
    ]);
  });

  test("highlights code, through a comment of several lines", async () => {
    expect((await markdown(DOCUMENT, 60))[11]).toContain(`${dim("b */")} ${magenta("const")}`);
  });

  test.each([1, 3, 7])("gives the same rows when it arrives %i characters at a time", async (size) => {
    expect(await streamed(DOCUMENT, size, 60)).toEqual(await markdown(DOCUMENT, 60));
  });

  test("hands over a long paragraph as it grows, losing no word", async () => {
    const text = "Some **bold words** and `a span` here. ".repeat(60).trim();
    const stream = markdownStream(() => 40);
    const early = await stream.write(text);
    expect(stream.unfinished().length).toBeLessThan(6);
    expect(unstyled([...early, ...(await stream.end())].join(" "))).toBe(text.replace(/[*`]/g, ""));
  });

  test.each([8, 20])("fits %i columns", async (width) => {
    const rows = await markdown(`${DOCUMENT}\n${"漢👩‍👩‍👧".repeat(30)}`, width);
    expect(rows.filter((row) => widthOf(row) > width)).toEqual([]);
  });
});

describe("calls", () => {
  const added = (count) => `--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,${count} @@\n${"+x\n".repeat(count)}`;

  test("a diff is numbered and coloured, also where its lines look like headers", () => {
    const rows = diffRows("--- a/q.sql\n+++ b/q.sql\n@@ -8,2 +8,2 @@\n keep\n--- old\n+++ new\n", 40);
    expect(rows.slice(2)).toEqual([dim("9 ") + red("--- old"), dim("9 ") + green("+++ new")]);
  });

  test("a diff marks the words that changed within a line", () => {
    const rows = diffRows("@@ -1 +1 @@\n-return one - two;\n+return one + two;\n", 40);
    expect(rows).toEqual([
      dim("1 ") + red(`-return one ${inverse("-")} two;`),
      dim("1 ") + green(`+return one ${inverse("+")} two;`),
    ]);
  });

  test("a preview lines up columns that tabs separate", () => {
    const content = [{ type: "text", text: "9\tif (a)\n10\t\tb();" }];
    const rows = resultRows({ name: "read_file", call: "r1", outcome: "ok", content }, undefined, 80, false);
    expect(rows.slice(1).map((row) => unstyled(row).slice(4))).toEqual(["9   if (a)", "10      b();"]);
  });

  test("a long diff is cut in a result, but never in a question", async () => {
    expect(unstyled(diffRows(added(500), 80).at(-1))).toBe("… 461 more lines");
    const question = { name: "write_file", arguments: { path: "a.txt" }, reason: "", preview: { diff: added(500) } };
    expect((await questionRows(question, 80)).filter((row) => row.includes("+x"))).toHaveLength(500);
  });

  test("a question spells out characters that would hide or reorder the command", async () => {
    const rows = await questionRows(
      { name: "bash", arguments: { command: "rm a\rls \u202eb\u3164\u{e0100} ✔️", unsandboxed: true }, reason: "" },
      80,
    );
    expect(rows.slice(1, 3).map(unstyled)).toEqual([
      "┃ $ rm a\\u{d}ls \\u{202e}b\\u{3164}\\u{e0100} ✔️",
      "┃ unsandboxed: true",
    ]);
  });

  test("a result is previewed in five lines, a command's with its end", () => {
    const text = Array.from({ length: 50 }, (_, n) => n).join("\n");
    const rows = resultRows(
      { name: "bash", call: "r1", outcome: "ok", content: [{ type: "text", text }] },
      undefined,
      80,
      false,
    );
    expect(rows.slice(1).map((row) => unstyled(row).slice(4))).toEqual([
      "0",
      "1",
      "… 46 more lines · /last r1",
      "48",
      "49",
    ]);
  });
});

describe("progress", () => {
  test("is stated after each minute without commentary, but not while a question waits", () => {
    const activity = createActivity(EMPTY_STATE, 0);
    const call = { type: "call", label: "r2", name: "bash", arguments: { command: "npm test" } };
    activity.take({ type: "turn_start" }, 0);
    activity.take({ type: "result", call: "r1", name: "read_file" }, 1000);
    activity.take({ type: "reply", blocks: [{ type: "text", text: "Testing." }, call] }, 5000);
    activity.take({ type: "call_start", call: "r2" }, 5000);
    expect(activity.progress(64_000)).toBeUndefined();
    expect(activity.progress(65_000)).toBe("1m 05s in: 1 call finished (1 read_file); running bash npm test.");
    expect(activity.progress(66_000)).toBeUndefined();
    activity.take({ type: "question" }, 70_000);
    expect([activity.progress(500_000), activity.moving]).toEqual([undefined, false]);
  });

  test("the status line keeps the mode and the context when it has to shorten", () => {
    const state = { settings: { model: { model: "large" }, cwd: "/srv/app" }, usage: { cost_usd: 1.234 } };
    const status = { mode: "ask", context: { tokens: 9100, percent: 91, level: "high" } };
    expect(unstyled(statusLine(state, status, 80))).toBe(
      "─ ask mode · large · 91% context · $1.23 · /srv/app ".padEnd(78, "─"),
    );
    expect(statusLine(state, status, 24)).toBe(`${dim("─")} ${dim("ask mode")}${dim(" · ")}${magenta("91% context")}`);
  });
});
