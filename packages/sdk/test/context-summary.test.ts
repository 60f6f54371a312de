import { WIRES } from "@cambium/testkit";
import { expect, test } from "vitest";
import { calls, filler, rig, steps, work } from "./context-rig.ts";

const UNFOLDED = { pruner: { mode: "off" } };
const numbered = () => {
  let count = 0;
  return () => `SUMMARY-${++count}`;
};

test("near the window's end a summary is made; the next carries it and its tail forward, and only the newest is sent", async () => {
  const { turn, summaries, server } = await rig({
    config: { ...UNFOLDED, max_input_tokens: 12_000 },
    summarise: numbered(),
  });
  const thoughtful = steps(22).map((step) => ({ ...step, thinking: "Hm.", redactedThinking: true }));
  const last = await turn("The task.", calls(work("skill", 50, { pin: true })), ...thoughtful);
  const [first, second] = summaries();
  const tail = server.requests[first.index + 1].results.slice(1).map(({ text }) => /body-\w+ /.exec(text)[0]);
  expect(tail.length).toBeGreaterThan(0);
  for (const marker of [...tail, "SUMMARY-1"]) expect(second.text).toContain(marker);
  expect(second).toMatchObject({ tools: [], calls: [], messages: [{ role: "user" }] });
  expect(last.text.match(/SUMMARY-\d/g)).toEqual([`SUMMARY-${summaries().length}`]);
  expect(last.text).toMatch(/^The task\..*body-skill/s);
  expect(Math.max(...server.requests.map(({ usage }) => usage.input))).toBeLessThan(12_000);
});

test.each([
  ["the provider's count", { max_input_tokens: 100_000 }, { input: 95_000 }],
  ["an estimate, where no usage is reported", { max_input_tokens: 5000 }, null],
  ["context_compact_bytes", { context_compact_bytes: 20_000 }, undefined],
])("compaction goes by %s", async (_, config, usage) => {
  const { turn, edits } = await rig({ wire: "chat", config: { ...UNFOLDED, ...config } });
  await turn("Go.", ...steps(4), { calls: [work("last")], usage });
  expect(await edits()).toEqual(["summary"]);
});

test("history_max_messages summarises all but that many once there are over twice as many", async () => {
  const { turn, edits, summaries } = await rig({ config: { history_max_messages: 3 }, summarise: numbered() });
  for (const word of ["one", "two", "three"]) await turn(filler(word, 100));
  expect(await edits()).toEqual([]);
  const { text } = await turn(filler("four", 100));
  expect(text.match(/SUMMARY-\d|body-[a-z]+/g)?.filter((word, at, all) => word !== all[at - 1])).toEqual([
    "SUMMARY-1",
    "body-three",
    "body-four",
  ]);
  await turn("Five.");
  expect(summaries()).toHaveLength(1);
  expect((await turn("Six.")).text).toContain("SUMMARY-2");
  expect(summaries()[1].text).toContain("SUMMARY-1");
});

test("folding comes first, and a summary only if that is not enough", async () => {
  const { turn, edits } = await rig({ config: { max_input_tokens: 30_000 } });
  await turn("Go.", calls(work("large", 14_000)), ...steps(9, 25), calls(work("next", 14_000)));
  expect(await edits()).toEqual(["fold"]);
});

test.each(WIRES.filter((wire) => wire !== "ollama"))(
  "an overflow on %s is mended although the window was unknown",
  async (wire) => {
    const { turn, edits } = await rig({ wire, window: 12_000, config: { ...UNFOLDED, max_tokens: 100 } });
    expect((await turn("Go.", ...steps(14))).text).toMatch(/SUMMARY.*body-s14/s);
    expect(await edits()).toEqual(["summary"]);
  },
);

test("a history far past the window is summarised in parts that fit", async () => {
  const history = Array.from({ length: 40 }, (_, at) => ({
    role: at % 2 ? "assistant" : "user",
    text: filler(`h${at}`, 1000),
  }));
  const { turn, summaries } = await rig({ history, window: 8000, config: { max_tokens: 100 }, summarise: numbered() });
  const last = await turn("Go on.");
  const accepted = summaries().filter(({ refusal }) => !refusal);
  const seen = [...accepted, last].map(({ text }) => text).join("");
  for (const at of history.keys()) expect(seen).toContain(`body-h${at} `);
  expect(accepted.at(-1).text).toContain(`SUMMARY-${accepted.length - 1}`);
  expect(summaries().length).toBeLessThan(20);
  expect(last.refusal).toBeUndefined();
});

test("a single result larger than the window is cut, and stays whole for recall", async () => {
  const { turn } = await rig({ window: 8000, config: { max_tokens: 100 } });
  const recall = calls({ name: "recall", arguments: { id: "r1", offset: 500, limit: 1 } });
  const { results } = await turn("Go.", calls(work("huge", 60_000)), recall);
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining("left out; recall r1"),
    expect.stringContaining("body-huge line 500 "),
  ]);
});

