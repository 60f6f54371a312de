import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SAMPLE_FIX, waitFor } from "@cambium/testkit";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, HANG, jobStage, NO_GIT, processesIn } from "./jobs-stage.ts";
import { ALLOW } from "./start.ts";

const idIn = (text) => /Job ([0-9a-f]{12})/.exec(text)?.[1];
const write = (path) => call("write_file", { path, content: "x\n" });

test("a delegated fix is reviewed on a throw-away copy, and the conversation reads the result", async () => {
  const { run, scratch, server, seen, jobs } = await jobStage({
    talker: [
      call("delegate", { task: "fix the sum", review: true, attach_context: true }),
      call("job_status", { wait: true }),
      "Fixed and reviewed.",
    ],
    fix: [...SAMPLE_FIX.map((one) => ({ calls: [one] })), "It adds now.\nStopped at the limit of 3 model turns."],
    reviewer: [
      call("bash", { command: "node sum.test.js; touch litter; ls -A" }),
      call("verdict", { decision: "approve", findings: "The test passes." }),
      "Done.",
    ],
  });
  scratch.write("mine.txt", "The user's own change.\n");
  scratch.write(".env", "TOKEN=1\n");

  const { code, result } = await run(["-p", "Please mend it", "--output", "json", ...ALLOW]);

  expect([code, server.refusals]).toEqual([0, []]);
  expect(seen.fix[0].text).toContain("> User: Please mend it");
  expect(seen.reviewer[0].text).toMatch(/^-.*a - b.*\n\+.*a \+ b/m);
  expect(seen.reviewer[0].text).not.toContain("mine.txt");
  if (seen.reviewer[0].text.includes("throw-away copy")) {
    expect(seen.reviewer[1].lastText).toMatch(/1 test passed[\s\S]*litter/);
    expect(seen.reviewer[1].lastText).not.toContain(".env");
  }
  expect(scratch.exists("litter")).toBe(false);
  expect(seen.talker[2].lastText.match(/is done, review: approved/g)).toHaveLength(1);
  expect(await jobs()).toMatchObject([{ state: "done", review: { verdict: "approve", text: "The test passes." } }]);
  expect(result.usage.input_tokens).toBe(server.requests.reduce((sum, { usage }) => sum + usage.input, 0));

  await run(["--session", idIn(seen.talker[1].lastText), "-p", "/rewind 1 --yes", ...ALLOW]);
  expect(scratch.read("sum.js")).toContain("a - b");
  expect(await jobs()).toMatchObject([{ state: "done", finished: true }]);
});

test("a reviewer that only writes the word gives no verdict, and a failed job gets no review", async () => {
  const { run, seen, jobs } = await jobStage({
    talker: [
      { calls: ["one", "two"].map((task) => ({ name: "delegate", arguments: { task, review: true } })) },
      "Sent.",
    ],
    one: ["Nothing to do."],
    two: [{ fault: { type: "status", status: 400 } }],
    reviewer: ["VERDICT: approve"],
  });
  const { stdout, stderr } = await run(["-p", "Go"]);
  expect(stdout).toBe("Sent.\n");
  expect(stderr).toContain("review: no verdict");
  expect(await jobs()).toMatchObject([{ state: "done", review: { verdict: "none" } }, { state: "failed" }]);
  expect(seen.reviewer).toHaveLength(1);
});

test("where nothing may run, the reviewer only reads, and is told so", async () => {
  const { run, seen } = await jobStage({
    look: ["Nothing to do."],
    reviewer: [call("verdict", { decision: "request_changes", findings: "Nothing was done." }), "Done."],
  });
  const { stderr } = await run(["-p", "/job start --review look", "--approval-mode", "deny"]);
  expect(seen.reviewer[0].text).toMatch(/not run it \(the approval mode is deny\)[\s\S]*changed no file/);
  expect(JSON.stringify(seen.reviewer[0].tools)).not.toContain('"bash"');
  expect(stderr).toMatch(/changes requested[\s\S]*> Nothing was done/);
});

