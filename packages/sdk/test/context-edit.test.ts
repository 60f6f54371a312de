import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { calls, edit, rig, steps, work } from "./context-rig.ts";

const ALWAYS = { enabled: true, cadence: "always" };
const editing = (more = {}, config = {}) => rig({ config: { context_edit: { ...ALWAYS, ...more }, ...config } });
const offers = ({ tools }) => tools.some(({ name }) => name === "edit_context");

test("a batch of drop, replace, keep and note is one edit, made after the batch and reported", async () => {
  const { turn, edits } = await editing();
  const batch = calls(
    edit("drop", { ids: ["r1", "m1"] }),
    edit("replace", { ids: ["r2", "r3"], text: "Both were fine." }),
    edit("keep", { ids: ["r4"], lines: "2-3, 40" }),
    edit("note", { text: "First note." }),
    work("beside"),
  );
  const last = await turn("The task.", ...steps(4), batch);
  expect(await edits()).toEqual(["model"]);
  expect(last.text).not.toMatch(/Step s1|body-s[123] /);
  expect(last.results[0].text).toMatch(/^\[r2\] .*Both were fine\.$/);
  expect(last.results[1].text.match(/line \d+ |…/g)).toEqual(["line 2 ", "line 3 ", "…", "line 40 "]);
  expect(last.text).toMatch(/First note\..*The task\..*body-beside/s);
  expect(last.lastText).toMatch(/Edited the context \(drop, replace, keep, note\): about 5\.\dK → 1\.\dK tokens/);

  await turn("Next.", calls(edit("note", { text: "Second note." })));
  const notes = (await turn("Last.")).text.match(/working note:\n.*/g);
  expect(notes).toEqual(["working note:\nSecond note."]);
});

test.each([
  ["overlap", [edit("drop", { ids: ["r2"] }), edit("replace", { ids: ["r2"], text: "x" })], "r2 is named twice"],
  ["name something stale", [edit("drop", { ids: ["r77"] })], "r77 is not in the context"],
  ["name a human message", [edit("drop", { ids: ["u1"] })], "u1 is the latest human message"],
  ["name the current batch", [edit("drop", { ids: ["r4"] })], "r4 belongs to the newest batch"],
  ["lack text", [edit("replace", { ids: ["r2"] })], "replace needs text"],
  ["name no lines", [edit("keep", { ids: ["r2"], lines: "900" })], "no lines 900"],
  ["are malformed", [edit("erase")], "Invalid arguments"],
])("requests that %s reject the whole batch", async (_, bad, problem) => {
  const { turn, edits } = await editing();
  const last = await turn("Go.", ...steps(3, 100), calls(edit("drop", { ids: ["r1"] }), ...bad));
  expect(last.lastText).toContain(problem);
  expect(last.lastText).toContain("rejected and nothing changed");
  expect(last.extendsPrevious).toBe(true);
  expect((await turn("More.")).lastText).toBe("More.");
  expect(await edits()).toEqual([]);
});

test("list names what may be edited, and retain_turns keeps recent turns out of it", async () => {
  const { turn } = await editing({ retain_turns: 1 });
  await turn("One.", ...steps(1, 100, "a"));
  await turn("Two.", ...steps(1, 100, "b"));
  const { results } = await turn("Three.", calls(edit("list"), edit("drop", { ids: ["r2"] })));
  expect(results.at(-2).text.match(/^[rmu]\d+/gm)).toEqual(["m1", "r1", "m2"]);
  expect(results.at(-1).text).toContain("r2 is in a turn that retain_turns keeps");
});

test("the pressure cadence refuses edits until the model has been told, once, that the window is filling", async () => {
  const { turn, server, edits } = await editing({ cadence: "pressure", strategy: "clm" }, { max_input_tokens: 10_000 });
  const drop = calls(edit("drop", { ids: ["r1"] }));
  const last = await turn("Go.", calls(work("a", 4000)), drop, calls(work("b", 3500)), calls(work("c", 25)), drop);
  expect(server.requests[2].lastText).toContain("allowed once the context is 75% full");
  expect(server.requests.filter(({ lastText }) => lastText.includes("Make room")).map(({ index }) => index)).toEqual([
    3,
  ]);
  expect(await edits()).toEqual(["model"]);
  expect(last.text).not.toMatch(/body-a|Make room/);
});

test("under clm an overflow is an error that says what to do, and nothing is summarised", async () => {
  const { turn, summaries } = await rig({
    window: 20_000,
    config: { max_tokens: 100, context_edit: { ...ALWAYS, strategy: "clm" } },
  });
  await expect(turn("Go.", ...steps(3, 8000))).rejects.toThrow("use /compact");
  expect(summaries()).toEqual([]);
});

test("/context-edit switches one session, and its children follow it", async () => {
  const { turn, session, server } = await rig();
  expect(offers(await turn("Off."))).toBe(false);
  expect((await session.command("/context-edit on")).text).toContain("Context editing is on (pressure, hybrid)");
  expect(offers(await turn("On."))).toBe(true);
  await (await session.port.context.spawn({ kind: "subagent" })).run("Child.");
  expect(offers(server.requests.at(-1))).toBe(true);
  expect((await session.host.open()).context.tools.map(({ name }) => name)).not.toContain("edit_context");

  await session.command("/context-edit off");
  expect((await turn("Off.", calls(edit("list")))).lastText).toContain("has been turned off");
  expect((await session.command("/context-edit maybe")).text).toContain("on|off|status");
});

