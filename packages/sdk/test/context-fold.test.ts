import { startModelServer } from "@cambium/testkit";
import { afterEach, expect, test, vi } from "vitest";
import { send } from "../src/turn.ts";
import { calls, edit, filler, rig, steps, work } from "./context-rig.ts";

const EXTREME = { pruner: { mode: "extreme" } };
const recall = (given) => calls({ name: "recall", arguments: given });

afterEach(() => void vi.useRealTimers());

test("past the trigger old calls become an index, in one batch, and what matters stays whole", async () => {
  const { turn, server, edits, notices } = await rig();
  const last = await turn(
    "The task.",
    calls(work("skill", 100, { pin: true }), work("old-tasks", 100, { pin: "tasks" })),
    calls(work("old-failure", 100, { fail: true })),
    calls(work("tasks", 100, { pin: "tasks" }), work("failure", 100, { fail: true })),
    calls(work("written", 25, { payload: filler("argument", 2000) })),
    ...steps(38),
  );

  expect(await edits()).toEqual(["fold"]);
  expect(server.requests.filter(({ extendsPrevious }) => !extendsPrevious)).toHaveLength(1);
  const folded = server.requests.find(({ extendsPrevious }) => !extendsPrevious);
  expect(folded.results).toHaveLength(10 + 3);
  expect(folded.usage.input).toBeLessThan(15_000);
  for (const kept of ["The task.", "body-skill", "body-tasks", "body-failure"]) expect(last.text).toContain(kept);
  for (const gone of ["body-old-", "body-argument", "body-s1 "]) expect(last.raw).not.toContain(gone);
  const prose = last.messages.flatMap(({ role, text }) => (role === "assistant" ? text.split("\n\n") : []));
  expect(prose.filter(Boolean)).toEqual(steps(38).map(({ text }) => text));
  expect(last.text).toContain("r7 work s1 tokens=1000 → 40 lines");
  expect(last.text).not.toContain("Continue.");
  expect(notices).toEqual([expect.stringMatching(/^Folded \d+ old calls: about .*K → .*K tokens/)]);

  const { results } = await turn(
    "Again.",
    recall({ id: "[r7]" }),
    recall({ id: "r6.args" }),
    recall({ query: "body-s2" }),
  );
  const [result, given, found] = results.slice(-3).map(({ text }) => text.replace(/^\[r\d+\] /, ""));
  expect(result).toBe(filler("s1", 1000));
  expect(JSON.parse(given).payload).toBe(filler("argument", 2000));
  expect(found).toMatch(/^r8 line 1: body-s2 line 1/);
});

test("a fold waits until it has been paid for, unless the cache has expired anyway", async () => {
  const { turn, edits } = await rig({ config: EXTREME });
  await turn("Go.", ...steps(13, 2000));
  await turn("More.");
  expect(await edits()).toEqual([]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 6 * 60_000 });
  expect((await turn("Later.")).results).toHaveLength(10);
});

test("a fold behind a long document waits for the whole rewrite to be paid, since Anthropic would charge it", async () => {
  const { turn, edits } = await rig();
  await turn(filler("document", 60_000), ...steps(24));
  expect(await edits()).toEqual([]);
});

test("without recall nothing is folded, /context says why, and a summary does not mention the tool", async () => {
  const { turn, edits, session } = await rig({ toolFilter: [], tools: [], config: { max_input_tokens: 20_000 } });
  const unknown = () => calls(work("unknown", 25, { payload: filler("argument", 1000) }));
  const last = await turn("Go.", ...Array.from({ length: 20 }, unknown));
  expect(await edits()).toEqual(["summary"]);
  expect(last.text).not.toContain("recall");
  expect((await session.command("/context")).text).toContain("recall is not among the tools");
});

test("recall pages and searches a written file by its own lines, and quotes only part of a long line", async () => {
  const { turn } = await rig();
  const payload = `C:\\new\n\n${filler("file", 1000)}\n${"x".repeat(9000)}needle${"y".repeat(9000)}`;
  const asked = [{ limit: 3 }, { offset: 4 }, { query: "file line 7 " }, { query: "needle" }];
  const written = work("written", 25, { payload });
  const { results } = await turn("Go.", calls(written), ...asked.map((given) => recall({ id: "r1.args", ...given })));
  const [head, rest, line, part] = results.slice(1).map(({ text }) => text.replace(/^\[r\d+\] /, ""));
  expect(head.replace("\n[Lines 1-3 of 43. Offset 4 reads on.]", "") + rest).toBe(JSON.stringify(written.arguments));
  expect(line).toMatch(/^9: body-file line 7 \.+\\n\n$/);
  expect(part).toMatch(/^43: …x{300}needley{294}…\n$/);
});

test("/search keeps anyone but an administrator to their own conversation", async () => {
  const { turn, session } = await rig();
  const { journal } = session.host;
  const { id } = await journal.create({ cwd: "/elsewhere" });
  await (await journal.own(id)).append([{ type: "note", label: "n1", text: "A zebra elsewhere." }]);
  const guest = { door: "matrix", sender: "@guest:example.org", role: "normal" };
  const search = async () => (await send(session.port, guest, { type: "command", line: "/search zebra" })).text;
  expect(await search()).toBe('No conversation holds "zebra".');
  await turn("A zebra here.");
  expect(await search()).toMatch(/^.*\n {2}u1: A zebra here\.$/);
});

