import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { waitFor } from "@cambium/testkit";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const inSession = (text, ...more) => ["--session", "k", "-p", text, ...ALLOW, ...more];
const texts = (request) => request.results.map(({ text }) => text);

describe.each(["anthropic", "responses", "chat"])("after SIGKILL, on the %s wire", (wire) => {
  test("during a request, during a tool and between them, each resume is valid, keeps all finished work and reruns nothing", async () => {
    const mark = (name) => bash(`echo ${name} >> ran; echo ${name}-done`);
    const { start, run, server, scratch } = await stage([], { wire });
    async function killWhen(prompt, ready) {
      const running = start(inSession(prompt));
      await ready(running);
      running.kill("SIGKILL");
      expect((await running.exited).signal).toBe("SIGKILL");
    }

    server.enqueue(
      { thinking: "First.", calls: [mark("a")] },
      { text: "Cut off here", calls: [mark("never")], fault: { type: "silence", after: 2 } },
    );
    await killWhen("One.", () => server.waitForRequest(2));

    server.enqueue({
      thinking: "Second.",
      calls: [mark("b"), bash("echo c >> ran; touch started; sleep 60"), mark("never")],
    });
    await killWhen("Two.", () => waitFor(() => scratch.exists("started")));

    // A retry's wait holds the process where no request is open and no tool runs.
    server.enqueue(
      { calls: [mark("d")] },
      { fault: { type: "status", status: 503, headers: { "retry-after": "50" } } },
    );
    await killWhen("Three.", (running) => running.waitForOutput(/Trying again/));

    server.enqueue("Done.");
    expect(await run(inSession("Four."))).toMatchObject({ code: 0, stdout: "Done.\n" });
    expect(server.refusals).toEqual([]);
    expect(server.requests.filter(({ divergence }) => divergence)).toEqual([]);
    expect(texts(server.requests.at(-1))).toEqual(
      ["a-done", "b-done", "outcome of this call is unknown", "Not run", "d-done"].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect(server.requests.at(-1).text).toMatch(/One\..*Two\..*Three\..*Four\./s);
    expect(scratch.read("ran")).toBe("a\nb\nc\nd\n");
  });
});

test("a second owner is refused and offered a fork, while any process can submit and follow", async () => {
  const { start, run, server, scratch } = await stage([
    "One.",
    { text: "Two.", fault: { type: "hang" } },
    "Forked.",
    { text: "Attached." },
  ]);
  await run(inSession("First."));
  const owner = start(inSession("Second."));
  await server.waitForRequest(2);

  expect(await run(inSession("Me too."))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/already open.*--fork/),
  });
  const fork = await run(inSession("In a copy.", "--fork", "--output", "json"));
  expect(fork.result.session).not.toBe("k");
  expect(server.requests[2].text).toBe("First.\nOne.\nSecond.\nIn a copy.");

  const attached = start(inSession("From elsewhere.", "--attach"));
  const db = new Sqlite(join(scratch.cambiumHome, "cambium.db"), { readonly: true });
  await waitFor(() => db.prepare("SELECT 1 FROM inbox WHERE body IS NOT NULL").get());
  db.close();
  server.release();
  expect(await attached.exited).toMatchObject({ code: 0, stdout: "Attached.\n" });
  expect(await owner.exited).toMatchObject({ code: 0, stdout: "Two.\n" });
  expect(server.requests[3].text).toBe("First.\nOne.\nSecond.\nTwo.\nFrom elsewhere.");
});

test("--resume takes the latest session of this directory, and --list shows them all", async () => {
  const { run, server } = await stage(() => "Fine.", { files: { "other/file": "" } });
  await run(["-p", "Older."]);
  await run(["-p", "Newer."]);
  await run(["--session", "away", "-p", "Elsewhere."], { cwd: "other" });
  await run(["--resume", "-p", "Again."]);
  expect(server.requests[3].text).toBe("Newer.\nFine.\nAgain.");
  expect((await run(["--list"])).stdout).toMatch(
    /^SESSION.*\n\w+ .* 2 .*Newer\.\naway .*other +Elsewhere\.\n\w+ .* 1 .*Older\.\n$/,
  );
});

test("resuming restores provider and model together, and flags override them", async () => {
  const { run, server } = await stage(() => "Fine.", { wire: "anthropic" });
  const changed = { wire: "chat", env: { LLM_MODEL: "configured" } };
  await run(inSession("One.", "--model", "saved"));
  await run(inSession("Two."), changed);
  await run(inSession("Three.", "--model", "flagged"), changed);
  await run(inSession("Four.", "--provider", "openai_compatible"), changed);
  expect(server.requests.map(({ wire, model }) => `${wire} ${model}`)).toEqual([
    "anthropic saved",
    "anthropic saved",
    "anthropic flagged",
    "chat configured",
  ]);
  expect(server.requests[3].text).toMatch(/^One\./);
});

test("a damaged database is reported in one line and not overwritten", async () => {
  const { run, scratch, server } = await stage();
  const file = join(scratch.cambiumHome, "cambium.db");
  writeFileSync(file, "damaged ".repeat(1000));
  expect(await run(["-p", "Hi."])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^cambium: The journal .* is damaged.*\n$/),
  });
  expect(readFileSync(file, "utf8")).toBe("damaged ".repeat(1000));
  expect(server.requests).toEqual([]);
});

test.runIf(process.platform === "linux")(
  "when the disk takes no more, the turn stops before the next effect and the session resumes later",
  async () => {
    const { run, start, scratch, server } = await stage([
      { calls: [bash("echo kept")] },
      { text: "x".repeat(500_000), calls: [bash("touch marker")], fault: { type: "hang" } },
      "Back.",
    ]);
    const running = start(inSession("Go."));
    await server.waitForRequest(2);
    // A limit on file size fails the journal's next write as a full disk would. Node ignores SIGXFSZ.
    execFileSync("prlimit", ["--pid", String(running.pid), "--fsize=4096"]);
    server.release();

    expect(await running.exited).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/\ncambium: .*free space.*\n$/),
    });
    expect(scratch.exists("marker")).toBe(false);
    expect((await run(inSession("Again."))).stdout).toBe("Back.\n");
    expect(texts(server.requests.at(-1))).toEqual([expect.stringContaining("kept")]);
  },
);
