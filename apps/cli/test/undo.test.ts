import { readFileSync } from "node:fs";
import { waitFor } from "@cambium/testkit";
import { expect, it } from "vitest";
import { ALLOW, bash, stage } from "./start.ts";

const write = (path, content) => ({ name: "write_file", arguments: { path, content } });
const say = (prompt, ...flags) => ["--session", "k", "-p", prompt, ...flags];

it("undoes edits one by one from later processes, and the model is told", async () => {
  const original = Buffer.from("\ufeffone\r\ntwo\r\n", "utf16le");
  const edit = { name: "replace_in_file", arguments: { path: "a.txt", old_text: "two", new_text: "2" } };
  const script = [{ calls: [edit, write("new/b.txt", "b")] }, "Edited.", "Noted."];
  const { run, scratch, server } = await stage(script, { files: { "a.txt": original } });
  await run(say("edit"));
  expect(readFileSync(scratch.path("a.txt"))).not.toEqual(original);

  expect(await run(say("/undo", "--approval-mode", "deny"))).toMatchObject({ code: 1 });
  expect(await run(say("/undo"))).toMatchObject({ code: 0, stdout: expect.stringContaining("Removed new/b.txt") });
  await run(say("/undo", "--approval-mode", "ask"));
  expect([readFileSync(scratch.path("a.txt")), scratch.exists("new")]).toEqual([original, false]);
  await run(say("go on"));
  expect(server.requests.at(-1)).toMatchObject({
    extendsPrevious: true,
    text: expect.stringContaining("undid the edit"),
  });
  expect(server.refusals).toEqual([]);
});

it("rewinds what a shell command did, along with the conversation, and takes that back", async () => {
  const script = ["Hello.", { calls: [bash("rm sum.js; echo new > new.txt")] }, "Wrecked.", "Fresh."];
  const { run, scratch, server } = await stage(script);
  await run(say("greet me"));
  await run(say("wreck it", ...ALLOW));
  expect((await run(say("/diff"))).stdout).toMatch(/--- a\/sum\.js.*Untracked:\n {2}new\.txt/s);
  expect((await run(say("/rewind 2"))).stdout).toContain("  delete   new.txt\n  restore  sum.js\n");
  expect(await run(say("/rewind 2 --yes"))).toMatchObject({ code: 0 });
  expect(scratch.git("status", "--porcelain")).toBe("");

  await run(say("something else"));
  expect(server.requests.at(-1).text).toContain("greet me");
  expect(server.requests.at(-1).text).not.toContain("wreck it");
  await run(say("/rewind undo --yes"));
  expect(scratch.git("status", "--porcelain")).toBe(" D sum.js\n?? new.txt\n");
  expect(server.refusals).toEqual([]);
});

it("can rewind a turn during which it was killed", async () => {
  const { run, start, scratch } = await stage([{ calls: [bash("rm sum.js; touch started; sleep 60")] }]);
  const running = start(say("wreck it", ...ALLOW));
  await waitFor(() => scratch.exists("started"));
  await running.kill("SIGKILL");
  expect((await run(say("/rewind 1 --yes"))).stdout).toContain("Cambium stopped during a turn");
  expect(scratch.git("status", "--porcelain")).toBe("");
});

it("forks a session under a new key, and the two go their own ways", async () => {
  const { run, server } = await stage(["One.", "Two.", "Three."]);
  await run(say("shared start"));
  expect((await run(say("/fork idea"))).stdout).toContain("Forked into session idea");
  await run(["--session", "idea", "-p", "only in the fork"]);
  await run(say("only in the original"));
  expect(server.requests[1].text).toContain("shared start");
  expect(server.requests[2].text).not.toContain("only in the fork");
});

it("keeps plan mode on through a rewind and a fork of an earlier turn", async () => {
  const attempt = { calls: [write("new.txt", "x")] };
  const { run, scratch, server } = await stage(["Hello.", attempt, "Refused.", attempt, "Refused."]);
  await run(say("greet me"));
  await run(say("/plan on"));
  await run(say("/fork early --at 1"));
  expect((await run(say("/rewind 1 --yes"))).stdout).toContain("Plan mode stays on.");
  for (const key of ["k", "early"]) {
    await run(["--session", key, "-p", "write"]);
    expect(server.requests.at(-1).lastText).toContain("plan mode only reads");
  }
  expect(scratch.exists("new.txt")).toBe(false);
});

it("stays on the local model after a rewind past the reading of a personal file", async () => {
  const read = { name: "read_file", arguments: { path: "diary/monday.txt" } };
  const recall = { name: "recall", arguments: { id: "r1" } };
  const { run, server } = await stage([{ calls: [read] }, "Read.", { calls: [recall] }, "Recalled."], {
    files: { "diary/monday.txt": "my secret" },
    config: { personal_paths: ["diary"], model_map: { cloud: "scripted", local: "home" } },
  });
  const env = { OLLAMA_BASE_URL: server.baseUrl("ollama") };
  await run(say("read it"), { env });
  await run(say("/rewind 1 --yes"), { env });
  await run(say("recall it"), { env });
  expect(server.requests.map(({ model }) => model)).toEqual(["scripted", "home", "home", "home"]);
});
