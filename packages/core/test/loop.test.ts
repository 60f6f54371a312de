import { CambiumError, ProviderError, replay, UNKNOWN_USAGE } from "@cambium/protocol";
import { describe, expect, test } from "vitest";
import { aborted, call, heard, rig, say, tool, verdict } from "./rig.ts";

const READ = [{ kind: "read", path: "file" }];
const usage = (input_tokens, cost_usd = null) => ({ ...UNKNOWN_USAGE, input_tokens, output_tokens: 10, cost_usd });

describe("calls", () => {
  test("reads run together, and a write waits for those before it and holds back those after", async () => {
    const order = [];
    const bothStarted = Promise.withResolvers();
    const read = tool(
      "read",
      async ({ tag }) => {
        order.push(`start ${tag}`);
        if (tag === "b") bothStarted.resolve();
        await bothStarted.promise;
        order.push(`end ${tag}`);
      },
      READ,
    );
    const write = tool("write", async ({ tag }) => {
      order.push(`start ${tag}`);
      await new Promise(setImmediate);
      order.push(`end ${tag}`);
    });
    const batch = [
      ["read", "a"],
      ["read", "b"],
      ["write", "c"],
      ["write", "d"],
      ["read", "e"],
    ].map(([name, tag]) => call(name, { tag }));
    const { ask } = await rig([batch, "Done."], { tools: [read, write] });

    expect(await ask("Go.")).toMatchObject({ status: "done", text: "Done." });
    expect(order.join()).toBe("start a,start b,end a,end b,start c,end c,start d,end d,start e,end e");
  });

  test("a call is committed before it runs", async () => {
    let last: unknown;
    const write = tool("write", async (_, { session }) => {
      last = (await session.journal.after(session.info.id, 0)).at(-1);
    });
    await (await rig([[call("write")], "Done."], { tools: [write] })).ask("Go.");
    expect(last).toMatchObject({ type: "call_start", call: "r1", allowedBy: "test" });
  });

  test("unknown tools, bad arguments, cut-off calls and thrown errors go back to the model", async () => {
    let runs = 0;
    const tools = [tool("write", () => String(++runs)), tool("broken", () => Promise.reject(new Error("It broke.")))];
    const batch = [
      call("nope"),
      call("write", { tag: 1 }),
      { ...call("write"), invalid: "Cut off." },
      call("broken"),
      call("write", { tag: null }),
    ];
    const { ask, results } = await rig([batch, "Sorry."], { tools });

    expect((await ask("Go.")).status).toBe("done");
    expect((await results()).map(({ outcome, text }) => `${outcome}: ${text}`)).toEqual([
      'error: Unknown tool "nope". Available tools: write, broken.',
      expect.stringMatching(/^error: Invalid arguments for write.*tag: .*expected string/),
      "error: Cut off.",
      "error: It broke.",
      "ok: 1",
    ]);
  });

  test("a tool that returns no text fails its call, not the turn", async () => {
    const { ask, results } = await rig([[call("odd")], "Sorry."], { tools: [tool("odd", () => ({ value: 1 }))] });
    expect((await ask("Go.")).status).toBe("done");
    expect(await results()).toMatchObject([{ outcome: "error", text: "The tool odd must return { text: string }." }]);
  });

  test("long output is capped for the model and kept whole in the journal", async () => {
    const text = Array.from({ length: 300 }, (_, line) => `line ${line + 1}`).join("\n");
    const tools = [tool("long", () => text), tool("raised", () => text)];
    const settings = { tool_output_caps: { raised: { max_lines: 400 } } };
    const { ask, results, journal } = await rig([[call("long"), call("raised")], "Done."], { tools, settings });
    await ask("Go.");
    const [long, raised] = await results();

    expect(long.text).toMatch(
      /^line 1\n.*line 20\n\[.* in lines 21-270 of 300 are not shown\..*\]\nline 271\n.*line 300$/s,
    );
    expect(Buffer.from(await journal.getBlob(long.full)).toString()).toBe(text);
    expect(raised.text).toBe(text);
  });

  test("max_tool_output_chars lowers every cap but those that tool_output_caps sets", async () => {
    const text = "x".repeat(3000);
    const tools = [tool("lowered", () => text), tool("named", () => text)];
    const settings = { max_tool_output_chars: 1000, tool_output_caps: { named: { max_chars: 4000 } } };
    const { ask, results } = await rig([[call("lowered"), call("named")], "Done."], { tools, settings });
    await ask("Go.");
    const [lowered, named] = await results();

    expect(lowered.text).toContain("are not shown");
    expect(lowered.text.match(/x{2,}/g).join("").length).toBeLessThanOrEqual(1000);
    expect(named.text).toBe(text);
  });

  test("a dry run previews calls and runs none, and a denied call is still refused", async () => {
    const write = { ...tool("write", () => expect.unreachable()), preview: async () => ({ diff: "+new" }) };
    const gate = { decide: async ({ arguments: args }) => verdict(args.tag ?? "ask") };
    const { ask, results } = await rig([[call("write"), call("write", { tag: "deny" })], "Done."], {
      tools: [write],
      gate,
      settings: { dry_run: true },
    });
    await ask("Go.");
    expect(await results()).toMatchObject([{ outcome: "skipped", display: { diff: "+new" } }, { outcome: "refused" }]);
  });

  test("features wrap a call from the outside in, and hear how the turn ended", async () => {
    const ends = [];
    const wrap = (name) => ({ aroundCall: async (_, run) => ({ text: `${name}(${(await run()).text})` }) });
    const features = [wrap("a"), wrap("b"), { afterTurn: async ({ status }) => void ends.push(status) }];
    const { ask, results } = await rig([[call("write")], "Done."], { tools: [tool("write", () => "x")], features });
    await ask("Go.");
    expect((await results())[0].text).toBe("a(b(x))");
    expect(ends).toEqual(["done"]);
  });
});

