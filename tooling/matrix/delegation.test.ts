import { type Script, waitFor } from "@cambium/testkit";
import { expect, inject, test } from "vitest";
import { stage } from "../../apps/bot/test/stage.ts";
import { obedient, order } from "../../packages/sdk/test/rooms/script.ts";
import { type Person, register, type Seen, startPerson } from "./people.ts";
import { startProxy } from "./proxy.ts";

const script: Script = (request) =>
  request.system.includes("You review a change") && !/^\[r\d+\]/m.test(request.lastText)
    ? { calls: [{ name: "verdict", arguments: { decision: "approve", findings: "The line is there once." } }] }
    : obedient(request);

/** A bot with a data folder, a model server and an account of its own. */
async function startBot(name: string, operator: Person, server = operator.server) {
  const { id, password } = await register(operator.server, name);
  const matrix = { server, user: id, password, operators: [operator.id] };
  const staged = await stage(script, { config: { matrix } });
  let program = await staged.start();
  const kill = () => program.kill("SIGKILL");
  return {
    ...staged,
    id,
    kill,
    masterKey: await waitFor(() => program.logs().find(({ master_key }) => master_key)?.master_key),
    async restart(more = {}, env = {}) {
      await kill();
      staged.scratch.configure({ matrix: Object.assign(matrix, more) });
      program = await staged.start({ env });
    },
  };
}

test("two bots complete a reviewed job once through a duplicate and restarts, and one that dies mid-job is indeterminate", async () => {
  await using proxy = await startProxy(inject("homeserver"));
  await using alice = await startPerson(inject("homeserver"), "alice");
  await using requester = await startBot("requester", alice, proxy.url);
  await using helper = await startBot("helper", alice);
  const project = await alice.createRoom({ invite: [requester.id, helper.id] });
  const desk = await alice.createRoom({ invite: [requester.id] });
  await alice.waitForJoin(project, helper.id);
  for (const room of [project, desk]) await alice.waitForJoin(room, requester.id);

  const delegates = { helper: { bot: helper.id, channel: project, transport: "matrix" } };
  await requester.restart({ delegates, trusted_keys: { [helper.id]: helper.masterKey } });
  // The requester is an operator by accident, and its key is not yet known.
  const delegators = [{ bot: requester.id, tools: ["bash", "read_file"], review: true }];
  await helper.restart({ delegators, operators: [alice.id, requester.id], project_roots: [helper.scratch.project] });
  await alice.say(project, `${helper.id}: /cd ${helper.scratch.project}`);
  await alice.waitForMessage(project, helper.id, helper.scratch.project);

  const jobs: string[] = [];
  async function delegate(task: string): Promise<string> {
    await alice.say(desk, order(["delegate_to", { bot: "helper", task }]));
    const idIn = ({ body }: Seen): string | undefined => /^Result: .*Job (\S+) is on its way/.exec(body)?.[1];
    const id = await waitFor(() => alice.messages(desk).flatMap((seen) => idIn(seen) ?? [])[jobs.length]);
    jobs.push(id);
    return id;
  }
  const notices = (kind: string, job: string): Seen[] =>
    alice.messages(project).filter(({ body }) => body.startsWith(`[cambium-job v1 ${kind} ${job}]`));
  const endOf = async (job: string): Promise<string> =>
    (await alice.waitForMessage(desk, requester.id, new RegExp(`^Job ${job} is .*Task:`, "s"))).body;

  expect(await endOf(await delegate("Count."))).toMatch(/failed.*unverified.*matrix\.trusted_keys/);
  expect(helper.server.requests).toEqual([]);
  await helper.kill();

  // The requester dies before its request has left. Afterwards that is delivered twice, to a helper that is down.
  const toProject = ({ pathname }: URL): boolean => decodeURIComponent(pathname).includes(`${project}/send/`);
  const held = Promise.withResolvers<void>();
  proxy.intercept = ({ url }, pass) => {
    if (!toProject(url)) return pass();
    held.resolve();
    return new Promise(() => {});
  };
  const job = await delegate(order(["bash", { command: "echo once >> log.txt" }]));
  await held.promise;
  await requester.kill();
  expect(notices("request", job)).toEqual([]);
  proxy.intercept = async ({ url }, pass) => {
    if (!toProject(url)) return pass();
    proxy.intercept = undefined;
    await pass();
    url.pathname += "-again";
    return pass();
  };
  await requester.restart();
  await waitFor(() => notices("request", job).length === 2 && notices("probe", job).length === 1);
  await helper.restart({ trusted_keys: { [requester.id]: requester.masterKey } });
  await waitFor(() => notices("accept", job).length === 3, { what: "an answer to both requests and the probe" });

  // The work ends while the requester is down, and both restart before it has heard.
  await requester.kill();
  const asked = await alice.waitForMessage(project, helper.id, ({ content }) => "org.cambium.request" in content);
  await alice.say(project, `approve ${asked.content["org.cambium.request"]}`);
  await waitFor(() => notices("review", job).length > 0);
  await helper.restart();
  await requester.restart();
  expect(await endOf(job)).toMatch(/done, review: approved.*Report:.*The line is there once/s);

  const worked = helper.server.requests.length;
  const lost = await delegate("hang");
  await helper.server.waitForRequest(worked + 1);
  await helper.restart();
  expect(await endOf(lost)).toMatch(/is indeterminate.*not run again/);

  expect(helper.scratch.read("log.txt")).toBe("once\n");
  expect([worked, helper.server.requests.length]).toEqual([4, 5]);
  const reports = alice.messages(desk).filter(({ body }) => /^Job \S+ is .*Task:/s.test(body));
  expect(reports.map(({ body }) => body.split(" ")[1])).toEqual(jobs);
  expect(requester.server.requests.map(({ text }) => text).join()).not.toContain("cambium-job");
  const everything = [...alice.messages(project), ...alice.messages(desk)];
  expect(everything.filter(({ encrypted, unreadable }) => !encrypted || unreadable)).toEqual([]);
}, 360_000);

