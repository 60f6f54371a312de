// The line between the serving process and the commands that steer it: one JSON message each way on a Unix socket.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CambiumError, messageOf } from "@cambium/protocol";
import type { ModelServerOptions } from "../server/options.ts";
import type { Wire } from "../server/request.ts";
import type { Reply } from "../server/script.ts";
import { startModelServer } from "../server/server.ts";
import { waitFor } from "../wait.ts";
import { createDesk } from "./desk.ts";

const STARTUP_MS = 5000;

export type Order =
  { type: "env"; wire: Wire } | { type: "step"; reply?: Reply; waitMs: number; full: boolean } | { type: "stop" };

type Outcome = { text: string } | { error: string };

/** Serves until it is told to stop, and returns the port that it took. */
export async function serve(options: ModelServerOptions): Promise<number> {
  const server = await startModelServer({ ...options, manual: true }).catch((error: unknown) => {
    throw new CambiumError("config", `Could not listen: ${messageOf(error)}. Choose another port with --port.`);
  });
  const port = Number(new URL(server.url).port);
  const desk = createDesk(server);

  async function obey(order: Order): Promise<string> {
    switch (order.type) {
      case "env":
        return Object.entries(server.env(order.wire))
          .map(([name, value]) => `export ${name}=${value}`)
          .join("\n");
      case "step":
        if (order.reply) desk.answer(order.reply);
        return desk.show(order);
      case "stop":
        control.close();
        await server.close();
        return "Stopped.";
    }
  }

  const control = createServer({ allowHalfOpen: true }, async (socket) => {
    const outcome = await receive<Order>(socket)
      .then(obey)
      .then(
        (text): Outcome => ({ text }),
        (error: unknown): Outcome => ({ error: messageOf(error) }),
      );
    socket.end(JSON.stringify(outcome));
  });
  // Holding the port proves that a socket of this name was left by a server that has died.
  rmSync(socketFor(port), { force: true });
  await once(control.listen(socketFor(port)), "listening");
  return port;
}

export async function send(port: number, order: Order): Promise<string> {
  const attempt = (): Promise<Outcome | undefined> =>
    receive<Outcome>(connect(socketFor(port)).end(JSON.stringify(order))).catch(() => undefined);
  // A script asks for `env` right after putting `serve` in the background.
  const outcome = await waitFor(attempt, { timeoutMs: order.type === "env" ? STARTUP_MS : 0 }).catch(() => {
    throw new CambiumError("not_found", `No manual model is serving port ${port}. Start one with "serve".`);
  });
  if ("error" in outcome) throw new CambiumError("failed", outcome.error);
  return outcome.text;
}

function socketFor(port: number): string {
  return join(tmpdir(), `manual-model-${port}.sock`);
}

async function receive<Message>(socket: Socket): Promise<Message> {
  const chunks: Buffer[] = [];
  // The other side may be interrupted while it waits.
  socket.on("data", (chunk: Buffer) => chunks.push(chunk)).on("error", () => {});
  await once(socket, "end");
  return JSON.parse(Buffer.concat(chunks).toString());
}
