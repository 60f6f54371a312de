import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { hasBubblewrap, waitFor } from "@cambium/testkit";
import { expect, onTestFinished, test } from "vitest";
import { rig } from "./roles-rig.ts";

const sandboxed = hasBubblewrap();

async function site(): Promise<string> {
  const server = createServer(({ url = "", headers }, response) => {
    if (url === "/hang") return;
    const hits = {
      web: { results: [{ title: `For ${headers["x-subscription-token"]?.length}`, url: "u", description: "d" }] },
    };
    if (url.includes("search")) return response.end(JSON.stringify(hits));
    response.writeHead(200, { "content-type": "text/html" }).end(`<h1>Title</h1><p>${"word ".repeat(200)}</p>`);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test.skipIf(!sandboxed)("an admin's program sees the workspace and no other file of the user's", async () => {
  const { call, scratch } = await rig({ config: { allow_shell: true, allowed_env: ["SHOWN"] }, env: { SHOWN: "yes" } });
  const outside = join(scratch.home, "notes.txt");
  scratch.write(outside, "my notes");
  expect(await call("boss", "bash", { command: `cat ${outside}` })).toContain("No such file");
  expect(await call("boss", "bash", { command: "printenv SHOWN" })).toContain("yes");
  await call("boss", "bash", { command: "touch made" });
  expect(scratch.exists("made")).toBe(true);
});

test("output is capped, and workers that time out or crash open the circuit", async () => {
  const isolation = { worker_timeout_ms: 2000, max_worker_output_chars: 10, open_circuit_after_failures: 2 };
  const { call, services } = await rig({ config: { allow_shell: true, isolation } });
  const run = (command: string, more = {}) => call("boss", "bash", { command, ...more });
  expect(await run("seq 100")).toContain("5\n[282 more characters were dropped]");
  expect(await run("sleep 60", { timeout: 0.1 })).toContain("killed at its timeout of 0.1 s");
  expect(await run("no-such-program")).toContain("There is no program");
  expect(await run("sleep 60")).toContain("isolation.worker_timeout_ms");
  expect(await run("sh -c 'kill -SEGV $$'")).toMatch(/SIGSEGV|exit code 139/);
  expect(await run("true")).toContain("its circuit is open");
  expect(services().figures.get("isolation")?.()).toEqual({
    running: 0,
    waiting: 0,
    failures: 2,
    openCircuits: ["bash"],
  });
});

test("a second chat's program waits for the only worker, which /stop frees", async () => {
  const { call, say, model, services } = await rig({
    config: { allow_shell: true, isolation: { max_concurrent_workers: 1 } },
  });
  await call("boss", "chat_set_role", { channel: "hook", chat_id: "ann", role: "admin" });
  const status = () => services().figures.get("isolation")?.();
  const bash = (command: string) => ({ calls: [{ name: "bash", arguments: { command } }] });
  model.enqueue(bash("sleep 60"), bash("echo second"), ({ lastText }) => lastText);
  const first = say("boss", "Go");
  await waitFor(() => status().running === 1);
  const second = say("ann", "Go");
  await waitFor(() => status().waiting === 1);
  await say("boss", "/stop");
  expect(await second).toContain("second");
  await first;
  expect(status()).toMatchObject({ running: 0, failures: 0 });
});

test("fetches, searches and writes work from their workers, under the source's names too", async () => {
  const url = await site();
  const config = {
    isolation: { tool_names: ["web.fetch", "web_search", "fs.write"], max_worker_output_chars: 100 },
    allowed_private_hosts: ["127.0.0.1"],
    blocked_web_ports: [8080],
    allowed_env: ["BRAVE_API_KEY"],
    web: { search: { base_url: url } },
  };
  const { call, say, pathIn, scratch } = await rig({ config, env: { BRAVE_API_KEY: "dummy-key-12" } });
  expect(await call("ann", "fetch_url", { url })).toMatch(/# Title.*more characters were dropped/s);
  expect(await call("ann", "fetch_url", { url: "http://127.0.0.1:8080" })).toContain("blocked_web_ports");
  expect(await call("ann", "web_search", { query: "a" })).toContain("For 12");
  await call("ann", "write_file", { path: "a/b.txt", content: "one\n" });
  await call("ann", "replace_in_file", { path: "a/b.txt", old_text: "one", new_text: "two" });
  expect(readFileSync(pathIn("ann", "a/b.txt"), "utf8")).toBe("two\n");
  await call("boss", "write_file", { path: "USER.md", content: "x" });
  expect(scratch.read("USER.md")).toBe("x");
  await say("boss", "/undo");
  expect(scratch.exists("USER.md")).toBe(false);
}, 90_000);

test("a fetch or a write whose worker is killed fails, and writes nothing", async () => {
  const isolation = { tool_names: ["fetch_url", "write_file"], worker_timeout_ms: 1 };
  const { call, scratch } = await rig({ config: { isolation, allowed_private_hosts: ["127.0.0.1"] } });
  expect(await call("ann", "fetch_url", { url: `${await site()}/hang` })).toContain("killed after 1 ms");
  expect(await call("boss", "write_file", { path: "a", content: "x" })).toContain("killed after 1 ms");
  expect(scratch.exists("a")).toBe(false);
});
