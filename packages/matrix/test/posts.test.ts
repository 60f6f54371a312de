import type { Entry, Question } from "@cambium/protocol";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createTrail } from "../src/activity/trail.ts";
import { promptOf } from "../src/approvals/prompt.ts";
import { MAX_CONTENT_BYTES } from "../src/client/port.ts";
import { contentsOf, editOf, fitsOneEvent } from "../src/posts/content.ts";
import { toHtml } from "../src/posts/html.ts";
import { splitMarkdown } from "../src/posts/split.ts";

const SEED = { seed: 12, numRuns: 300 };
const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
const textFrom = (pieces: string[], maxLength: number): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((all) => all.join(""));

test("Markdown becomes HTML, with the text as its fallback", () => {
  const text = "**bold** [a](https://a.example/?x=1&y=2)\n\n```ts\na < b\n```";
  expect(contentsOf(text, {})).toMatchObject([
    {
      body: text,
      formatted_body:
        '<p><strong>bold</strong> <a href="https://a.example/?x=1&amp;y=2">a</a></p>\n<pre><code class="language-ts">a &lt; b\n</code></pre>',
    },
  ]);
});

test("no text makes a tag, an attribute or a link of its own", async () => {
  const pieces = [
    "<script>",
    "</script>",
    "<pre>",
    "<img src=x onerror=y>",
    "<img ",
    "<!--",
    "[a](",
    "![a](",
    ")",
    "<",
    ">",
    '"',
  ];
  const more = [
    "javascript:x",
    "https://a.example/",
    "mxc://a/b",
    "```",
    "`",
    "\n",
    "\n\n",
    "- [x] ",
    "|a|\n|:-|\n",
    "*",
    " ",
    "&",
    "\\",
  ];
  const allowed =
    /<\/?(p|br|em|strong|del|code|pre|ul|ol|li|hr|h\d|blockquote|table|thead|tbody|tr|th|td|a)( (href="https?:[^"<>]*"|class="language-[\w+#-]+"|align="\w+"|start="\d+"))?>/g;
  await fc.assert(
    fc.property(textFrom([...pieces, ...more], 14), (text) => {
      expect(toHtml(text).replace(allowed, "")).not.toContain("<");
    }),
    SEED,
  );
});

test("a model's text pings nobody", () => {
  const [content] = contentsOf("@room @ROOM [Ann](https://matrix.to/#/@ann:test)", {});
  expect(content?.["m.mentions"]).toEqual({});
  expect(JSON.stringify(content)).not.toMatch(/@room|href/i);
});

test("30,000 CJK characters in a fence go as edits that each fit, with their fences closed", () => {
  const contents = contentsOf(`\`\`\`text\n${`${"漢".repeat(99)}\n`.repeat(300)}\`\`\``, { editable: true });
  for (const content of contents) {
    expect(bytesOf(editOf(content, `$${"x".repeat(254)}`))).toBeLessThanOrEqual(MAX_CONTENT_BYTES);
    expect(content.body).toMatch(/^```text\n[漢\n]+\n```$/);
  }
  expect(contents.flatMap(({ body }) => `${body}`.match(/漢/g))).toHaveLength(29_700);
});

test("text that grows as HTML, or nests without end, still fits", () => {
  for (const text of ['"&'.repeat(20_000), "> ".repeat(6000), "\u0001".repeat(30_000)])
    for (const content of contentsOf(text, {})) expect(bytesOf(content)).toBeLessThanOrEqual(MAX_CONTENT_BYTES);
});

test("splitting loses nothing, and cuts no character in two", async () => {
  const pieces = ["word", "😀", "漢", " ", "\n", "\n\n", "\r\n", "\n```\n", "\n~~~~\n"];
  const substance = (text: string): string => text.replace(/[\s`~]/g, "");
  await fc.assert(
    fc.property(textFrom(pieces, 200), fc.integer({ min: 40, max: 200 }), (text, limit) => {
      const parts = splitMarkdown(text, (part) => Buffer.byteLength(part) <= limit);
      expect(parts.every((part) => part.isWellFormed() && Buffer.byteLength(part) <= limit)).toBe(true);
      expect(substance(parts.join(""))).toBe(substance(text));
    }),
    SEED,
  );
});

test("a long trail shows a bounded tail that fits an edit, and counts alone carry no detail", () => {
  const trail = createTrail();
  for (let step = 0; step < 100; step++) {
    const command = `step${step} ${'"漢'.repeat(200)}`;
    const calls = Array.from({ length: 20 }, (_, at) => ({
      type: "call",
      label: `r${step}.${at}`,
      name: "bash",
      arguments: { command },
    }));
    trail.add({ type: "reply", blocks: [{ type: "text", text: "narration" }, ...calls] } as Entry);
    for (const { label } of calls)
      trail.add({
        type: "result",
        call: label,
        outcome: "refused",
        content: [{ type: "text", text: "<".repeat(500) }],
      } as Entry);
  }
  const { text, html } = trail.render("Done", true);
  expect(fitsOneEvent(text, { html, editable: true })).toBe(true);
  expect(text).toMatch(/earlier steps\nnarration.*step99/s);
  expect(trail.render("Done", false).text).toBe("Done: 2000 calls (bash ×2000), 2000 refused.");
});

test("a request shows its call as text, with what is invisible spelt out", () => {
  const command = "echo </code><b>hi\u202e\r\npath: other";
  const asked: Question = { question: "1a2b3c4d", call: "r1", name: "bash", reason: "<i>", arguments: { command } };
  const { post, local } = promptOf(asked, { asker: "Job 1", operators: [], encrypted: false });
  expect(local).toBe(false);
  expect(post.html).toContain("<code>command: echo &lt;/code&gt;&lt;b&gt;hi\\u{202e}\\u{d}\n  path: other</code>");
  expect(post.html).not.toContain("<i>");
});
