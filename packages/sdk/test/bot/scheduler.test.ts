import type { JsonObject, Origin, Role } from "@cambium/protocol";
import { type Script, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { purgeFromBot } from "../../src/bot/purge.ts";
import { type Rig, startRig } from "./rig.ts";

/** Makes the call that a message spells out and repeats its result. A task's run is answered with its prompt. */
const obedient: Script = ({ lastText }) => {
  const [, name, input] = /^call (\w+) (.*)$/m.exec(lastText) ?? [];
  return name ? { calls: [{ name, arguments: input ?? "" }] } : `heard ${lastText}`;
};

const call = (name: string, input: JsonObject): string => `call ${name} ${JSON.stringify(input)}`;
const once = (prompt: string, more: JsonObject = {}): string =>
  call("tasks_schedule", { prompt, schedule_type: "once", schedule_value: new Date().toISOString(), ...more });
const daily = call("tasks_schedule", { prompt: "Report.", schedule_type: "cron", schedule_value: "0 6 29 2 *" });
const idIn = (text: string): string => /task (\w+):/.exec(text)?.[1] ?? text;
const runOf = (rig: Rig, task: string, run = 1) => rig.replyTo(`task:${task}:${run}`);

function originsOf(rig: Rig): Origin[] {
  const origins: Origin[] = [];
  rig.bot.services.on((event) => {
    if (event.type === "followed" && event.item.type === "turn_start") origins.push(event.item.origin);
  });
  return origins;
}

test("a group task sees its chat's conversation and memory, an isolated one does not, and both answer in the chat", async () => {
  await using rig = await startRig(obedient);
  await rig.ask("/remember The cat is called Biscuit.");
  await rig.ask("The password is swordfish.");
  const group = await runOf(rig, idIn(await rig.ask(once("/first job"))));
  const isolated = await runOf(rig, idIn(await rig.ask(once("second job", { context_mode: "isolated" }))));

  expect(group).toMatchObject({ chat: { id: "a" }, text: expect.stringContaining("/first job") });
  expect(isolated).toMatchObject({ chat: { id: "a" }, text: expect.stringContaining("second job") });
  const runs = rig.server.requests.filter(({ lastText }) => lastText.includes("[Scheduled task"));
  expect(runs.map(({ text }) => text.includes("swordfish"))).toEqual([true, false]);
  expect(runs.map(({ system, text }) => `${system}${text}`.includes("Biscuit"))).toEqual([true, false]);
  expect(rig.bot.services.figures.get("scheduler")?.()).toMatchObject({ active: 0, done: 2, dispatched: 2 });
  expect(rig.server.refusals).toEqual([]);
});

test("an interval task goes on after a restart, outside the chat's rate limit, until it is paused", async () => {
  const config = { scheduler: { min_interval_ms: 1 }, bus: { per_chat_rate_limit_max: 2 } };
  await using rig = await startRig(obedient, { config });
  const id = idIn(
    await rig.ask(call("tasks_schedule", { prompt: "Go.", schedule_type: "interval", schedule_value: 50 })),
  );
  await runOf(rig, id, 3);
  await rig.restart();
  await runOf(rig, id, rig.posts.length + 1);

  expect(await rig.ask(call("tasks_update", { task_id: id, status: "paused" }))).toContain("paused; every 50 ms");
  const answered = rig.posts.map(({ replyTo }) => replyTo);
  expect(new Set(answered).size).toBe(answered.length);
  expect(rig.bot.services.figures.get("scheduler")?.()).toMatchObject({ paused: 1, nextRunAt: null });
});

test("a chat lists and updates its own tasks, and only an admin reaches another's", async () => {
  await using rig = await startRig(obedient, { config: { scheduler: { timezone: "Asia/Tokyo" } } });
  const task_id = idIn(await rig.ask(daily));
  const pause = call("tasks_update", { task_id, status: "paused" });

  expect(await rig.ask(call("tasks_list", {}))).toMatch(/next run \d+-02-29 06:00:00 Asia\/Tokyo.*\n {2}"Report."/);
  expect(await rig.ask(call("tasks_list", {}), { chat: "b" })).toContain("has no scheduled tasks");
  expect(await rig.ask(call("tasks_list", { chat_id: "a" }), { chat: "b" })).not.toContain(task_id);
  expect(await rig.ask(pause, { chat: "b" })).toContain("Only an admin");
  expect(await rig.ask(call("tasks_list", { chat_id: "a" }), { chat: "b", role: "admin" })).toContain(task_id);
  expect(await rig.ask(pause, { chat: "b", role: "admin" })).toContain(`${task_id}: paused`);
  expect(await rig.ask(call("tasks_list", { include_inactive: false }))).toContain("no active");
  expect(await rig.ask(call("tasks_update", { task_id, schedule_value: "soon" }))).toContain("not a cron expression");
});

test("a run has its creator's role, and loses it to a demotion even while it is queued", async () => {
  let role: Role = "admin";
  const script: Script = (request, ...rest) =>
    request.lastText.includes("Hold on") ? { text: "Held.", fault: { type: "hang" } } : obedient(request, ...rest);
  await using rig = await startRig(script, {}, { roleOf: () => role });
  const origins = originsOf(rig);
  const boss = { sender: "boss", role };
  const task_id = idIn(await rig.ask(once("Work."), boss));
  await runOf(rig, task_id);

  await rig.send("Hold on.");
  await waitFor(() => rig.server.requests.at(-1)?.lastText.includes("Hold on"));
  await rig.ask(call("tasks_update", { task_id, schedule_value: new Date().toISOString() }), { ...boss, chat: "b" });
  await waitFor(() => rig.bot.services.queue.busy({ channel: "test", id: "a" }, `task:${task_id}:2`));
  role = "normal";
  rig.server.release();
  await runOf(rig, task_id, 2);

  expect(origins.filter(({ door }) => door === "scheduler")).toMatchObject([boss, { ...boss, role: "normal" }]);
});

test("a chat's stored role bounds its tasks", async () => {
  await using rig = await startRig(obedient);
  const origins = originsOf(rig);
  const boss = { chat: "b", role: "admin" } as const;
  const setRole = (role: Role) => rig.ask(call("chat_set_role", { channel: "test", chat_id: "a", role }), boss);
  await rig.ask(call("chat_set_role", { channel: "test", chat_id: "b", role: "admin" }), boss);
  await setRole("admin");
  const task_id = idIn(await rig.ask(once("Work.")));
  await runOf(rig, task_id);
  await setRole("normal");
  await rig.ask(call("tasks_update", { task_id, schedule_value: new Date().toISOString() }), boss);
  await runOf(rig, task_id, 2);
  expect(origins.filter(({ door }) => door === "scheduler").map(({ role }) => role)).toEqual(["admin", "normal"]);
});

test("a purge takes a chat's finished tasks, and leaves those that have yet to run", async () => {
  await using rig = await startRig(obedient);
  await rig.ask(daily);
  const { session = "" } = await runOf(rig, idIn(await rig.ask(once("A secret."))));
  await purgeFromBot(rig.bot.services.dirs.data, [session]);
  expect(rig.bot.services.figures.get("scheduler")?.()).toMatchObject({ active: 1, done: 0 });
});