test("invalid settings warn and turn editing off", async () => {
  const { turn, session } = await editing({ cadence: "often" });
  expect(session.warnings).toEqual([expect.stringMatching(/context_edit\.cadence.*turned off/)]);
  expect(offers(await turn("Go."))).toBe(false);
});

describe("the vault", () => {
  function vaultWith(schema) {
    const vault = mkdtempSync(join(tmpdir(), "vault-"));
    if (schema !== undefined) writeFileSync(join(vault, "schema.md"), schema);
    return vault;
  }
  const retire = calls(edit("drop", { ids: ["u1", "m1-m2", "r1"], text: "Closed: [apples]" }));

  test("takes an old turn before it leaves the context, and a second filing reuses the files", async () => {
    const vault = vaultWith("# Schema");
    const { turn, session } = await rig({
      apiKey: "key-0123456789abcdef",
      config: { context_edit: ALWAYS, context_vault: vault },
    });
    await turn("About apples.\n```\nkey-0123456789abcdef", ...steps(1, 100));
    const last = await turn("About pears.", retire);
    expect(last.text).not.toMatch(/About apples|body-s1/);
    await session.command("/context undo");
    await turn("Again.", retire);

    const [json, page, ...others] = readdirSync(join(vault, "raw/chats")).sort();
    const read = (...path) => readFileSync(join(vault, ...path), "utf8");
    expect([page, others]).toEqual([expect.stringMatching(/^clm-[0-9a-f]{64}\.md$/), []]);
    expect(last.lastText).toContain(join(vault, "raw/chats", page));
    expect(read("raw/chats", page)).toMatch(
      /^---\ntitle: "Closed: \[apples\]"\ntype: .*\nsource: .*\ndate: .*\ntags: .*````\nAbout apples.*body-s1/s,
    );
    expect(JSON.parse(read("raw/chats", json)).entries.map(({ id }) => id)).toEqual(["u1", "m1", "r1", "m2"]);
    expect(read("raw/chats", page) + read("raw/chats", json)).not.toContain("0123456789abcdef");
    expect(read("index.md")).toContain(`- [Closed: \\[apples\\]](raw/chats/${page})`);
    expect(read("log.md").match(/filed/g)).toHaveLength(1);
  });

  test("a failed filing rejects the edit, and the turn goes on", async () => {
    const vault = vaultWith("# Schema");
    mkdirSync(join(vault, "raw"));
    writeFileSync(join(vault, "raw/chats"), "A file in the way.");
    const { turn, edits } = await editing({}, { context_vault: vault });
    await turn("About apples.", ...steps(1, 100));
    expect((await turn("About pears.", retire)).text).toMatch(/About apples.*could not be filed/s);
    expect(await edits()).toEqual([]);
  });

  test("lets nobody reword a human message, and is not a child's", async () => {
    const { turn, session, server } = await editing({}, { context_vault: vaultWith("# Schema") });
    await turn("One.");
    const reword = calls(edit("replace", { ids: ["u1"], text: "Other." }));
    expect((await turn("Two.", reword, "Done.", "Done.", calls(edit("drop", { ids: ["u1"] })))).lastText).toContain(
      "never reworded",
    );
    const child = await session.port.context.spawn({ kind: "subagent" });
    await child.run("One.");
    await child.run("Two.");
    expect(server.requests.at(-1).lastText).toContain("u1 is a human message");
  });

  test.each([
    [undefined, "has no schema.md"],
    [Buffer.from("\ufeff--- \r\nadopted: true \r\n---\r\n", "utf16le"), "adopted read-only"],
  ])("that cannot be used warns and turns editing off", async (schema, problem) => {
    const { turn, notices } = await editing({}, { context_vault: vaultWith(schema) });
    expect(offers(await turn("Go."))).toBe(false);
    expect(notices).toEqual([expect.stringContaining(problem)]);
  });
});

test("a gateway that takes no note straight after a result is corrected once", async () => {
  const { turn, server } = await rig({ wire: "chat", config: { context_edit: ALWAYS } });
  const fault = { type: "status", status: 400, message: "Unexpected role 'user' after role 'tool'" };
  const last = await turn("Go.", ...steps(1, 100), calls(edit("drop", { ids: ["r1"] })), { fault });
  expect(server.requests.at(-2).messages.slice(-2)).toMatchObject([{ role: "tool" }, { role: "user" }]);
  expect(last.messages.slice(-3)).toMatchObject([{ role: "tool" }, { role: "assistant" }, { role: "user" }]);
});

test("replacing a call frees its long arguments too, and /context drop takes a range", async () => {
  const { turn, session } = await rig({ config: { context_edit: { enabled: true, cadence: "always" } } });
  const written = work("written", 25, { payload: "PAYLOAD\n".repeat(500) });
  const replace = calls(edit("replace", { ids: ["r1"], text: "Wrote it." }));
  const last = await turn("Go.", calls(written), calls(work("a"), work("b")), replace);
  expect(last.raw).not.toContain("PAYLOAD");
  expect(last.text).toMatch(/r1 work written.* Wrote it\./);
  expect((await session.command("/context drop r1-r3")).text).toMatch(/^Dropped r2, r3:/);
});
