import { expect, test } from "vitest";
import { codeBlock, describeCall, describeDiff } from "../src/tool-calls.ts";

const EDIT = { name: "replace_in_file", arguments: { path: "a.txt" } };

test("each hunk becomes the text before and after, also when a line looks like a header or has no ending", () => {
  const diff =
    "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n @@ kept\r\n--- old\n+++ new\n" +
    "@@ -40,1 +41,1 @@\n-last\n\\ No newline at end of file\n+last\n";
  expect(describeDiff(EDIT, diff, "/p")).toEqual({
    content: [
      { type: "diff", path: "/p/a.txt", oldText: "@@ kept\r\n-- old\n", newText: "@@ kept\r\n++ new\n" },
      { type: "diff", path: "/p/a.txt", oldText: "last", newText: "last\n" },
    ],
    locations: [
      { path: "/p/a.txt", line: 1 },
      { path: "/p/a.txt", line: 41 },
    ],
  });
});

test("a new file has no old text, and a binary change is shown as words", () => {
  expect(describeDiff(EDIT, "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,1 @@\n+x\n", "/p").content).toMatchObject([
    { oldText: null, newText: "x\n" },
  ]);
  expect(describeDiff(EDIT, "Binary file a.txt differs\n", "/p").content).toMatchObject([{ type: "content" }]);
});

test("arguments of the wrong type and unknown tools still get a title, and only a question's is whole", () => {
  const odd = describeCall({ name: "read_file", arguments: { path: 7, offset: -1 } }, "/p");
  expect(odd).toMatchObject({ title: "Read", locations: [] });
  expect(describeCall({ name: "constructor", arguments: {} }, "/p")).toMatchObject({ kind: "other" });
  const long = { name: "bash", arguments: { command: `${"x".repeat(500)}\nrm y` } };
  expect(describeCall(long, "/p").title).toHaveLength(200);
  expect(describeCall(long, "/p", true).title).toBe(long.arguments.command);
});

test("output cannot close its own fence", () => {
  expect(codeBlock("a\n````\nb\n")).toBe("`````\na\n````\nb\n`````");
});
