import { estimateText, type Message, noteMessage } from "@cambium/protocol";
import { expect, test } from "vitest";
import { snapshotOf } from "../src/jobs/snapshot.ts";

test("a snapshot has text and finished calls, without images, reasoning or calls that still run", () => {
  const call = (label: string) => ({ type: "call" as const, id: label, label, name: "bash", arguments: { label } });
  const image = { type: "image" as const, mediaType: "image/png", blob: "b" };
  const messages: Message[] = [
    { role: "user", label: "u1", source: "human", content: [{ type: "text", text: "Look\nThe question:" }, image] },
    {
      ...{ role: "assistant", label: "m1", model: { provider: "p", model: "m" } },
      blocks: [{ type: "thinking", text: "hidden" }, { type: "text", text: "Running." }, call("r1"), call("r2")],
      results: { r1: { outcome: "ok", content: [{ type: "text", text: "[r1] 3 passed" }, image] } },
    },
  ];
  const lines = snapshotOf(messages, 1000).split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { from: "person", text: "Look\nThe question:", images_left_out: 1 },
    { from: "assistant", text: "Running." },
    { from: "tool", name: "bash", arguments: { label: "r1" }, text: "[r1] 3 passed" },
  ]);
});

test("a snapshot that would not fit loses its oldest lines, and says how many", () => {
  const messages = Array.from({ length: 100 }, (_, at) => noteMessage({ label: `n${at}`, text: "word ".repeat(50) }));
  const [gap, ...kept] = snapshotOf(messages, 1000).split("\n");
  expect(gap).toBe(`(The first ${100 - kept.length} lines did not fit, and are missing.)`);
  expect(kept.at(-1)).toContain("n99");
  expect(estimateText(kept.join("\n"))).toBeLessThanOrEqual(1000);
});
