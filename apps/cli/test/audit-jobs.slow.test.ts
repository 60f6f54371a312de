import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { auditedSessions, readAudit, totalUsage } from "@cambium/journal/audit/read";
import { expect, test } from "vitest";
import { call, jobStage } from "./jobs-stage.ts";

const SECRET = "zebraword4711";
const inputOf = ({ requests }) => requests.reduce((sum, { usage }) => sum + usage.input, 0);

test("a conversation's trace, pins and purge reach its job and the job's review", async () => {
  const { run, scratch, server, jobs } = await jobStage(
    {
      talker: [call("delegate", { task: `save ${SECRET}`, review: true }), call("job_status", { wait: true }), "Done."],
      save: [call("write_file", { path: "saved.txt", content: SECRET }), "Saved."],
      reviewer: [call("verdict", { decision: "approve", findings: "It is there." }), "Done."],
    },
    { config: { approval_mode: "allow", jobs: { worktree: true } } },
  );
  const said = async (...args) => (await run(args)).stdout;
  await run(["--session", "k", "-p", "Go"]);
  const [{ id }] = await jobs();

  const tools = await said("trace", "tools");
  expect(tools).toMatch(new RegExp(`^== job ${id}, started by r1 ==\nr1 write_file[^]*^== review .*\nr1 verdict`, "m"));
  const rows = (await said("trace", "usage")).split("\n== ")[0];
  const inputs = [...rows.matchAll(/^(?:\d+ +main +\S+ +[\d.]+ m?s| +job +\w+) +(\d+)/gm)].map(([, n]) => Number(n));
  expect(inputs.reduce((sum, n) => sum + n)).toBe(inputOf(server));
  expect(rows).toMatch(new RegExp(`total +1 turn +${inputOf(server)} `));
  expect((await said("audit", "verify", "k")).match(/: ok;/g)).toHaveLength(3);

  await run(["audit", "pin", "k"]);
  expect(await said("audit", "expire", "--days", "0")).toContain("No unpinned payload");
  await Promise.all([run(["audit", "pin", "k", "--remove"]), run(["audit", "pin", id])]);
  expect(await said("sessions", "purge", "--older-than", "0h")).toContain("Skipped k, which is pinned.");

  const review = /== review (\w+)/.exec(tools)[1];
  expect((await run(["sessions", "purge", review])).stderr).toContain("is a child of k,");
  const [, worktree] = /is still in (\S+), on the branch cambium\/job-/.exec(await said("sessions", "purge", "k"));
  expect(readFileSync(join(worktree, "saved.txt"), "utf8")).toBe(SECRET);
  const left = readdirSync(scratch.cambiumHome, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  // Snapshots and payloads are compressed, so none may be left at all.
  expect(left.filter((file) => /\/(objects|audit)\//.test(file) || readFileSync(file).includes(SECRET))).toEqual([]);
});

test("a job that ends between turns and is then resumed is counted and exported once", async () => {
  const { run, scratch, server, jobs } = await jobStage(
    { look: [call("read_file", { path: "sum.js" }), "It subtracts."] },
    { config: { jobs: { doer: { max_turns: 1 } } } },
  );
  await run(["--session", "k", "-p", "/job start look"]);
  await run(["--session", "k", "-p", `/job resume ${(await jobs())[0].id}`]);

  const dir = join(scratch.cambiumHome, "audit");
  const roots = auditedSessions(dir)
    .map((id) => readAudit(dir, id))
    .filter((audit) => !audit.of("open")[0].parent);
  expect(roots.map((audit) => totalUsage(audit).usage.input_tokens)).toEqual([inputOf(server)]);
  const { final_metrics, subagent_trajectories } = JSON.parse((await run(["export", "--format=atif"])).stdout);
  expect(final_metrics.total_prompt_tokens).toBe(inputOf(server));
  expect(subagent_trajectories.map((job) => job.final_metrics.total_prompt_tokens)).toEqual(
    server.requests.map(({ usage }) => usage.input),
  );
});
