import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { connectTo, terminalSocket } from "@cambium/agentfs/client";
import { CambiumError } from "@cambium/protocol";
import { parseTarget } from "./target.ts";

export async function watch(args: string[]): Promise<number> {
  const socket = await connect(args);
  socket.pipe(process.stdout);
  // With `| head`, nobody is left to watch.
  process.stdout.on("error", () => socket.destroy());
  return closed(socket);
}

export async function attach(args: string[]): Promise<number> {
  const socket = await connect(args);
  const { stdin, stdout } = process;
  const terminal = createInterface({ input: stdin, prompt: "tsh$ ", ...(stdin.isTTY && { output: stdout }) });
  let typing = stdin.isTTY;
  socket.setEncoding("utf8").on("data", (text: string) => {
    stdout.write(typing ? `\r\x1b[K${text}` : text);
    if (typing) terminal.prompt(true);
  });
  terminal.on("line", (line) => {
    if (line.trim() === "exit") return terminal.close();
    if (socket.writable) socket.write(`${line}\n`);
    if (!typing) return;
    // The terminal shows the line again, to everyone who is there.
    stdout.write("\x1b[A\r\x1b[K");
    terminal.prompt(true);
  });
  terminal.on("close", () => {
    typing = false;
    socket.end();
  });
  await closed(socket);
  terminal.close();
  return 0;
}

async function connect(args: string[]): Promise<Socket> {
  const { tree, agent, session } = parseTarget(args);
  const socket = await connectTo(terminalSocket(tree, agent, session));
  if (socket) return socket;
  throw new CambiumError(
    "failed",
    `The session ${session} of ${agent} is not running. Run "cambium agent start ${agent} --session ${session}".`,
  );
}

function closed(socket: Socket): Promise<number> {
  return new Promise((resolve) => socket.on("close", () => resolve(0)));
}