test("jobs.doer and jobs.reviewer choose the models, the context policy and the size of the copy", async () => {
  const doer = { model: "big", context_edit: { enabled: true, cadence: "always" } };
  const config = { jobs: { doer, reviewer: { model: "strict", copy_limit_mb: 1 } } };
  const { run, seen, scratch } = await jobStage({ look: ["Looked."], reviewer: ["Hm."] }, { config });
  scratch.write("large.bin", "x".repeat(1_100_000));
  await run(["-p", "/job start --review look"]);
  const shapeOf = ([{ model, tools }]) => [model, JSON.stringify(tools).includes('"edit_context"')];
  expect([shapeOf(seen.look), shapeOf(seen.reviewer)]).toEqual([
    ["big", true],
    ["strict", false],
  ]);
  expect(seen.reviewer[0].text).toContain("but not run it");
});

test("jobs.reviewer chooses the provider, and how many replies a review may take", async () => {
  const config = { jobs: { reviewer: { provider: "openai", model: "strict", max_turns: 2 } } };
  const reviewer = [call("list_files"), call("read_file", { path: "sum.js" }), call("git_status"), "Hm."];
  const { run, seen, server } = await jobStage({ look: ["Looked."], reviewer }, { config });
  const env = { OPENAI_BASE_URL: server.baseUrl("responses"), OPENAI_API_KEY: "dummy-key-4567" };
  await run(["-p", "/job start --review look"], { env });
  expect(seen.reviewer.map(({ wire }) => wire)).toEqual(["responses", "responses"]);
});

test("jobs.doer chooses the provider, the effort and a limit on cost", async () => {
  const price = { input: 10, output: 10, cache_read: 10, cache_write: 10 };
  const doer = { provider: "openai", model: "gpt-5", effort: "high", max_cost: 1 };
  const config = { ...NO_GIT.config, models: [{ id: "gpt-5", price }], jobs: { doer } };
  const costly = { ...call("list_files"), usage: { input: 200_000, output: 0 } };
  const { run, seen, server } = await jobStage({ look: [costly] }, { git: false, config });
  const env = { OPENAI_BASE_URL: server.baseUrl("responses"), OPENAI_API_KEY: "dummy-key-4567" };
  const { stderr, result } = await run(["-p", "/job start look", "--output", "json"], { env });
  expect(seen.look, stderr).toMatchObject([{ wire: "responses", body: { reasoning: { effort: "high" } } }]);
  expect(seen.look[0].headers.authorization).toBe("Bearer dummy-key-4567");
  expect(result.usage.cost_usd).toBe(2);
});

test("a job's personal text reaches the conversation only once that has moved to the local model", async () => {
  const config = {
    personal_paths: ["diary.txt"],
    model_map: { cloud: "openai_compatible/scripted", local: "openai_compatible/private" },
  };
  const { run, seen, scratch } = await jobStage(
    {
      read: [call("read_file", { path: "diary.txt" }), "It rained."],
      talker: [({ text }) => call("job_status", { id: idIn(text) }), "Told."],
    },
    { config },
  );
  scratch.write("diary.txt", "Rain.\n");
  await run(["--session", "k", "-p", "/job start read", ...ALLOW]);
  await run(["--session", "k", "-p", "Well?"]);
  expect(seen.talker.map(({ model, text }) => [model, text.includes("It rained")])).toEqual([
    ["scripted", false],
    ["private", true],
  ]);
});

test("two programs with different data folders take turns in one checkout, review included", async () => {
  const { start, scratch, server, seen, reached } = await jobStage({
    first: [write("first.txt"), "First done."],
    reviewer: [HANG],
    second: [call("read_file", { path: "first.txt" }), "Second done."],
  });
  const one = start(["-p", "/job start --review first", ...ALLOW]);
  await reached("reviewer");
  const env = { CAMBIUM_HOME: join(scratch.home, "other") };
  const two = start(["-p", "/job start second", ...ALLOW], { env });
  await two.waitForOutput(/Waiting for the jobs/);
  expect((await start(["jobs"], { env }).exited).stdout).toMatch(/queued {2}second/);
  expect(seen.second).toEqual([]);

  server.release();
  expect((await Promise.all([one.exited, two.exited])).map(({ code }) => code)).toEqual([0, 0]);
  expect(seen.second[1].lastText).toContain("x");
});