test("an undone fold is not made again until the context has grown", async () => {
  const { turn, session, edits } = await rig({ config: EXTREME });
  await turn("Go.", ...steps(20, 1000).map((_, at) => calls(work(at ? "small" : "large", at ? 50 : 22_000))));
  expect((await session.command("/context undo")).text).toMatch(/^Undid the last fold/);
  expect((await turn("More.", ...steps(3))).text).toContain("body-large");
  expect(await edits()).toEqual(["fold", "undo"]);
});

test.each([
  ["pruner.mode off", { pruner: { mode: "off" } }],
  ["retain_turns", { ...EXTREME, context_edit: { retain_turns: 1 } }],
  ["the clm strategy", { ...EXTREME, context_edit: { enabled: true, strategy: "clm" } }],
])("nothing is folded with %s", async (_, config) => {
  const { turn, edits } = await rig({ config });
  await turn("Go.", calls(work("large", 40_000)));
  await turn("More.", ...steps(14, 25));
  expect(await edits()).toEqual([]);
});

test("the indexes of a long run stay bounded, and what they no longer list is still recalled", async () => {
  const { turn, server } = await rig({ config: EXTREME });
  const batch = (step) =>
    calls(...Array.from({ length: 20 }, (_, at) => work(`${"long/path/".repeat(6)}${step}-${at}`, 100)));
  const last = await turn("Go.", ...Array.from({ length: 30 }, (_, step) => batch(step)), recall({ id: "r1" }));
  expect(last.text.match(/no longer listed/g)).toHaveLength(1);
  expect(last.text).not.toMatch(/^r1 work/m);
  expect(last.text.match(/^r\d+ work/gm).length).toBeLessThan(350);
  expect(last.lastText).toContain("0-0 line 1");
  expect(Math.max(...server.requests.map(({ usage }) => usage.input))).toBeLessThan(45_000);
});

test("recall pages an original, finds lines in it, and sees only its own conversation", async () => {
  const { turn, session } = await rig();
  const { id } = await session.host.journal.create({ cwd: "/elsewhere" });
  await (await session.host.journal.own(id)).append([{ type: "note", label: "n1", text: "A zebra elsewhere." }]);
  const asked = [
    { id: "r1", offset: 3, limit: 2 },
    { id: "r1", query: "LINE 40" },
    { query: "zebra" },
    { id: "r99" },
    {},
  ];
  const { results } = await turn("Go.", calls(work("a")), ...asked.map(recall));
  expect(results.slice(1).map(({ text }) => text.replace(/\.{2,}/g, ""))).toEqual([
    "[r2] body-a line 3 \nbody-a line 4 \n\n[Lines 3-4 of 40. Offset 5 reads on.]",
    "[r3] 40: body-a line 40 \n",
    '[r4] Nothing in this conversation holds "zebra".',
    expect.stringContaining("Nothing has the id r99"),
    expect.stringContaining("Give an id"),
  ]);
  expect((await session.command("/search zebra")).text).toContain("n1: A zebra elsewhere.");
});

test("pruner.by model asks the main model at the trigger, on its cached prompt", async () => {
  const { turn, edits, server } = await rig({ config: { pruner: { mode: "extreme", by: "model" } } });
  const last = await turn("Go.", calls(work("large", 21_000)), calls(work("b")), calls(edit("drop", { ids: ["r1"] })));
  expect(server.requests[2]).toMatchObject({
    extendsPrevious: true,
    lastText: expect.stringMatching(/shrink it.*\n.*\nr1 21K work large/),
  });
  expect(last.text).not.toMatch(/body-large|shrink it/);
  expect(await edits()).toEqual(["model"]);
});

test("a main model that ignores the request twice is folded by rule", async () => {
  const { turn, edits, server } = await rig({ config: { pruner: { mode: "extreme", by: "model" } } });
  const last = await turn("Go.", ...steps(23));
  expect(server.requests.filter(({ lastText }) => lastText.includes("shrink it"))).toHaveLength(2);
  expect(await edits()).toEqual(["fold"]);
  expect(last.text).not.toContain("shrink it");
});

test.each([
  ["its edit is applied", [calls(edit("drop", { ids: ["r1-r12"] }))], "model"],
  ["two failures fold by rule", [calls(edit("drop", { ids: ["u1"] })), "No."], "fold"],
])("pruner.model decides from a plain rendering, and %s", async (_, answers, reason) => {
  const { turn, edits, server, session } = await rig({ config: EXTREME });
  expect((await session.command("/pruner small")).text).toContain("past 20K tokens, by small");
  const last = await turn("Go.", ...steps(12), calls(work("large", 9000)), ...answers);
  const asked = server.requests.filter(({ model }) => model === "small");
  expect(asked).toHaveLength(answers.length);
  expect(asked[0]).toMatchObject({
    calls: [],
    tools: [{ name: "edit_context" }],
    text: expect.stringContaining("[r1] work"),
  });
  expect(await edits()).toEqual([reason]);
  expect(last.text).not.toContain("body-s1 ");
});

test("pruner.provider serves pruner.model", async () => {
  await using other = await startModelServer({ script: [calls(edit("drop", { ids: ["r1"] }))] });
  const env = { OPENAI_BASE_URL: other.baseUrl("responses"), OPENAI_API_KEY: "dummy" };
  const pruner = { mode: "extreme", provider: "openai", model: "small" };
  const { turn, edits } = await rig({ env, config: { pruner } });
  await turn("Go.", calls(work("large", 21_000)), calls(work("b")));
  expect([other.requests, await edits()]).toMatchObject([[{ wire: "responses", model: "small" }], ["model"]]);
});