test("in a small window an oversize result is cut without a summary, and recall's pages fit uncut", async () => {
  const { turn, edits, session } = await rig({ config: { context_window: 8192 } });
  const recall = calls({ name: "recall", arguments: { id: "r2" } });
  const last = await turn("Go.", calls(work("small", 100)), calls(work("huge", 10_000)), recall);
  expect(await edits()).toEqual(["clip"]);
  expect(last.results[0].text).toContain(filler("small", 100));
  expect(last.lastText).toMatch(/\[Lines 1-70 of 400\. Offset 71 reads on\.\]$/);
  expect((await session.command("/pruner")).text).toContain("past 3.6K tokens");
});

test("a summary leaves the request in the user's own words after they have steered the turn", async () => {
  const { turn, session, edits } = await rig({ config: { ...UNFOLDED, max_input_tokens: 10_000 } });
  const steer = async () => {
    await session.steer("Use tabs.");
    return calls(work("steered"));
  };
  const last = await turn("The task.", steer, ...steps(10));
  expect(await edits()).toEqual(["summary"]);
  expect(last.text).toMatch(/^The task\.\nUse tabs\..*SUMMARY/s);
});

test("a request refused for its bytes, which images make up, is mended like any overflow", async () => {
  const { turn, edits } = await rig();
  await turn("Go.", ...steps(4), { fault: { type: "status", status: 413, message: "Payload Too Large" } });
  expect(await edits()).toEqual(["summary"]);
});

test("a summariser that always overflows is given up on, and nothing is lost", async () => {
  const fault = { type: "status", status: 400, message: "prompt is too long: 9 tokens > 8 maximum" };
  const { turn, summaries, edits } = await rig({ summarise: () => ({ fault }) });
  await expect(turn("Go.", ...steps(3), { fault })).rejects.toMatchObject({ kind: "overflow" });
  expect(summaries()).toHaveLength(6);
  expect(await edits()).toEqual([]);
});

test("a summary that fails before the window is full only warns, and is not tried at every step", async () => {
  const config = { ...UNFOLDED, max_input_tokens: 100_000, context_compact_pct: 3 };
  const { turn, summaries, notices } = await rig({ config, summarise: () => ({ stop: "refusal" }) });
  await turn("Go.", ...steps(6));
  expect(summaries()).toHaveLength(1);
  expect(notices).toEqual([expect.stringMatching(/^Summarising/), expect.stringContaining("could not be summarised")]);
});

test("/compact takes a focus and spares pins, and /context undo takes edits back one by one", async () => {
  const { turn, session, summaries } = await rig();
  const say = async (line) => (await session.command(line)).text;
  expect(await say("/compact")).toBe("There is nothing to compact yet.");
  const before = await turn("Go.", ...steps(8).map((step) => ({ ...step, thinking: "Hm." })));
  await say("/context pin r2");
  expect(await say("/context drop [r3]")).toMatch(/^Dropped r3: about 8\.\dK → 7\.\dK tokens/);
  expect(await say("/compact the parser")).toMatch(/^Compacted the conversation: about/);
  expect(summaries()[0].text).toContain("focus on: the parser");
  expect((await turn("After.")).text.match(/body-\w+ line 1 /g)).toEqual(["body-s2 line 1 ", "body-s8 line 1 "]);

  expect(await say("/context undo")).toMatch(/^Undid the last compaction/);
  expect(await say("/context undo")).toMatch(/^Undid the last drop/);
  expect(await say("/context undo")).toContain("nothing to undo");
  const restored = await turn("Restored.");
  expect(restored.text).toBe(`${before.text}\nDone.\nAfter.\nDone.\nRestored.`);
});

test("/context shows the parts, the largest entries, instruction files and the warning level", async () => {
  const { turn, session } = await rig({ config: { max_input_tokens: 10_000 } });
  await turn("Go.", calls(work("small", 500), work("large", 7000)));
  await session.port.context.append([
    { type: "fact", kind: "instruction_files", data: [{ path: "AGENTS.md", tokens: 2 }] },
  ]);
  await session.command("/context pin u1");
  const { text, data } = await session.command("/context");
  expect(data).toMatchObject({ level: "warn", limit: 10_000, entries: [{ id: "r2" }, { id: "r1" }, {}, {}] });
  expect(text).toMatch(
    /of 10K tokens \(\d\d%\)\. It is filling up.*Tool calls.*AGENTS\.md.*r2 +work large.*u1 +\(pinned\) Go\./s,
  );
  expect((await session.command("/context drop r9")).text).toContain("r9 is not in the context");
  expect((await session.command("/context pin")).text).toContain("Usage");
});

test("a /compact whose model never writes a summary says so, and blames no flag", async () => {
  const { turn, session } = await rig({ summarise: () => calls(work("stray", 10)) });
  await turn("Go.", ...steps(8));
  const { status, text } = await session.command("/compact");
  expect([status, text]).toEqual(["failed", expect.stringMatching(/is unchanged\. The model did not finish/)]);
  expect(text).not.toContain("--max-turns");
});
