import { defineCommand } from "@cambium/protocol";
import { describe, expect, test, vi } from "vitest";
import { connectSession } from "../src/index.ts";
import { ADMIN, aborted, call, GUEST, heard, rig, say, tool, verdict } from "./rig.ts";

const message = (text, delivery) => ({ type: "message", content: [say(text)], delivery });

/** A tool that runs until the test lets it end. */
function held() {
  const [started, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const hold = tool("hold", (_, { signal }) => {
    started.resolve();
    return Promise.race([released.promise, aborted(signal)]);
  });
  return { tools: [hold], started: started.promise, release: () => released.resolve("ok") };
}

describe("input during a turn", () => {
  test("steering and notes join the turn; queued input and a lesser sender's steering wait for its end, in order", async () => {
    const { tools, started, release } = held();
    const { ask, submit, session, requests, entries } = await rig([[call("hold")], "One.", "Two.", "Three."], {
      tools,
    });
    const turn = ask("Go.");
    await started;
    await submit(message("Queued.", "queue"));
    await submit(message("From a guest.", "steer"), GUEST);
    await submit(message("Steered.", "steer"));
    await session.context.note("A job ended.");
    release();

    expect((await turn).keys).toHaveLength(2);
    expect(heard(requests[1])).toEqual(["Go.", "Steered.", expect.stringContaining("A job ended.")]);
    await vi.waitFor(async () => expect(await entries("turn_end")).toHaveLength(3));
    expect(requests.slice(2).map((request) => heard(request).at(-1))).toEqual(["Queued.", "From a guest."]);
    expect((await entries("turn_start")).at(-1).origin).toEqual(GUEST);
  });

  test("steering that arrives with the final reply is answered in the same turn", async () => {
    const late = async () => {
      await submit(message("Also this.", "steer"));
      return "Done.";
    };
    const { ask, submit } = await rig([late, "That too."]);
    expect((await ask("Go.")).text).toBe("That too.");
  });

  test("a repeated key runs once, and a withdrawn message never", async () => {
    const { tools, started, release } = held();
    const { ask, submit, journal, session, requests } = await rig([[call("hold")], "One.", "Two."], { tools });
    expect(await submit({ ...message("Go."), key: "a" })).toBe(true);
    await started;
    expect(await submit({ ...message("Go."), key: "a" })).toBe(false);
    await submit({ ...message("Never mind."), key: "b" });
    expect(await journal.withdraw(session.id, "b")).toBe(true);
    release();
    await ask("Last.");
    expect(heard(requests.at(-1))).toEqual(["Go.", "Last."]);
  });

  test("a guest cannot cancel someone else's turn, but can their own", async () => {
    const first = held();
    const owners = await rig([[call("hold")], "Done."], first);
    const turn = owners.ask("Go.");
    await first.started;
    await owners.submit({ type: "cancel" }, GUEST);
    await vi.waitFor(async () => expect(await owners.journal.inbox(owners.session.id)).toEqual([]));
    first.release();
    expect((await turn).status).toBe("done");

    const second = held();
    const guests = await rig([[call("hold")]], second);
    const own = guests.ask("Go.", GUEST);
    await second.started;
    await guests.submit({ type: "cancel" }, GUEST);
    expect((await own).status).toBe("cancelled");
  });

  test("a client without ownership submits, and follows from any cursor", async () => {
    const { journal, session } = await rig(["Hello."]);
    const client = connectSession(journal, session.id);
    await client.submit({ ...message("Hi."), key: "k", origin: ADMIN });
    const types = [];
    for await (const { type } of client.follow(0)) if (types.push(type) && type === "turn_end") break;
    expect(types).toEqual(["settings", "setup", "turn_start", "input", "reply", "turn_end"]);
  });
});

describe("questions", () => {
  const asking = (extra = {}, remember = undefined) => ({
    tools: [tool("write", () => "written")],
    canAsk: true,
    gate: { decide: async () => verdict("ask", extra), remember },
  });

  test("only an admin's answer to the open question counts, and the first one wins", async () => {
    const remember = vi.fn();
    const { ask, submit, next, results, entries } = await rig(
      [[call("write")], "Done."],
      asking({ remember: ["write"] }, remember),
    );
    const turn = ask("Go.");
    const { question } = await next("question");
    await submit({ type: "answer", question, decision: "deny" }, GUEST);
    await submit({ type: "answer", question: "another", decision: "deny" });
    await Promise.all([
      submit({ type: "answer", question, decision: "session" }),
      submit({ type: "answer", question, decision: "deny" }),
    ]);
    await turn;
    expect(await results()).toMatchObject([{ outcome: "ok" }]);
    expect(await entries("answer")).toHaveLength(1);
    expect((await entries("call_start"))[0].allowedBy).toBe("owner");
    expect(remember.mock.calls[0][2]).toBe("session");
  });

  test("a local-only question ignores a remote door, and a refusal's reason reaches the model", async () => {
    const { ask, submit, next, results } = await rig([[call("write")], "Fine."], asking({ localOnly: true }));
    const turn = ask("Go.");
    const { question } = await next("question");
    await submit({ type: "answer", question, decision: "once" }, { ...ADMIN, door: "matrix" });
    await submit({ type: "answer", question, decision: "deny", reason: "Not that file." });
    expect(await turn).toMatchObject({ status: "done", refused: 1 });
    expect((await results())[0].text).toBe("The user refused this call: Not that file.");
  });

  test.each([
    ["nobody answers in time", { settings: { approval_timeout_sec: 0.01 } }, "nobody answered"],
    ["nobody can be asked", { canAsk: false }, "Nobody can be asked"],
  ])("the call is refused when %s", async (_, options, text) => {
    const { ask, results, session } = await rig([[call("write")], "Blocked."], { ...asking(), ...options });
    await ask("Go.");
    expect(await results()).toMatchObject([{ outcome: "refused", text: expect.stringContaining(text) }]);
    expect(session.context.state.question).toBeNull();
  });

  test("a turn that is continued after a crash reruns nothing and asks its open question again", async () => {
    const before = await rig([]);
    const blocks = ["r1", "r2"].map((label) => ({ ...call("write"), label }));
    await before.session.context.append([
      { type: "turn_start", key: "k", origin: ADMIN },
      { type: "input", label: "u1", key: "k", origin: ADMIN, content: [say("Go.")] },
      {
        type: "reply",
        label: "m1",
        model: before.session.context.state.settings.model,
        blocks,
        stop: "end",
        usage: before.session.context.state.usage,
      },
      { type: "call_start", call: "r1", allowedBy: "test" },
      { type: "question", question: "old", call: "r2", name: "write", arguments: {}, reason: "Because." },
    ]);
    const { cursor } = before.session;
    await before.session.close();

    const { next, submit, results } = await rig(["Done."], {
      ...asking(),
      journal: before.journal,
      continueTurn: true,
    });
    const { question } = await next("question", cursor);
    await submit({ type: "answer", question, decision: "once" });
    expect(await next("turn_end")).toMatchObject({ status: "done", keys: ["k"] });
    expect((await results()).map(({ outcome }) => outcome)).toEqual(["unknown", "ok"]);
  });
});

describe("commands", () => {
  const known = {
    "/now": defineCommand({ name: "now", description: "", immediate: true, run: async () => ({ text: "now" }) }),
    "/later": defineCommand({
      name: "later",
      description: "",
      run: async (_, { session }) => ({ text: `turn: ${session.state.turn}` }),
    }),
  };
  const commands = (line) => {
    if (!known[line]) throw new Error(`Unknown command ${line}.`);
    return { command: known[line], args: "" };
  };

  test("an immediate or unknown command is answered during a turn; any other waits for its end", async () => {
    const { tools, started, release } = held();
    const { ask, command } = await rig([[call("hold")], "Done."], { tools, commands });
    const turn = ask("Go.");
    await started;
    const later = command("/later");
    expect((await command("/now")).text).toBe("now");
    expect(await command("/nope")).toMatchObject({ ok: false, text: "Unknown command /nope." });
    release();
    await turn;
    expect((await later).text).toBe("turn: null");
  });

  test("a command that would ask runs for an admin and is refused for anyone else", async () => {
    const { command } = await rig([], { commands, gate: { decide: async () => verdict("ask") } });
    expect((await command("/now")).text).toBe("now");
    expect(await command("/now", GUEST)).toMatchObject({ ok: false, text: "!now was refused: Because." });
  });
});
