import { applyPatch } from "diff";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bytesOf, parseDocument, spliced } from "../src/files/document.ts";
import { unifiedDiff } from "../src/files/line-diff.ts";
import { latin1, utf16be, utf16le, workbench } from "./workbench.ts";

const utf8 = (text: string): Buffer => Buffer.from(text);

const FORMS: Record<string, (text: string) => Buffer> = {
  "UTF-8": utf8,
  CRLF: (text) => utf8(text.replaceAll("\n", "\r\n")),
  CR: (text) => utf8(text.replaceAll("\n", "\r")),
  "UTF-8 with a BOM": (text) => utf8(`\ufeff${text}`),
  "UTF-16LE with CRLF": (text) => utf16le(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "UTF-16BE": (text) => utf16be(`\ufeff${text}`),
  "UTF-16LE without a BOM": utf16le,
  "Latin-1": latin1,
};

describe.each(Object.entries(FORMS))("a file in %s", (_, encode) => {
  test("reads as plain text, and keeps its form through a replacement, an append and a rewrite", async () => {
    const bench = await workbench({ f: encode("one\ntwo\ncafé\n") });
    expect(await bench.text("read_file", { path: "f" })).toBe("1\tone\n2\ttwo\n3\tcafé");
    await bench.call("replace_in_file", { path: "f", old_text: "one\ntwo", new_text: "uno\nmás\ndos" });
    expect(bench.bytes("f")).toEqual(encode("uno\nmás\ndos\ncafé\n"));
    await bench.call("write_file", { path: "f", content: "über\n", append: true });
    expect(bench.bytes("f")).toEqual(encode("uno\nmás\ndos\ncafé\nüber\n"));
    await bench.call("write_file", { path: "f", content: "all new\nand é\n" });
    expect(bench.bytes("f")).toEqual(encode("all new\nand é\n"));
    expect(await bench.context().files.read("f")).toBe("all new\nand é\n");
  });
});

async function replaced(before: string | Buffer, old_text: string, new_text: string, all?: boolean): Promise<string> {
  const bench = await workbench({ f: before });
  await bench.call("replace_in_file", { path: "f", old_text, new_text, all });
  return bench.bytes("f").toString(typeof before === "string" ? "utf8" : "latin1");
}

async function refusal(before: string | Buffer, input: object): Promise<string> {
  const bench = await workbench({ f: before });
  const message = await bench.call("replace_in_file", { path: "f", ...input }).then(String, (error) => error.message);
  expect(bench.bytes("f").equals(Buffer.from(before))).toBe(true);
  expect(await bench.edits()).toEqual([]);
  return message;
}

describe("bytes that an edit does not mean to change", () => {
  test("each line of a file with mixed endings keeps its own, also when it is quoted", async () => {
    expect(await replaced("a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD")).toBe("A\r\nb\nc\r\nD\n");
    expect(await replaced("a\r\nb\nc\n", "a", "a\na2")).toBe("a\r\na2\r\nb\nc\n");
  });

  test("rewriting a file with mixed endings keeps those of the lines that stay", async () => {
    const bench = await workbench({ f: "a\r\nb\nc\r\n" });
    await bench.call("write_file", { path: "f", content: "a\nb\nC\n" });
    expect(bench.read("f")).toBe("a\r\nb\nC\r\n");
  });

  test("a CRLF that write_file spells out is written", async () => {
    const bench = await workbench({ f: "a\n" });
    expect(await bench.text("write_file", { path: "f", content: "a\r\n" })).toContain("has CRLF line endings");
    expect(bench.read("f")).toBe("a\r\n");
  });

  test("a stray byte in a UTF-8 file survives, and new text is UTF-8", async () => {
    expect(await replaced(latin1("\xc3\xa9 x\n\xe9 y\n"), "x\né y", "ü\né z")).toBe("\xc3\xa9 \xc3\xbc\n\xe9 z\n");
  });

  test("Windows-1252 takes its own characters and refuses others", async () => {
    expect(await replaced(latin1("\x93a\x94"), "“a”", "“5 €”")).toBe("\x935 \x80\x94");
    expect(await refusal(latin1("caf\xe9"), { old_text: "caf", new_text: "→" })).toContain('has no "→"');
  });

  test("a missing final newline stays missing, and dollar signs are plain text", async () => {
    expect(await replaced("a\nb", "b", "$& $1 $$")).toBe("a\n$& $1 $$");
  });

  test("any splice of any bytes leaves those before and after it as they were", async () => {
    const pieces = fc.constantFrom("a", "b", "\n", "\r\n", "\xe9", "\xc3\xa9", "\xf0\x9f\x98\x80", "\x81", "\t");
    const side = fc.array(pieces).map((parts) => parts.join(""));
    await fc.assert(
      fc.property(side, side, fc.stringMatching(/^[ab ]*$/), (head, tail, text) => {
        const document = parseDocument(latin1(`${head}<x>${tail}`));
        const start = document?.text.indexOf("<x>") ?? 0;
        const after = document && bytesOf(spliced(document, [{ start, end: start + 3, text }]));
        expect(after).toEqual(latin1(head + text + tail));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("rewriting any text file gives exactly the new text", async () => {
    const text = (...parts: string[]) => fc.array(fc.constantFrom(...parts)).map((all) => all.join(""));
    await fc.assert(
      fc.property(text("a", "😀", "😁", "\n", "\r\n"), text("a", "😀", "😁", "\n"), (before, content) => {
        const document = parseDocument(utf8(before));
        const after = document && spliced(document, [{ start: 0, end: document.text.length, text: content }]);
        expect(after && parseDocument(bytesOf(after))?.text).toBe(content);
      }),
      { seed: 2, numRuns: 300 },
    );
  });
});

describe("text that differs in white space", () => {
  test.each([
    ["a recipe keeps its tabs", "all:\n\tcc a\n", "    cc a", "    cc b\n    strip b", "all:\n\tcc b\n\tstrip b\n"],
    ["part of a line matches", "all:\n\tcc a -O2\n", "all:\n  cc a", "all:\n  cc b", "all:\n\tcc b -O2\n"],
    [
      "a deeper line gets more tabs",
      "\tx()\n",
      "    x()",
      "    if y {\n        x()\n    }",
      "\tif y {\n\t\tx()\n\t}\n",
    ],
    ["a shallower line gets fewer", "\t\tx()\n", "    x()\n", "    x()\n  }\n", "\t\tx()\n\t}\n"],
    [
      "a dedented block is indented",
      "    if a:\n        b\n",
      "if a:\n    b",
      "if a:\n    c\nd",
      "    if a:\n        c\n    d\n",
    ],
    ["tabs become the file's spaces", "f:\n  a\n", "\ta", "\ta\n\t\tb", "f:\n  a\n    b\n"],
    ["trailing spaces of kept lines stay", "a  \n \nb\n", "a\n\nb", "a\n\nc", "a  \n \nc\n"],
    ["a quote may start in mid-line", "x = f(\n\ta,\n)\n", "f(\n  a,", "g(\n  a,\n  b,", "x = g(\n\ta,\n\tb,\n)\n"],
    ["a whole line can be deleted", "a\n\tb\nc\n", "  b\n", "", "a\nc\n"],
  ])("%s", async (_, before, old_text, new_text, after) => {
    expect(await replaced(before, old_text, new_text)).toBe(after);
  });

  test("indentation that would be a guess is refused, with the real white space shown", async () => {
    const message = await refusal("all:\n\tcc a\n", { old_text: "    cc a", new_text: "      cc b" });
    expect(message).toContain('Line 2 is "\\tcc a"');
  });

  test("an exact match that brings spaces among tabs is made, and pointed out", async () => {
    const bench = await workbench({ f: "all:\n\tcc a\n" });
    const text = await bench.text("replace_in_file", { path: "f", old_text: "cc a", new_text: "cc a\n    strip a" });
    expect(text).toContain("the rest of the file uses tabs");
  });

  test("the same words at another nesting do not match", async () => {
    const message = await refusal("if a:\n    b\nc\n", { old_text: "if a:\n    b\n    c", new_text: "d" });
    expect(message).toContain('Line 3 is "c"');
  });

  test("two loose matches are ambiguous", async () => {
    expect(await refusal("\tx\n\t\tx\n", { old_text: "  x", new_text: "  y" })).toContain("occurs 2 times");
  });
});

describe("a replacement that does not fit", () => {
  const source = "import x;\n\nfunction total(items) {\n  return items.reduce(add, 0);\n}\n";

  test("shows the nearest real text and the first difference", async () => {
    const old_text = "function totals(list) {\n  return list.reduce(add);\n}";
    const message = await refusal(source, { old_text, new_text: "" });
    expect(message).toContain("3\tfunction total(items) {\n4\t  return items.reduce(add, 0);\n5\t}");
    expect(message).toContain('Line 3 is "function total(items) {"');
  });

  test("does not blame a first line that is quoted in part", async () => {
    const message = await refusal(source, { old_text: "total(items) {\n  return items.reduce(add);", new_text: "" });
    expect(message).toContain("Line 4 is");
  });

  test("spells out a character that looks like a space", async () => {
    expect(await refusal("let a =\u00a01;\n", { old_text: "let a = 1;", new_text: "" })).toContain("=\\u{a0}1");
  });

  test("shows only the neighbourhood in a minified file", async () => {
    const line = `${"a;".repeat(50_000)}function needle(x){return 1}${"b;".repeat(50_000)}`;
    const message = await refusal(line, { old_text: "function needle(y){", new_text: "" });
    expect(message).toContain("function needle(x)");
    expect(message.length).toBeLessThan(500);
  });

  test("lists the places of an ambiguous text, overlapping ones too", async () => {
    expect(await refusal("a = 1\nb\nc = 1\n", { old_text: "= 1", new_text: "= 2" })).toMatch(/1\ta = 1\n3\tc = 1$/);
    expect(await refusal("}\n}\n}\n", { old_text: "}\n}", new_text: "}" })).toContain("occurs 2 times");
    expect(await replaced("aaaaa", "aa", "b", true)).toBe("bba");
  });

  test.each([
    [{ old_text: "1\timport x;", new_text: "import y;" }, "line numbers"],
    [{ old_text: "zzz qqq", new_text: "function total" }, "made already"],
    [{ old_text: "zzz qqq", new_text: "" }, "Nothing like it"],
    [{ old_text: "", new_text: "a" }, "old_text is empty"],
    [{ old_text: "import", new_text: "import" }, "are the same"],
    [{ old_text: "import" }, "Give both"],
  ])("%j names the cause", async (input, cause) => {
    expect(await refusal(source, input)).toContain(cause);
  });

  test("a binary file is not edited", async () => {
    expect(await refusal(latin1("abc\0\x01\x02\x03"), { old_text: "a", new_text: "b" })).toContain("binary");
  });
});

describe("several replacements", () => {
  const edits = [
    { old_text: "a", new_text: "b" },
    { old_text: "b", new_text: "c", all: true },
  ];

  test("apply in order, as one write", async () => {
    const bench = await workbench({ f: "a b\n" });
    const { text, display } = await bench.call("replace_in_file", { path: "f", edits, old_text: "", new_text: "" });
    expect([text, display?.summary]).toEqual(["Made 3 replacements in f.", "Edited f (+1 -1)"]);
    expect(bench.read("f")).toBe("c c\n");
    expect(await bench.edits()).toHaveLength(1);
  });

  test("change nothing when one fails", async () => {
    const message = await refusal("a b\n", { edits: [...edits, { old_text: "z", new_text: "" }] });
    expect(message).toContain("Edit 3 of 3 failed, so none was made");
  });
});

describe("diffs", () => {
  test("a preview shows the change and makes none", async () => {
    const bench = await workbench({ f: "a\nb\n" });
    const edit = await bench.preview("replace_in_file", { path: "f", old_text: "b", new_text: "c" });
    expect(edit?.diff).toBe("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
    const creation = await bench.preview("write_file", { path: "d/new", content: "x\n" });
    expect(creation?.diff).toBe("--- /dev/null\n+++ b/d/new\n@@ -0,0 +1,1 @@\n+x\n");
    expect([bench.read("f"), bench.exists("d"), bench.session.state.head]).toEqual(["a\nb\n", false, null]);
  });

  test("every diff applies to the old text and gives the new", async () => {
    const edited = fc.array(fc.constantFrom("keep", "keep", "keep", "keep", "keep", "drop", "add"), { size: "medium" });
    await fc.assert(
      fc.property(edited, fc.constantFrom("", "end"), fc.constantFrom("", "end"), (steps, endBefore, endAfter) => {
        const without = (step: string): string => steps.map((own, at) => (own === step ? "" : `${at}\n`)).join("");
        const [before, after] = [without("add") + endBefore, without("drop") + endAfter];
        expect(applyPatch(before, unifiedDiff("f", before, after))).toBe(after);
      }),
      { seed: 3, numRuns: 200 },
    );
  });
});