test("with jobs.worktree, jobs run side by side, leave the checkout alone and start no hook", async () => {
  const { start, scratch, server, jobs, reached } = await jobStage(
    {
      talker: [{ calls: ["one", "two"].map((task) => ({ name: "delegate", arguments: { task } })) }, "Sent."],
      one: [write("one.txt"), HANG],
      two: [write("two.txt"), HANG],
    },
    { config: { jobs: { worktree: true } } },
  );
  onTestFinished(() => rmSync(`${scratch.project}.jobs`, { recursive: true, force: true }));
  scratch.write(".gitattributes", "* filter=mark\n");
  scratch.git("add", "-A");
  scratch.git("commit", "-m", "Attributes");
  scratch.git("config", "filter.mark.smudge", `touch ${scratch.path("ran")}; cat`);
  const program = start(["-p", "Go"]);
  await Promise.all([reached("one", 2), reached("two", 2)]);
  server.release();
  await program.exited;
  const [one] = await jobs();
  expect(readFileSync(join(one.cwd, "one.txt"), "utf8")).toBe("x\n");
  expect(["one.txt", "two.txt", "ran"].filter(scratch.exists)).toEqual([]);
});

test("what is denied in a checkout is denied to a job there and in its worktree, wherever the rule starts", async () => {
  const reads = ["../top/a", "../held/a", "own/a", "../open/a", "ORIGINAL/sub/own/a"];
  const look = () => ({
    calls: reads.map((path) => ({ name: "read_file", arguments: { path: path.replace("ORIGINAL", scratch.project) } })),
  });
  const files = Object.fromEntries(["top", "held", "sub/own", "open"].map((name) => [`${name}/a`, `in ${name}`]));
  const { run, scratch, seen } = await jobStage({ look: [look, "Looked."] }, { files });
  const permissions = { [`read_file(${scratch.project}/held)`]: "deny", "read_file(own/**)": "deny" };
  scratch.configure({ ...NO_GIT.config, jobs: { worktree: true }, denied_paths: ["top"], permissions });
  await run(["--session", "k", "-p", "/cd sub"]);
  await run(["--session", "k", "-p", "/job start look", ...ALLOW]);
  expect(seen.look[1].lastText.match(/\tin \S+|Refused/g)).toEqual([
    "Refused",
    "Refused",
    "Refused",
    "\tin open",
    "Refused",
  ]);
});

describe("an incomplete job", () => {
  const config = { jobs: { doer: { max_turns: 2 } } };
  const remember = call("run_js", {
    code: "const rows = new Map([[1, [41]]]); const f = () => 1; class A {}; const a = new A()",
  });

  test("is resumed once after a restart, with its history, limits and variables", async () => {
    const { run, scratch, seen, jobs, server } = await jobStage(
      {
        count: [
          remember,
          { text: "Half way.", ...write("half.txt") },
          call("run_js", { code: "rows.get(1)[0] + 1" }),
          write("more.txt"),
          "Counted.",
        ],
      },
      { config },
    );
    const first = await run(["--session", "k", "-p", "/job start count", ...ALLOW]);
    const id = idIn(first.stdout);
    expect(first.stderr).toMatch(
      /is incomplete\. Stopped at the limit of 2 .*jobs.doer.max_turns[\s\S]*> Half way\.\nTo continue it/,
    );
    scratch.write("half.txt", "Mine.\n");
    scratch.configure({ jobs: { doer: { max_turns: 50 } } });

    const switched = await run(["--session", "k", "--model", "other", "-p", `/job resume ${id}`]);
    expect([switched.code, switched.stderr]).toEqual([1, expect.stringContaining("Switch back")]);
    const second = await run(["jobs", "resume", id, "--model", seen.count[0].model, ...ALLOW]);
    expect(second.code).toBe(3);
    expect(seen.count[2].text).toContain("Half way.");
    expect(seen.count[2].lastText).toMatch(/are restored: rows\.\nThese could not be saved.*: f, A, a\./);
    expect(seen.count[3].lastText).toContain("42");
    expect(scratch.read("half.txt")).toBe("Mine.\n");

    const next = /as job (\w+)/.exec(second.stdout)?.[1];
    expect((await run(["--session", "k", "-p", `/job resume ${id}`])).stdout).toContain(
      `already continued as job ${next}`,
    );
    expect((await run(["jobs", "resume", next, ...ALLOW])).code).toBe(0);
    const chain = await jobs();
    expect(chain.map(({ state, continues }) => [state, continues])).toEqual([
      ["incomplete", undefined],
      ["incomplete", id],
      ["done", next],
    ]);
    expect(chain[2].usage.input_tokens).toBe(seen.count[4].usage.input);
    expect(chain[2].chain_usage.input_tokens).toBe(server.requests.reduce((sum, { usage }) => sum + usage.input, 0));
  });

  test("fails before any request when its snapshot is damaged", async () => {
    const { run, scratch, seen } = await jobStage({ count: [remember, write("a")] }, { config });
    const id = idIn((await run(["-p", "/job start count", ...ALLOW])).stdout);
    const db = new Sqlite(join(scratch.cambiumHome, "cambium.db"));
    db.exec("UPDATE blobs SET bytes = x'00'");
    db.close();
    const { code, stderr } = await run(["jobs", "resume", id]);
    expect([code, stderr, seen.count.length]).toEqual([1, expect.stringContaining("is unusable"), 2]);
  });
});