describe("an empty reply", () => {
  const tools = [tool("write", () => "x")];

  test("is asked for once more", async () => {
    const { ask, requests } = await rig([[], [call("write")], " ", "Done."], { tools });
    expect(await ask("Go.")).toMatchObject({ status: "done", text: "Done." });
    expect(heard(requests[3]).filter((text) => text.includes("was empty"))).toHaveLength(2);
  });

  test("that comes twice leaves the turn incomplete, so that commentary is not taken for the answer", async () => {
    const { ask } = await rig([[say("Let me see."), call("write")], [], []], { tools });
    expect(await ask("Go.")).toMatchObject({
      status: "incomplete",
      text: "Let me see.",
      reason: expect.stringContaining("empty"),
    });
  });
});

test("a turn that cannot be set up fails, and its message does not run later", async () => {
  const prompts = [() => Promise.reject(new Error("No template.")), () => "Be brief."];
  const { ask, requests } = await rig(["Done."], { system: () => prompts.shift()() });
  expect(await ask("First.")).toMatchObject({ status: "failed", reason: "No template." });
  expect((await ask("Second.")).text).toBe("Done.");
  expect(requests.map(heard)).toEqual([["Second."]]);
});

test.each([
  [["recall"], 'recall {"id":"r1"'],
  [[], "Ask for less"],
])("with %j among the tools, a cut result says %s", async (names, remedy) => {
  const tools = ["write", ...names].map((name) => tool(name, () => "line\n".repeat(99)));
  const { ask, results } = await rig([[call("write")], "Done."], { tools });
  await ask("Go.");
  expect((await results())[0].text).toContain(remedy);
});

describe("interruption", () => {
  test("each call of an interrupted batch gets exactly one result, and the next turn works", async () => {
    const running = Promise.withResolvers();
    const write = tool("write", ({ tag }, { signal }) => {
      if (tag === "first") return "done";
      running.resolve();
      return aborted(signal);
    });
    const { ask, submit, results } = await rig(
      [[call("write", { tag: "first" }), call("write"), call("write")], "Back."],
      { tools: [write] },
    );
    const turn = ask("Go.");
    await running.promise;
    await submit({ type: "cancel" });

    expect((await turn).status).toBe("cancelled");
    expect((await results()).map(({ outcome }) => outcome)).toEqual(["ok", "interrupted", "skipped"]);
    expect((await ask("Again.")).text).toBe("Back.");
  });

  test("text that was shown before an interrupt stays in the conversation, even if the provider ignores the signal", async () => {
    const stream = (_, { emit }) => {
      emit({ type: "delta", kind: "text", text: "Abandoned" });
      emit({ type: "discard" });
      emit({ type: "delta", kind: "text", text: "Half a th" });
      session.interrupt();
      return new Promise(() => undefined);
    };
    const { ask, session, entries } = await rig([stream]);
    expect(await ask("Go.")).toMatchObject({ status: "cancelled", text: "Half a th" });
    expect(await entries("reply")).toMatchObject([{ stop: "interrupted", blocks: [say("Half a th")] }]);
  });
});

