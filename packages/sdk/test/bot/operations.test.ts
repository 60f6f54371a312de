import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";
import { createLog } from "../../src/bot/operator.ts";
import { ADMIN, echo, startRig, WORK, workTool } from "./rig.ts";

function watched(config = {}) {
  const lines = [];
  const observability = { report_interval_ms: 20, http: { enabled: true, port: 0 } };
  const log = (surroundings) => createLog(surroundings, { write: (line) => lines.push(JSON.parse(line)) });
  const get = (path) => fetch(lines.find(({ url }) => url).url + path);
  const probes = () =>
    Promise.all(["live", "startup", "ready"].map(async (name) => (await get(`/health/${name}`)).status));
  return { lines, get, probes, options: { log, config: { observability, ...config } } };
}

test("the probes tell a start that is under way from a channel that is down", async () => {
  const { options, probes, get } = watched();
  const whileStarting = [];
  let trouble: string | undefined;
  const start = async () => void whileStarting.push(...(await probes()));
  await using _rig = await startRig(echo, options, { start, unready: () => trouble });

  expect(whileStarting).toEqual([200, 503, 503]);
  expect(await probes()).toEqual([200, 200, 200]);
  trouble = "It has lost its server.";
  expect(await probes()).toEqual([200, 200, 503]);
  const status = await (await get("/status")).json();
  expect(status).toMatchObject({ ready: false, problems: ["test: It has lost its server."], scheduler: { active: 0 } });
  expect(status.migrations[0]).toMatchObject({ version: 1, name: "queue" });
});

test("a dead letter past the limit alerts the log, the channels and the alert webhook, once", async () => {
  const received = [];
  await using receiver = createServer(async (request, response) => {
    received.push({ login: request.headers.authorization, ...(await json(request)) });
    response.writeHead(204, { connection: "close" }).end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const alert_webhook_url = `http://ops:p%40ss@127.0.0.1:${receiver.address().port}/alerts`;
  const { options, lines, get } = watched({ slo: { max_dead_letter_queue: 0, alert_webhook_url } });
  const told = [];
  const refused = { fault: { type: "status", status: 400 } };
  await using rig = await startRig(() => refused, options, { alert: async (text) => void told.push(text) });

  await rig.ask("Hello");
  await waitFor(() => received.length > 0);
  const reports = () => lines.filter(({ msg }) => msg === "The figures.").length;
  const before = reports();
  await waitFor(() => reports() > before + 2);
  const text = "The number of dead letters is 1, above slo.max_dead_letter_queue (0).";
  expect(received).toMatchObject([
    { objective: "dead_letter_queue", value: 1, text, login: `Basic ${btoa("ops:p@ss")}` },
  ]);
  expect(told).toEqual([text]);
  expect(lines.filter(({ msg }) => msg === text)).toHaveLength(1);
  expect(await (await get("/metrics")).text()).toContain('cambium_slo_breached{objective="dead_letter_queue"} 1');
});

test("a call leaves the failure rate after slo.window_ms, and stays in the totals", async () => {
  const { options, get } = watched({ slo: { window_ms: 1 } });
  await using rig = await startRig([WORK, "done"], { ...options, tools: workTool().tools });
  await rig.ask("go", ADMIN);
  const tools = async () => (await (await get("/status")).json()).tools;
  await expect.poll(tools).toMatchObject({ calls: 1, recentCalls: 0 });
});

test("with observability off the figures are not logged, while alerts and the endpoints at their host go on", async () => {
  const observability = { enabled: false, report_interval_ms: 5, http: { enabled: true, host: "localhost", port: 0 } };
  const { options, lines, probes } = watched({ observability, slo: { max_dead_letter_queue: 0 } });
  await using rig = await startRig([{ fault: { type: "status", status: 400 } }], options);
  await rig.ask("Hello");
  await waitFor(() => lines.some(({ objective }) => objective));
  expect(lines.map(({ msg }) => msg)).not.toContain("The figures.");
  expect([lines.find(({ url }) => url).url, await probes()]).toEqual([
    expect.stringContaining("//localhost:"),
    [200, 200, 200],
  ]);
});

test("the log holds no credential, even one that JSON escapes, and keeps to its level", async () => {
  const token = 'quo"ted\\token-of-the-test';
  const { options, lines } = watched({ webhook: { auth_token: token }, log_level: "warn" });
  await using rig = await startRig(echo, { ...options, apiKey: "dummy-key-of-the-test" });
  rig.host.log.warn({ nested: [{ error: `Bad ${token}` }] }, "The key is dummy-key-of-the-test");
  expect(lines).toMatchObject([{ level: "warn", nested: [{ error: "Bad [masked]" }], msg: "The key is [masked]" }]);
});
