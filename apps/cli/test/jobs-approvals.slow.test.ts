import { readFileSync } from "node:fs";
import { exchange, randomId } from "@cambium/protocol";
import { createSession } from "@cambium/sdk";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { call, cast, HANG, jobStage, NO_GIT, processesIn } from "./jobs-stage.ts";
import { ALLOW, stage } from "./start.ts";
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

const sendAs = ({ port }, origin, line) =>
  exchange(port, port.cursor, { type: "command", key: randomId(), origin, line }, () => {});

async function embedded(parts, options = {}) {
  const { script, seen } = cast(parts);
  const staged = await stage(script, { git: false });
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
  const refusal = await sendAs(session, origin, `/job resume ${id}`);
  expect(refusal).toMatchObject({ ok: false, text: expect.stringContaining("Only whoever asked") });

  const next = await start(`/job resume ${id}`);
  await waitFor(() => seen.mark.length === 4);
  expect(asked).toHaveLength(2);
  expect(server.requests[0].headers.authorization).toBe("Bearer dummy-key-0123");
  for (const pid of process.platform === "linux" ? processesIn(scratch) : [])
    expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).not.toContain("dummy-key");
  expect((await session.command(`/job cancel ${next}`)).text).toContain("is cancelled");
});

test("requests are answered by their ids, and a continuation has no more than the program that resumes it", async () => {
  const write = call("write_file", { path: "later", content: "" });
  const secret = { ...call("bash", { command: "echo dummy-key-0123 > c" }), usage: { input: 90_000 } };
  const config = { jobs: { max_active: 1, doer: { max_total_tokens: 80_000 } } };
  const { session, start, seen, scratch, run } = await embedded(
    { mark: [touch("a"), touch("b"), secret, write, touch("d"), "Done."] },
    { approve: () => new Promise(() => {}), config },
  );
  await using _ = session;
  const id = await start("/job start mark");
  const request = (count) =>
    waitFor(async () => seen.mark.length === count && (await session.command(`/job ${id}`)).data.request);
  const say = async (line) => (await session.command(line)).text;

  expect(await say("/job start more")).toContain("jobs.max_active");
  expect(await say("/job start --reveiw more")).toContain("no option --reveiw");
  expect(await say("/spawn --tools delegate more")).toContain("only a conversation can");
  expect(await say(`/job approve ${id}`)).toContain("not the job's");
  expect(await say(`/job approve ${await request(1)}`)).toContain("Approved bash");
  expect(await say(`/job deny ${await request(2)} not b`)).toContain("Refused bash");

  const held = await request(3);
  expect(seen.mark[2].lastText).toContain("not b");
  const remote = { door: "matrix", sender: "@operator:example.org", role: "admin" };
  for (const line of [`/job ${id}`, `/job approve ${held}`]) {
    const { text } = await sendAs(session, remote, line);
    expect([text.includes("holds a credential"), text.includes("dummy-key")]).toEqual([true, false]);
  }
  expect((await run(["jobs", "review"])).stdout).toMatch(/^Job \w+ has a request that holds a credential[^\n]*\n$/);
  expect((await run(["jobs", "approve", held])).code).toBe(0);
  const waited = await run(["jobs", "wait", id]);
  expect([waited.code, waited.stdout]).toEqual([3, expect.stringContaining("80000 (jobs.doer.max_total_tokens)")]);
  expect(["a", "b", "c"].filter(scratch.exists)).toEqual(["a", "c"]);
  await session.close();

  // Where it was asked for, this write would need a person. A pipe's default mode allows it.
  expect((await run(["jobs", "resume", id, "--tools", "write_file"])).code).toBe(0);
  expect(["later", "d"].filter(scratch.exists)).toEqual(["later"]);
  expect(seen.mark[5].lastText).toContain(`"bash" has been turned off`);
});

test("a stricter mode and a dry run each reach a job between its request and its call", async () => {
  const held = { ...touch("a"), fault: { type: "hang" } };
  const { start, run, reached, seen, scratch, server } = await jobStage({ mark: [held, held, "Blocked."] }, NO_GIT);
  const program = start(["--session", "k", "-p", "/job start mark", ...ALLOW]);
  for (const [at, line] of ["/dryrun on", "/permissions mode deny"].entries()) {
    await reached("mark", at + 1);
    await run(["--session", "k", "--attach", "-p", line]);
    server.release();
  }
  await program.exited;
  expect(seen.mark[1].lastText).toContain("Dry run: bash was not run");
  expect(seen.mark[2].lastText).toContain("mode is deny");
  expect(scratch.exists("a")).toBe(false);
});

test("a job that a person starts during /auto has the person's tools, not the run's", async () => {
  const { session, seen, start, ended, server } = await embedded(
    { auto: [HANG], look: ["Looked."] },
    { config: { tools: ["read_file", "bash"], approval_mode: "allow" } },
  );
  const run = session.command("/auto tidy up");
  await server.waitForRequest(1);
  await ended(await start("/job start look"));
  expect(seen.look[0].tools.map(({ name }) => name)).toContain("bash");
  await session.close();
  await run.catch(() => undefined);
});

inTerminal("cambium jobs review in a terminal", () => {
  test("y allows a call, Enter refuses one, and Ctrl-C leaves the request waiting", async () => {
    const { script, seen } = cast({ mark: [touch("one"), touch("two"), "Marked one."] });
    const { open, launch, run, scratch } = await terminalStage(script, NO_GIT);
    const pty = await open();
    await pty.enter("/job start mark");
    async function review(file, keys) {
      await waitFor(async () => (await run(["jobs", "review"])).stdout.includes(`touch ${file}`));
      const reviewer = launch(["jobs", "review"]);
      await reviewer.sees(new RegExp(`touch ${file}[^]*Allow it once\\? \\[y/N\\]`));
      reviewer.write(keys);
      return (await reviewer.exited).code;
    }
    expect(await review("one", KEYS.ctrlC)).toBe(130);
    expect(await review("one", "y\r")).toBe(0);
    expect(await review("two", KEYS.enter)).toBe(0);
    await waitFor(() => seen.mark.length === 3);
    expect(["one", "two"].filter(scratch.exists)).toEqual(["one"]);
  });
});
