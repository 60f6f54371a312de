import { EventEmitter, on, once } from "node:events";
import type { Duplex } from "node:stream";
import { createClient, errorOfFrame, type Frame } from "@cambium/agentfs/client";
import { type Backend, type Conversation, converse, type Status, type Terminal } from "@cambium/cli/interactive";
import { isCommandLine, parseCommandLine } from "@cambium/commands";
import { maskFollowed } from "@cambium/policy/masking";
import { advance, CambiumError, type Entry, type Followed, type Journal, replay, shellWord } from "@cambium/protocol";
import { loadMask } from "../masking.ts";
import { journalOf } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";

type Remote = Pick<Backend, "commands" | "status"> & { conversation: Conversation };

/** The terminal interface on one of an agent's sessions. Resolves to the exit code when the user leaves. */
export async function chatWithAgent(
  surroundings: Surroundings,
  terminal: Terminal,
  { agent, session, socket }: { agent: string; session: string; socket: Duplex },
): Promise<number> {
  const mask = await loadMask(surroundings);
  const journal = await journalOf(surroundings);
  try {
    const { conversation, commands, status } = await connect(journal, socket, session);
    const nothing = async (): Promise<undefined> => undefined;
    const backend: Backend = {
      ...{ name: `${agent}, session ${session}`, warnings: [], commands, status, isCommandLine },
      ...{ start: nothing, disconnect: nothing, leave: nothing, afterCommand: nothing },
      open: () => Promise.reject(new CambiumError("failed", "Leave, and name the other session with --session.")),
      mask: (items) => maskFollowed(items, mask),
      maskText: (text) => mask.text(text),
      // An agent is given a file's path, and reads it when it needs to.
      files: async () => [],
      attach: async () => [],
    };
    return await converse(terminal, backend, conversation);
  } finally {
    await journal.close();
  }
}

/** A second client of the session's port. Entries come from the journal, and the socket orders the deltas among them. */
async function connect(journal: Journal, socket: Duplex, session: string): Promise<Remote> {
  const client = createClient(socket);
  const frames = new EventEmitter();
  const left = new AbortController();
  const happenings = on(frames, "happening", { signal: left.signal }) as AsyncIterable<[Frame]>;
  void (async () => {
    for (;;) {
      const frame = await client.next();
      frames.emit(frame.op === "open" ? "opened" : "happening", frame);
    }
  })().catch((error: unknown) => frames.listenerCount("error") > 0 && frames.emit("error", error));

  async function open(follow: boolean): Promise<Frame> {
    client.request({ op: "open", session, follow });
    const [frame] = (await once(frames, "opened")) as [Frame];
    if (frame.type === "error") throw errorOfFrame(frame);
    return frame;
  }

  const opened = await open(true);
  const id = String(opened.id);
  const commands = opened.commands as unknown as Backend["commands"];
  const info = await journal.find(id);
  if (!info?.head) throw new CambiumError("config", "The agent runs with another data folder. Check CAMBIUM_HOME.");
  const entries = await Array.fromAsync(journal.branch(info.head));
  const question = entries.findLast(({ type }) => type === "question");
  let state = await replay(entries);
  let cursor = entries.at(-1)?.cursor ?? 0;
  let latest = opened;

  async function* follow(): AsyncIterable<Followed> {
    if (state.question && question) yield question;
    for await (const [frame] of happenings) {
      if (frame.type !== "entry") {
        // An earlier one is part of an entry that has been read already.
        if (Number(latest.cursor) >= cursor) yield frame.item as Followed;
        continue;
      }
      latest = { ...frame, status: frame.status ?? latest.status };
      for (const entry of await journal.after(id, cursor)) {
        if (entry.cursor > Number(frame.cursor)) break;
        state = entry.parent === state.head ? advance(state, entry) : await replay(journal.branch(entry.id));
        cursor = entry.cursor;
        yield entry;
      }
    }
  }

  const conversation: Conversation = {
    id,
    get cursor() {
      return cursor;
    },
    context: {
      info,
      journal,
      get state() {
        return state;
      },
      history: <Type extends Entry["type"]>(types?: readonly Type[]) => journal.branch(state.head ?? "", types),
    },
    async submit(given) {
      const submission = given.type === "command" ? { ...given, line: agentCommand(commands, given.line) } : given;
      // The agent catches up with its control files, as it does for a `send`.
      if (submission.type === "command" || submission.type === "message") await open(false);
      return journal.submit(id, submission);
    },
    async *follow(_after, signal) {
      signal?.addEventListener("abort", () => left.abort());
      try {
        yield* follow();
      } catch (error) {
        if (!left.signal.aborted) throw error;
      }
    },
  };
  return { conversation, commands, status: async () => ({ ...(latest.status as unknown as Status), tasks: [] }) };
}

/** The line to submit for one that was typed. `!` runs a command as the agent, in its sandbox. */
function agentCommand(commands: Backend["commands"], line: string): string {
  const { name: typed = "", args = "" } = parseCommandLine(line) ?? {};
  if (typed === "shell") return `/tsh shell.exec ${shellWord(args)}`;
  if (commands.some(({ name, aliases }) => name === typed || aliases?.includes(typed))) return line;
  const names = commands.map(({ name }) => `/${name}`).join(", ");
  throw new CambiumError("config", `An agent's chat has ${names}. Its control files set the rest.`);
}
