import type { Socket } from "node:net";
import { stripVTControlCharacters } from "node:util";
import { concludes, type Followed, messageOf, randomId } from "@cambium/protocol";
import { TSH } from "./ceiling.ts";
import { createLineReader, type Frame } from "./frames.ts";
import type { Sessions } from "./sessions.ts";
import { offer } from "./socket.ts";

const SCROLLBACK_CHARACTERS = 64 * 1024;

/** A session's terminal: it shows what the agent does, and each line written to it is a `tsh` command run as the agent. */
export interface Terminal {
  show(item: Followed, frames: readonly Frame[]): void;
  serve(socket: Socket): void;
}

export function createTerminal(sessions: Sessions, session: string): Terminal {
  const viewers = new Set<Socket>();
  const awaited = new Map<string, () => void>();
  let scrollback = "";

  function print(raw: string): void {
    // What a model or a file says must not drive the viewer's terminal.
    const text = `${stripVTControlCharacters(raw)
      .replace(/[^\P{Cc}\n\t]/gu, "")
      .trimEnd()}\n`;
    scrollback = (scrollback + text).slice(-SCROLLBACK_CHARACTERS);
    for (const viewer of viewers) offer(viewer, text);
  }

  async function run(line: string): Promise<void> {
    const key = randomId();
    const ended = new Promise<void>((resolve) => awaited.set(key, resolve));
    try {
      await sessions.with(session, (conversation) =>
        conversation.submit({ type: "command", line: `/${TSH} ${line}` }, key),
      );
      await ended;
    } catch (error) {
      print(`${TSH}: ${messageOf(error)}`);
    } finally {
      awaited.delete(key);
    }
  }

  return {
    show(item, frames) {
      for (const text of [textOfCommand(item), ...frames.map(textOfFrame)]) if (text) print(text);
      for (const [key, resolve] of awaited) if (concludes(item, key)) resolve();
    },
    serve(socket) {
      let typed: Promise<void> = Promise.resolve();
      const reader = createLineReader(
        (line) => {
          const text = line.toString().trim();
          if (text) typed = typed.then(() => run(text));
        },
        () => offer(socket, `${TSH}: The line is over 1 MiB.\n`),
      );
      viewers.add(socket);
      offer(socket, `${TSH}: ${sessions.agent}, session ${session}\n${scrollback}`);
      socket.on("data", reader.push).on("close", () => viewers.delete(socket));
      socket.on("end", () => {
        reader.end();
        void typed.then(() => socket.end());
      });
    },
  };
}

function textOfCommand(item: Followed): string | undefined {
  if (item.type === "command") return item.line.replace(`/${TSH} `, `${TSH}$ `);
  return item.type === "command_end" ? item.text : undefined;
}

function textOfFrame(frame: Frame): string | undefined {
  switch (frame.type) {
    case "message":
      return `${frame.role === "user" ? "> " : ""}${frame.text}`;
    case "tool_call":
      return `$ ${frame.name} ${JSON.stringify(frame.arguments)}`;
    case "tool_result":
    case "notice":
      return String(frame.text);
    case "approval_request":
      return `[waiting for approval ${frame.id}] ${frame.reason}`;
    case "done":
      return `[${frame.status}]${frame.reason ? ` ${frame.reason}` : ""}`;
    default:
      return undefined;
  }
}
