import type { Duplex } from "node:stream";
import { agentPaths } from "@cambium/agentfs";
import { type AgentClient, connectTo, createClient, errorOfFrame, type Frame } from "@cambium/agentfs/client";
import { callTitle, printable } from "@cambium/cli";
import { isJsonObject, randomId, type TurnStatus } from "@cambium/protocol";
import { EXIT_CODES } from "../../exit.ts";
import type { AgentTarget } from "./target.ts";

/** A connection to one session of an agent. */
export interface Line {
  /** Sends a message, shows its calls on stderr, and resolves to its `done` frame. */
  send(input: string, listener: Listener): Promise<Frame>;
  /** Cancels the run that is going on, and says whether there was one. */
  cancel(): boolean;
  close(): Promise<void>;
}

export interface Listener {
  onFrame?(frame: Frame): void;
  /** Without it, a call that needs approval is refused. */
  ask?(question: string): Promise<string>;
}

/** Uses the agent's socket. One that is not running, or that runs `aside` from its sessions, runs in this process. */
export async function openLine({ tree, agent, session }: AgentTarget, aside = false): Promise<Line> {
  const socket = aside ? undefined : await connectTo(agentPaths(tree, agent).socket);
  const connection = socket ? { socket, close: async () => void socket.destroy() } : await borrow(agent, aside);
  const client = createClient(connection.socket);
  let run: string | undefined;
  return {
    async send(input, listener) {
      run = randomId();
      try {
        client.request({ op: "send", id: run, session, input });
        return await follow(client, run, listener);
      } finally {
        run = undefined;
      }
    },
    cancel() {
      if (run) client.request({ op: "cancel", id: run, session });
      return run !== undefined;
    },
    close: connection.close,
  };
}

async function borrow(agent: string, aside: boolean): Promise<{ socket: Duplex; close(): Promise<void> }> {
  const [{ borrowAgent }, { printWarnings, surroundingsOf }] = await Promise.all([
    import("@cambium/sdk/agent"),
    import("../../start.ts"),
  ]);
  const surroundings = await surroundingsOf({});
  printWarnings(surroundings);
  return borrowAgent(surroundings, agent, { aside });
}

async function follow(client: AgentClient, run: string, { onFrame, ask }: Listener): Promise<Frame> {
  for (;;) {
    const frame = await client.next();
    if (frame.type === "error" && frame.op === "send") throw errorOfFrame(frame);
    if (frame.run !== run) continue;
    onFrame?.(frame);
    const title = callTitle(String(frame.name), isJsonObject(frame.arguments) ? frame.arguments : {});
    if (frame.type === "done") return frame;
    if (frame.type === "tool_call") tell(`• ${title}`);
    else if (frame.type === "notice") tell(String(frame.text));
    else if (frame.type === "tool_result" && frame.outcome === "refused") tell(`  ${frame.text}`);
    else if (frame.type === "approval_request") {
      const question = `${frame.name} ${JSON.stringify(frame.arguments)}\n${frame.reason}\nAllow it? [y/N] `;
      const yes = /^y(es)?$/i.test((await ask?.(printable(question)))?.trim() ?? "");
      const reason = ask ? {} : { reason: `nobody can be asked without a terminal. ${frame.reason}` };
      client.request({ op: "approve", run, id: String(frame.id), decision: yes ? "once" : "deny", ...reason });
    }
  }
}

export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Says why a run stopped short, and returns its exit code. */
export function conclude({ status, reason }: Frame): number {
  if (status !== "done") tell(`cambium: ${reason ?? `The run was ${status}.`}`);
  return EXIT_CODES[status as TurnStatus];
}
