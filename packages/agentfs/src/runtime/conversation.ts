import { EventEmitter, on } from "node:events";
import {
  CambiumError,
  type Cursor,
  type Entry,
  type Followed,
  type InputBody,
  type JsonObject,
  messageOf,
  type Origin,
  randomId,
  type Session,
  type SessionContext,
} from "@cambium/protocol";
import { createFramer, keyOf } from "./events.ts";
import type { Frame } from "./frames.ts";
import { extendHistory, rewriteHistory, writeSnapshot } from "./history.ts";

/** Only the owner can connect, so whoever does has the owner's authority. */
const ORIGIN: Origin = { door: "socket", sender: "owner", role: "admin" };

/** One of an agent's sessions, owned by this process. What it shows has its credentials masked. */
export interface AgentPort extends Session {
  context: SessionContext;
  cursor: Cursor;
  history(): AsyncIterable<Entry>;
  /** The rules and the skills' metadata in its prompt. */
  snapshot(): { rules: string; skills: string };
  /** What an interface shows: its status line, and the commands that it completes. */
  status(): JsonObject;
  commands(): JsonObject[];
  start(): Promise<void>;
  close(): Promise<void>;
}

/** A session as frames, kept in step with its history files. */
export interface Conversation extends Pick<AgentPort, "id" | "status" | "commands"> {
  /** Of the last entry that has been passed on. */
  readonly cursor: Cursor;
  readonly state: SessionContext["state"];
  /** Resolves to `false` for a key that is known already. */
  submit(input: InputBody, key?: string): Promise<boolean>;
  /** Whether a run is going on or waiting, or has begun after a cursor: by default the last one that was shown. */
  isBusy(after?: Cursor): Promise<boolean>;
  isWaiting(run: string): Promise<boolean>;
  /** Takes back a run that has not begun, and resolves to whether there was one. */
  withdraw(run: string): Promise<boolean>;
  /** The frames up to this moment, and those from it on, with none missing or repeated. */
  follow(signal: AbortSignal): { past(): Promise<Frame[]>; next: AsyncIterable<[Frame[]]> };
  readonly closed: boolean;
  close(): Promise<void>;
}

export async function framesOf(
  session: string,
  entries: AsyncIterable<Entry>,
  frame = createFramer(session),
): Promise<Frame[]> {
  const frames: Frame[] = [];
  for await (const entry of entries) frames.push(...frame(entry));
  return frames;
}

export async function openConversation(
  port: AgentPort,
  { session, directory }: { session: string; directory: string },
  onItem: (item: Followed, frames: readonly Frame[]) => void,
): Promise<Conversation> {
  const { journal } = port.context;
  const frame = createFramer(session);
  const emitter = new EventEmitter().setMaxListeners(0);
  let reached = port.cursor;
  let shown = "";
  let closed = false;
  rewriteHistory(directory, await framesOf(session, port.history(), frame));

  /** The journal has the facts, so a file that cannot be written stops nothing. */
  function project(item: Followed, frames: readonly Frame[]): Frame[] {
    try {
      extendHistory(directory, frames);
      if (item.type !== "setup" && item.type !== "turn_end") return [];
      const snapshot = port.snapshot();
      if (JSON.stringify(snapshot) !== shown) writeSnapshot(directory, snapshot);
      shown = JSON.stringify(snapshot);
      return [];
    } catch (error) {
      return [
        {
          type: "notice",
          session,
          run: frames[0]?.run,
          level: "warning",
          text: `The history files are behind. ${messageOf(error)}`,
        },
      ];
    }
  }

  async function pump(): Promise<unknown> {
    for await (const item of port.follow(reached)) {
      if ("cursor" in item) reached = item.cursor;
      const own = frame(item);
      // First, so that whoever is told of a run's end finds it in the files.
      const frames = [...project(item, own), ...own];
      onItem(item, frames);
      if (frames.length > 0) emitter.emit("frames", frames);
    }
    return new CambiumError(
      "session_closed",
      "The agent has closed the session. What was waiting runs when it opens again.",
    );
  }

  const pumping = pump()
    .catch((error: unknown) =>
      port.close().then(
        () => error,
        () => error,
      ),
    )
    .then((error) => {
      closed = true;
      if (emitter.listenerCount("error") > 0) emitter.emit("error", error);
    });
  await port.start();

  return {
    id: port.id,
    status: port.status,
    commands: port.commands,
    get cursor() {
      return reached;
    },
    get state() {
      return port.context.state;
    },
    get closed() {
      return closed;
    },
    submit: (input, key = randomId()) => port.submit({ ...input, key, origin: ORIGIN }),
    isBusy: async (after = reached) =>
      (await journal.inbox(port.id)).some(({ type }) => type === "message") ||
      port.context.state.turn !== null ||
      (await journal.after(port.id, after)).some(({ type }) => type === "turn_end"),
    isWaiting: async (run) => (await journal.inbox(port.id)).some(({ key }) => key === keyOf(run)),
    async withdraw(run) {
      if (!(await journal.withdraw(port.id, keyOf(run)))) return false;
      emitter.emit("frames", [{ type: "done", session, run, status: "cancelled", text: "" }]);
      return true;
    },
    follow(signal) {
      const until = reached;
      return {
        past: async () => (await framesOf(session, port.history())).filter(({ cursor = 0 }) => cursor <= until),
        next: on(emitter, "frames", { signal }) as AsyncIterable<[Frame[]]>,
      };
    },
    async close() {
      await port.close();
      await pumping;
    },
  };
}
