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
  send(input: string, ask?: Ask): Promise<Frame>;
  /** Cancels the run that is going on, and says whether there was one. */
  cancel(): boolean;
  close(): Promise<void>;
}

/** Without one, a call that needs approval is refused. */
type Ask = (question: string) => Promise<string>;

interface Connection {
  socket: Duplex;
  close(): Promise<void>;
}

/** Uses the agent's socket. One that is not running, or that runs `aside` from its sessions, runs in this process. */
export async function connectAgent({ tree, agent }: AgentTarget, aside = false): Promise<Connection> {
  const socket = aside ? undefined : await connectTo(agentPaths(tree, agent).socket);
  return socket ? { socket, close: async () => void socket.destroy() } : borrow(agent, aside);
}

export async function openLine(target: AgentTarget, aside = false): Promise<Line> {
  const { session } = target;
  const connection = await connectAgent(target, aside);
  const client = createClient(connection.socket);
  let run: string | undefined;
  return {
    async send(input, ask) {
      run = randomId();
      try {
        client.request({ op: "send", id: run, session, input });
        return await follow(client, run, ask);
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

async function borrow(agent: string, aside: boolean): Promise<Connection> {
  const [{ borrowAgent }, { printWarnings, surroundingsOf }] = await Promise.all([
    import("@cambium/sdk/agent"),
    import("../../start.ts"),
  ]);
  const surroundings = await surroundingsOf({});
  printWarnings(surroundings);
  return borrowAgent(surroundings, agent, { aside });
}

async function follow(client: AgentClient, run: string, ask: Ask | undefined): Promise<Frame> {
  for (;;) {
    const frame = await client.next();
    if (frame.type === "error" && frame.op === "send") throw errorOfFrame(frame);
    if (frame.run !== run) continue;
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

/** Prints a run's answer, says why it stopped short, and returns its exit code. */
export function conclude({ status, reason, text }: Frame): number {
  const answer = String(text).trimEnd();
  if (answer) process.stdout.write(`${process.stdout.isTTY ? printable(answer) : answer}\n`);
  if (status !== "done") tell(`cambium: ${reason ?? `The run was ${status}.`}`);
  return EXIT_CODES[status as TurnStatus];
}