describe("limits", () => {
  test("the turn limit stops with the last progress, and a later turn goes on", async () => {
    const script = [[say("Looking."), call("write")], [call("write")], "Done."];
    const { ask, requests } = await rig(script, { tools: [tool("write", () => "ok")], settings: { max_turns: 2 } });
    expect(await ask("Go.")).toMatchObject({
      status: "incomplete",
      text: "Looking.",
      reason: expect.stringContaining("--max-turns"),
    });
    expect(requests).toHaveLength(2);
    expect((await ask("Continue.")).status).toBe("done");
  });

  const price = { input: 1e6, output: 0, cache_read: 0, cache_write: 0 };
  test.each([
    ["reported cost", { max_cost: 1 }, usage(10, 1.5)],
    ["estimated cost", { max_cost: 1 }, UNKNOWN_USAGE],
    ["reported tokens", { max_total_tokens: 100 }, usage(95)],
    ["estimated tokens", { max_total_tokens: 5 }, UNKNOWN_USAGE],
  ])("%s stops the run before the next request", async (_, settings, usage) => {
    const { ask, requests } = await rig([{ blocks: [call("write")], usage }], {
      tools: [tool("write", () => "ok")],
      settings,
      price,
    });
    expect((await ask("Go.")).status).toBe("incomplete");
    expect((await ask("More.")).status).toBe("incomplete");
    expect(requests).toHaveLength(1);
  });

  test("a cost limit refuses a model without a price", async () => {
    const { ask, requests } = await rig([], { settings: { max_cost: 1 } });
    expect(await ask("Go.")).toMatchObject({ status: "failed", error: { code: "config" } });
    expect(requests).toEqual([]);
  });
});

describe("recovery", () => {
  const needs =
    (tokens) =>
    ({ maxTokens = 4096 }) => ({
      blocks: [say(maxTokens < tokens ? "Part" : "Whole")],
      stop: maxTokens < tokens ? "length" : "end",
      maxTokens,
      usage: usage(5),
    });

  test("a cut-off reply is asked for again with twice the budget, which is then remembered", async () => {
    const { ask, requests, session } = await rig(Array(5).fill(needs(10_000)));
    expect(await ask("Go.")).toMatchObject({ status: "done", text: "Whole", usage: { input_tokens: 15 } });
    await ask("Again.");
    await session.configure({ maxTokens: 20_000 });
    await ask("Once more.");
    expect(requests.map(({ maxTokens }) => maxTokens)).toEqual([undefined, 8192, 16_384, 16_384, 20_000]);
  });

  test("the budget grows no further than output_retry_max_tokens", async () => {
    const { ask, requests } = await rig(Array(3).fill(needs(10_000)), { settings: { output_retry_max_tokens: 6000 } });
    expect((await ask("Go.")).status).toBe("incomplete");
    expect(requests.map(({ maxTokens }) => maxTokens)).toEqual([undefined, 6000]);
  });

  test.each([
    ["an explicit budget is the ceiling", { settings: { max_tokens: 4096 } }],
    ["retries are off", { settings: { output_retries: 0 } }],
    ["a door has shown the text", { streaming: true }],
  ])("the partial text is kept and the turn stops when %s", async (_, options) => {
    const { ask, requests } = await rig([needs(10_000)], options);
    expect(await ask("Go.")).toMatchObject({
      status: "incomplete",
      text: "Part",
      reason: expect.stringContaining("/max-tokens"),
    });
    expect(requests).toHaveLength(1);
  });

  test("calls that are cut off again and again end the turn", async () => {
    const cut = { blocks: [{ ...call("write"), invalid: "Cut off." }], stop: "length" };
    const { ask, requests } = await rig([cut, cut, cut], { settings: { output_retries: 1 } });
    expect((await ask("Go.")).status).toBe("incomplete");
    expect(requests).toHaveLength(2);
  });

  test("rejected thinking is dropped for good and the request is sent once more", async () => {
    const stale = () => Promise.reject(new ProviderError("stale_thinking", "Bound to another conversation."));
    const { ask, requests } = await rig([
      [{ type: "thinking", text: "Hm." }, say("One.")],
      stale,
      "Two.",
      stale,
      stale,
    ]);
    await ask("First.");
    expect((await ask("Second.")).text).toBe("Two.");
    expect(requests[2].messages[1].blocks).toEqual([say("One.")]);
    expect(await ask("Third.")).toMatchObject({
      status: "failed",
      error: { code: "provider", kind: "stale_thinking" },
    });
  });

  test("an overflow is sent again only if a feature has made the view smaller", async () => {
    const overflow = () => Promise.reject(new ProviderError("overflow", "Too long."));
    const dropFirst = async ({ session, overflow }) => {
      if (overflow && session.state.messages[0].label === "u1")
        await session.append([{ type: "edit", reason: "test", changes: [{ targets: ["u1", "m1"] }] }]);
    };
    const { ask, requests } = await rig(["One.", overflow, "Two.", overflow], {
      features: [{ beforeRequest: dropFirst }],
    });
    await ask("First.");
    expect((await ask("Second.")).text).toBe("Two.");
    expect(heard(requests[2])).toEqual(["Second."]);
    expect((await ask("Third.")).error.kind).toBe("overflow");
  });

  test("a paused reply is continued", async () => {
    const { ask } = await rig([{ blocks: [say("Searching.")], stop: "pause" }, "Found."]);
    expect(await ask("Go.")).toMatchObject({ status: "done", text: "Found." });
  });

  test("a failed write stops the turn before any further effect, and the session works once writes do", async () => {
    const { openJournal } = await import("@cambium/journal");
    const real = await openJournal();
    let full = false;
    const own = async (id) => {
      const owner = await real.own(id);
      return {
        ...owner,
        append: (...args) =>
          full ? Promise.reject(new CambiumError("journal", "The disk is full.")) : owner.append(...args),
      };
    };
    let runs = 0;
    const write = tool("write", () => {
      runs += 1;
      full = true;
    });
    const { ask, results } = await rig([[call("write"), call("write")], "Back."], {
      tools: [write],
      journal: { ...real, own },
    });

    await expect(ask("Go.")).rejects.toThrow("The disk is full.");
    full = false;
    expect((await ask("Again.")).text).toBe("Back.");
    expect(runs).toBe(1);
    expect((await results()).map(({ outcome }) => outcome)).toEqual(["unknown", "skipped"]);
  });
});

