import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { expect, onTestFinished } from "vitest";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "../../../packages/acp/test/client.ts";
import { PROGRAM, stage } from "./start.ts";

export const choose = (optionId) => ({ outcome: { outcome: "selected", optionId } });

/** As `stage`, with `connect` to start `cambium acp` under the official client library. */
export async function editorStage(script, { wire = "chat", ...project } = {}) {
  const staged = await stage(script, { wire, ...project });
  const { scratch, server } = staged;

  async function connect({ args = [], env, noModel, answer = () => choose("once"), clientCapabilities } = {}) {
    const environment = scratch.env({ ...(!noModel && { server, wire }), env });
    // An editor starts its agents wherever it happens to be.
    const child = spawn(process.execPath, [PROGRAM, "acp", ...args], { cwd: scratch.home, env: environment });
    const exited = once(child, "close");
    const printed = { stdout: "", stderr: "" };
    const [updates, questions] = [[], []];
    const { agent } = client({ name: "test" })
      .onNotification(methods.client.session.update, ({ params }) => void updates.push(params.update))
      .onRequest(methods.client.session.requestPermission, ({ params, signal }) => {
        questions.push(params);
        return answer(params, signal);
      })
      .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
    for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (printed[name] += chunk));
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await exited;
      expect(printed.stdout.split("\n").filter((line) => line && !line.startsWith('{"jsonrpc":"2.0"'))).toEqual([]);
    });

    const of = (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
    const place = { cwd: scratch.project, mcpServers: [] };
    return {
      child,
      exited,
      printed,
      agent,
      updates,
      questions,
      of,
      greeting: await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities }),
      text: (kind = "agent_message_chunk") =>
        of(kind)
          .map(({ content }) => content.text ?? `<${content.type}>`)
          .join(""),
      /** The calls as an editor shows them, with every update applied. */
      calls: () =>
        of("tool_call").map((call) => Object.assign({}, ...updates.filter((u) => u.toolCallId === call.toolCallId))),
      open: async (more) => (await agent.request("session/new", { ...place, ...more })).sessionId,
      load: (sessionId) => agent.request("session/load", { ...place, sessionId }),
      async prompt(sessionId, ...blocks) {
        const prompt = blocks.map((block) => (typeof block === "string" ? { type: "text", text: block } : block));
        return (await agent.request("session/prompt", { sessionId, prompt })).stopReason;
      },
    };
  }

  return { ...staged, connect };
}
