import { readFileSync } from "node:fs";
import { createSession } from "@cambium/sdk";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { call, cast, HANG, processesIn } from "./jobs-stage.ts";
import { stage } from "./start.ts";
import { count, IDLE, inTerminal, KEYS, terminalStage } from "./terminal-stage.ts";

const touch = (name) => call("bash", { command: `touch ${name}` });

inTerminal("in the terminal", () => {
  test("a job asks there or through cambium jobs, while the conversation goes on", async () => {
    const { script, seen } = cast({
      talker: [call("delegate", { task: "mark" }), "Sent.", "Still here."],
      mark: [touch("one"), touch("two"), "Marked one."],
    });
    const { open, run, scratch } = await terminalStage(script);
    const pty = await open();
    await pty.enter("Go");
    await pty.sees(/Allow bash for job/);
    pty.write("y");
    await pty.sees(/touch two[\s\S]*Allow bash for job/);
    pty.write(KEYS.esc);
    await pty.sees(/still waits[\s\S]*Ask anything/);
    await pty.enter("And you?");
    await pty.sees(/Still here/);
    const banners = count(pty.text(), "Cambium");
    await pty.enter("/clear");
    await pty.sees(() => count(pty.text(), "Cambium") > banners && IDLE.test(pty.screen()));
    await pty.enter("/jobs");
    await pty.sees(/waits for approval {2}mark/);

    const request = /request (\w+)/.exec((await run(["jobs", "review"])).stdout)?.[1];
    expect((await run(["jobs", "deny", request, "not", "that"])).code).toBe(0);
    await pty.sees(/is done[\s\S]*Marked one/);
    expect(["one", "two"].filter(scratch.exists)).toEqual(["one"]);
    expect(seen.mark[2].lastText).toContain("not that");
  });
});

async function embedded(parts, options = {}) {
  const { script, seen } = cast(parts);
  const staged = await stage(script);
  const { scratch, server } = staged;
  const session = await createSession({
    ...{ cwd: scratch.project, home: scratch.cambiumHome, env: { PATH: process.env.PATH, HOME: scratch.home } },
    ...{ provider: "openai_compatible", model: "scripted", baseUrl: server.baseUrl("chat"), apiKey: "dummy-key-0123" },
    ...options,
  });
  const ended = (id) => waitFor(async () => (await session.command(`/job ${id}`)).data.finished);
  const start = async (line) => /[0-9a-f]{12}(?!.*[0-9a-f]{12})/.exec((await session.command(line)).text)?.[0];
  return { ...staged, seen, session, ended, start };
}

test("an embedder answers for its job, a continuation asks again, and only the requester may ask for one", async () => {
  const asked = [];
  const approve = ({ arguments: { command } }) => asked.push(command) > 0 && "session";
  const config = { jobs: { doer: { max_turns: 2 } } };
  const { session, start, ended, seen, scratch, server } = await embedded(
    { mark: [touch("a"), touch("a"), touch("a"), HANG] },
    { approve, config },
  );
  await using _ = session;
  const id = await start("/job start mark");
  await ended(id);
  expect(asked).toHaveLength(1);

  const origin = { door: "matrix", sender: "@guest:example.org", role: "normal" };
  const { cursor } = session.port;
  await session.port.submit({ type: "command", key: "guest", origin, line: `/job resume ${id}` });
  for await (const item of session.port.follow(cursor)) {
    if (item.type !== "command_end") continue;
    expect(item).toMatchObject({ ok: false, text: expect.stringContaining("Only whoever asked") });
    break;
  }

  const next = await start(`/job resume ${id}`);
  await waitFor(() => seen.mark.length === 4);
  expect(asked).toHaveLength(2);
  expect(server.requests[0].headers.authorization).toBe("Bearer dummy-key-0123");
  for (const pid of process.platform === "linux" ? processesIn(scratch) : [])
    expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).not.toContain("dummy-key");
  expect((await session.command(`/job cancel ${next}`)).text).toContain("is cancelled");
});

test("tightening the conversation's mode reaches a job between its request and its call", async () => {
  const { session, start, ended, seen, scratch, server } = await embedded(
    { mark: [{ ...touch("a"), fault: { type: "hang" } }, "Blocked."] },
    { config: { approval_mode: "allow" } },
  );
  await using _ = session;
  const id = await start("/job start mark");
  await waitFor(() => seen.mark.length === 1);
  await session.command("/permissions mode deny");
  server.release();
  await ended(id);
  expect([scratch.exists("a"), seen.mark[1].lastText]).toEqual([false, expect.stringContaining("mode is deny")]);
});