describe("the prompt", () => {
  test("a tool that is ruled out stays listed and is refused; a new tool is a refresh", async () => {
    const tools = [tool("a", () => "ok"), tool("b", () => "ok")];
    const { ask, entries, results } = await rig(["One.", [call("b")], "Two.", "Three."], { tools });
    await ask("First.");
    tools.pop();
    await ask("Second.");
    expect(await entries("setup")).toHaveLength(1);
    expect((await results())[0].text).toContain("turned off");
    tools.push(tool("c", () => "ok"));
    await ask("Third.");
    expect((await entries("setup")).at(-1).tools.map(({ name }) => name)).toEqual(["a", "c"]);
  });

  test("an invalid edit is rejected and leaves no entry", async () => {
    const { ask, session, entries } = await rig(["One."]);
    await ask("First.");
    await expect(
      session.context.append([{ type: "edit", reason: "test", changes: [{ targets: ["u1", "r9"] }] }]),
    ).rejects.toThrow("r9");
    expect(await entries("edit")).toEqual([]);
  });

  test("labels and usage keep growing after a rewind, which can itself be undone", async () => {
    const step = { blocks: [call("write")], usage: usage(100) };
    const { ask, session, entries, requests } = await rig(["One.", step, "Two.", step, "Three."], {
      tools: [tool("write", () => "ok")],
    });
    await ask("First.");
    await ask("Second.");
    await session.context.rewind((await entries("turn_start"))[1].parent);
    await ask("Instead.");
    expect(heard(requests.at(-1))).toEqual(["First.", "Instead."]);
    expect((await entries("result")).map((result) => result.call)).toEqual(["r1", "r2"]);
    expect(session.context.state.usage.input_tokens).toBe(200);

    await session.context.rewind((await entries("rewind"))[0].from);
    expect(heard(session.context.state)).toEqual(["First.", "Second."]);
    expect(session.context.state).toEqual(await replay(session.context.history()));
  });

  test("a long session resumes from its checkpoint in the state that a full replay gives", async () => {
    const first = await rig([...Array(200).fill([call("write")]), "Done."], { tools: [tool("write", () => "ok")] });
    await first.ask("Go.");
    await first.session.close();
    const journal = { ...first.journal, branch: () => expect.unreachable() };
    const { state } = (await rig([], { journal })).session.context;
    expect(state).toEqual(first.session.context.state);
    expect(state).toEqual(await replay(first.journal.branch(state.head)));
  });
});
