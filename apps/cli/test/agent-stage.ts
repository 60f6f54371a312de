import { once } from "node:events";
import { readFileSync, realpathSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { createScratch, startModelServer, waitFor } from "@cambium/testkit";
import { onTestFinished } from "vitest";
import { PROGRAM } from "./start.ts";

export const call = (name, input) => ({ name, arguments: input });

/** A bootstrapped tree at `$R`, and a shell in the sample project with `ctx` on its PATH. */
export async function agentStage({ tree = "cambium/ctx", ...project } = {}) {
  const server = await startModelServer();
  const scratch = createScratch(project);
  const root = join(scratch.home, tree);
  const env = { CTX_ROOT: root, R: root, PATH: `${root}/bin:${scratch.env().PATH}` };
  const options = { server, wire: "chat", env };
  const control = (agent, file) => readFileSync(join(root, "agent", `${agent}.d`, file), "utf8").trim();
  onTestFinished(async () => {
    await scratch.run(PROGRAM, ["agent", "stop", "architect"], options);
    await Promise.all([scratch.remove(), server.close()]);
  });
  await scratch.run(PROGRAM, ["bootstrap"], options);

  const attempt = (script) => scratch.run("bash", ["--norc", "-ec", script], options);
  return {
    server,
    scratch,
    root,
    env: scratch.env(options),
    control,
    attempt,
    sessionDir: (agent, session = "default") =>
      join(root, `home/${process.getuid()}/agent/${agent}/session/${session}`),
    start: (args) => scratch.start(PROGRAM, args, options),
    async sh(script) {
      const { code, stdout, stderr } = await attempt(script);
      if (code !== 0) throw new Error(`Exit code ${code}: ${script}\n${stdout}${stderr}`);
      return stdout;
    },
    /** The results of the calls that the model made last, without their labels. */
    results: (count) =>
      server.requests
        .at(-1)
        .results.slice(-count)
        .map(({ text }) => text.replace(/^\[r\d+\]\s*/, "")),
    async connect(agent) {
      const socket = connect(realpathSync(join(root, "agent", `${agent}.sock`)));
      await once(socket, "connect");
      const frames = [];
      createInterface({ input: socket })
        .on("line", (line) => frames.push(JSON.parse(line)))
        .on("error", () => {});
      const find = (fields) =>
        frames.find((frame) => Object.entries(fields).every(([key, value]) => frame[key] === value));
      return {
        socket,
        frames,
        write: (request) => socket.write(`${JSON.stringify(request)}\n`),
        wait: (fields) => waitFor(() => find(fields)).then(() => find(fields)),
      };
    },
  };
}
