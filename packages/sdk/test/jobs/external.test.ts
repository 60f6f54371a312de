import { createExternalJobs } from "@cambium/jobs/external";
import { cancelJob, type Job, requireJob, settle } from "@cambium/jobs/ledger";
import { createDelegation } from "@cambium/jobs/peers";
import { openJournal } from "@cambium/journal";
import { type Origin, type SessionContext, UNKNOWN_USAGE as usage } from "@cambium/protocol";
import { waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test, vi } from "vitest";

const origin: Origin = { door: "matrix", sender: "@ann:test", role: "admin" };

async function setUp() {
  const journal = await openJournal();
  const info = await journal.create({ cwd: "/project" });
  const session = { info, state: { settings: { cwd: info.cwd, model: { provider: "p", model: "m" } } } };
  onTestFinished(() => journal.close());
  function start() {
    const seen: (Job & { restarted: boolean })[] = [];
    const jobs = createExternalJobs({ journal, async observe() {}, warn: (_id, problem) => expect.fail(problem) });
    jobs.handle("remote", async (job, restarted) => void seen.push({ ...job, restarted }));
    onTestFinished(jobs.close);
    const open = () =>
      jobs.open({ kind: "remote", task: "Count.", data: {} }, { session: session as SessionContext, origin });
    return { jobs, seen, open };
  }
  return { journal, start, ...start(), reports: () => journal.inbox(info.id) };
}

test("the first outcome and the first review stand, and the conversation is told once, after the review", async () => {
  const { jobs, open, reports } = await setUp();
  const { id } = await open();
  expect((await jobs.review(id, { verdict: "approve", text: "early", usage })).review).toBeUndefined();
  const [first, second] = await Promise.all([
    jobs.end(id, { state: "done", text: "Three.", usage, reviewDue: true }),
    jobs.end(id, { state: "failed", text: "", usage }),
  ]);
  expect([first.state, second.state, second.finished, await reports()]).toEqual(["done", "done", false, []]);
  await jobs.review(id, { verdict: "request_changes", text: "Four.", usage });
  expect((await jobs.review(id, { verdict: "approve", text: "", usage })).review?.verdict).toBe("request_changes");
  expect(await reports()).toMatchObject([{ text: expect.stringMatching(/Three.*Four/s) }]);
  await waitFor(() => jobs.active.length === 0);
});

test("cancelling ends a queued job for good, and leaves a dispatched one to its kind", async () => {
  const { journal, jobs, open, seen } = await setUp();
  const [queued, running] = [await open(), await open()];
  await cancelJob(journal, queued, origin);
  expect(await jobs.mark(queued.id, "dispatched")).toMatchObject({ state: "cancelled", marks: {} });
  await jobs.mark(running.id, "dispatched");
  expect((await cancelJob(journal, running, origin)).state).toBe("running");
  await waitFor(() => seen.some(({ id, marks }) => id === running.id && marks.cancelling));
});

test("after a restart only its kind settles a job, and it has the marks to go by", async () => {
  const { journal, jobs, open, start } = await setUp();
  const { id } = await open();
  const { marks } = await jobs.mark(id, "dispatched");
  await jobs.close();
  expect((await settle(journal, await requireJob(journal, id))).state).toBe("running");
  const next = start();
  await next.jobs.takeUp(id);
  expect(await waitFor(() => next.seen[0])).toMatchObject({ id, marks, restarted: true });
});

test("a request that a restart has kept waiting for two minutes expires unsent, and no schedule can make one", async () => {
  const { journal, jobs, open, start } = await setUp();
  const { id } = await open();
  await jobs.close();
  vi.setSystemTime(Date.now() + 120_000);
  onTestFinished(() => void vi.useRealTimers());
  const [{ jobs: external }, send] = [start(), vi.fn()];
  const delegates = { helper: { transport: "matrix", channel: "!0:test", bot: "@helper:test" } };
  const delegation = createDelegation({ journal, external, delegates, mask: String } as never);
  await delegation.start({ send, notes: () => [] } as never);
  await external.takeUp(id);
  const outcome = await waitFor(async () => (await requireJob(journal, id)).outcome);
  expect(outcome).toMatchObject({ state: "failed", reason: expect.stringContaining("expired") });
  const scheduled = { origin: { ...origin, door: "scheduler" } } as never;
  await expect(delegation.feature.tools?.[0]?.run({ bot: "helper", task: "Count." }, scheduled)).rejects.toThrow(
    "answers an operator",
  );
  expect(send).not.toHaveBeenCalled();
});
