import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createScratch, startModelServer, waitFor } from "@cambium/testkit";
import { expect, test } from "vitest";

test("SIGTERM sent to npm start reaches the program, which ends its turn", async () => {
  await using server = await startModelServer({ script: [{ text: "Late.", fault: { type: "hang" } }] });
  await using scratch = createScratch({ git: false });
  const args = [
    "start",
    "--silent",
    "--prefix",
    join(import.meta.dirname, "../.."),
    "--",
    "-p",
    "Wait.",
    "--output=json",
  ];
  const env = scratch.env({ server, env: { npm_config_update_notifier: "false" } });
  const npm = spawn("npm", args, { cwd: scratch.project, env, stdio: ["ignore", "pipe", "ignore"] });
  let stdout = "";
  npm.stdout.on("data", (chunk) => (stdout += chunk));
  const exited = once(npm, "exit");
  await server.waitForRequest(1);
  npm.kill("SIGTERM");
  await exited;
  await waitFor(() => stdout.includes('"type":"result"'));
  expect(stdout).toContain('"status":"cancelled"');
});