test("a job outlasts the upgrade of an unencrypted room, on a machine whose clock is an hour fast", async () => {
  await using alice = await startPerson(inject("homeserver"), "alice");
  await using requester = await startBot("requester", alice);
  await using helper = await startBot("helper", alice);
  const bots = [requester.id, helper.id];
  const project = await alice.createRoom({ invite: bots, encrypted: false });
  for (const bot of bots) await alice.waitForJoin(project, bot);
  await requester.restart({ delegates: { helper: { bot: helper.id, channel: project } } });
  helper.scratch.write("fast.cjs", "const { now } = Date; Date.now = () => now() + 3_600_000;");
  await helper.restart(
    { delegators: [requester.id], project_roots: [helper.scratch.project] },
    { NODE_OPTIONS: `--require ${helper.scratch.path("fast.cjs")}` },
  );
  await alice.say(project, `${helper.id}: /cd ${helper.scratch.project}`);
  await alice.waitForMessage(project, helper.id, helper.scratch.project);

  const task = order(["write_file", { path: "done.txt", content: "x" }]);
  await alice.say(project, `${requester.id}: ${order(["delegate_to", { bot: "helper", task }])}`);
  const asked = await alice.waitForMessage(project, helper.id, ({ content }) => "org.cambium.request" in content);
  const next = await alice.upgrade(project, bots);
  await alice.say(next, `approve ${asked.content["org.cambium.request"]}`);
  await alice.waitForMessage(next, requester.id, /^Job \S+ is done.*Created done.txt/s);
  expect(alice.messages(next, requester.id).map(({ body }) => body)).not.toContainEqual(
    expect.stringMatching(/^No such/),
  );
  expect([requester.server.requests.length, helper.server.requests.length]).toEqual([2, 2]);
});