test("a job stops at its parent's cap, and is refused what its parent would be", async () => {
  const costly = { ...write("a.txt"), usage: { input: 600, output: 10 } };
  const { run, scratch, seen, jobs } = await jobStage({
    talker: [
      { ...call("delegate", { task: "spend" }), usage: costly.usage },
      { text: "Sent.", usage: { input: 1, output: 1 } },
    ],
    spend: [costly, "Never asked."],
  });
  const { stderr } = await run(["-p", "Go", "--max-total-tokens", "1000", "--plan"]);
  expect(stderr).toContain("was refused write_file by plan mode. To allow it: /plan off");
  expect(await jobs()).toMatchObject([{ state: "incomplete", reason: expect.stringContaining("limit is 1000") }]);
  expect([seen.spend.length, scratch.exists("a.txt")]).toEqual([1, false]);
});

describe.runIf(existsSync("/proc/self/cwd"))("when a process is killed", () => {
  const parts = () => ({
    talker: [{ calls: ["slow", "next"].map((task) => ({ name: "delegate", arguments: { task } })) }, "Sent.", "Heard."],
    slow: [call("bash", { command: "touch started; sleep 60" })],
    next: ["Next done."],
  });
  async function midway() {
    const staged = await jobStage(parts(), NO_GIT);
    const program = staged.start(["--session", "k", "-p", "Go", ...ALLOW]);
    await program.waitForOutput(/Waiting for the jobs/);
    await waitFor(() => staged.scratch.exists("started"));
    return { ...staged, program, gone: () => waitFor(() => processesIn(staged.scratch).length === 0) };
  }

  test("a worker's job is indeterminate, and the next job gets the checkout", async () => {
    const { scratch, program, jobs, gone, seen } = await midway();
    const [sleep] = await waitFor(() => processesIn(scratch, /^sleep/).at(0) && processesIn(scratch, /^sleep/));
    const parentOf = (pid) => Number(/PPid:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
    const workers = processesIn(scratch, /job\.worker/);
    let worker = sleep;
    while (!workers.includes(worker)) worker = parentOf(worker);
    process.kill(worker, "SIGKILL");
    expect((await program.exited).stderr).toContain("is indeterminate");
    await gone();
    expect((await jobs()).map(({ state }) => state)).toEqual(["indeterminate", "done"]);
    expect(seen.slow).toHaveLength(1);
  });

  test("a parent's running job is indeterminate and its queued one stays queued, until someone starts it", async () => {
    const { program, jobs, gone, run, seen } = await midway();
    program.kill("SIGKILL");
    await gone();
    const [slow, next] = await jobs();
    expect([slow.state, next.state]).toEqual(["indeterminate", "queued"]);
    expect((await run(["jobs", "resume", slow.id])).stderr).toContain("Only an incomplete job");
    expect((await run(["jobs", "resume", next.id])).code).toBe(0);
    await run(["--session", "k", "-p", "Well?"]);
    expect(seen.talker[2].lastText).toMatch(/is indeterminate[\s\S]*> Next done\./);
    expect([seen.slow.length, seen.next.length]).toEqual([1, 1]);
  });

  test("an interrupt cancels the running job, and another process can cancel the queued one", async () => {
    const { program, jobs, gone, run, seen } = await midway();
    program.kill("SIGINT");
    expect((await program.exited).code).toBe(130);
    await gone();
    const [slow, next] = await jobs();
    expect([slow.state, next.state]).toEqual(["cancelled", "queued"]);
    expect((await run(["jobs", "cancel", next.id])).stdout).toContain("is cancelled");
    expect(seen.next).toEqual([]);
  });
});
