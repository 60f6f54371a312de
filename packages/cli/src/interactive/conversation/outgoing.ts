import { type Content, type InputBody, type Origin, randomId, type Submission, wordsOf } from "@cambium/protocol";
import { printableLine } from "../../printable-line.ts";
import { mentionsIn } from "../input/completion.ts";
import { clip } from "../text/cells.ts";
import { dim } from "../text/style.ts";
import type { Backend, Conversation } from "./backend.ts";
import { DOOR, lineOf, typedAs } from "./blocks.ts";
import { CYCLE_MODE } from "./transcript.ts";

export const ORIGIN: Origin = { door: DOOR, sender: "user", role: "admin" };
const MOST_ROWS = 4;

/** What this terminal has sent and the session has not yet taken. */
export interface Outgoing {
  readonly waiting: number;
  submit(body: InputBody): Promise<void>;
  /** Submits typed text as a command or a message. */
  send(text: string, delivery: "steer" | "queue"): Promise<void>;
  /** `true` when the input was sent from here. */
  taken(key: string): boolean;
  /** The text of the last `count` inputs that could still be withdrawn. */
  withdraw(count?: number): Promise<string>;
  rows(width: number): string[];
}

export function createOutgoing(conversation: Conversation, backend: Backend): Outgoing {
  const waiting = new Map<string, { text: string; steers: boolean }>();

  async function submit(body: InputBody): Promise<void> {
    const submission: Submission = { ...body, key: randomId(), origin: ORIGIN };
    if (body.type === "message")
      waiting.set(submission.key, { text: wordsOf(body.content), steers: body.delivery === "steer" });
    if (body.type === "command" && body.line !== CYCLE_MODE)
      waiting.set(submission.key, { text: typedAs(body.line), steers: false });
    await conversation.submit(submission).catch((error: unknown) => {
      waiting.delete(submission.key);
      throw error;
    });
  }

  return {
    get waiting() {
      return waiting.size;
    },
    submit,
    async send(text, delivery) {
      if (backend.isCommandLine(lineOf(text))) return submit({ type: "command", line: lineOf(text).trim() });
      const attached = await Promise.all(mentionsIn(text).map((path) => backend.attach(path)));
      const content: Content[] = [{ type: "text", text }, ...attached.flat()];
      return submit({ type: "message", content, delivery });
    },
    taken: (key) => waiting.delete(key),
    async withdraw(count = waiting.size) {
      const texts: string[] = [];
      for (const [key, { text }] of [...waiting].slice(-count)) {
        if (!(await conversation.context.journal.withdraw(conversation.id, key))) continue;
        waiting.delete(key);
        texts.push(text);
      }
      return texts.join("\n");
    },
    rows(width) {
      if (waiting.size === 0) return [];
      const rows = [...waiting.values()].slice(-MOST_ROWS).map(({ text, steers }) => {
        const kind = steers ? "steering" : "queued";
        return `  ${dim(`${kind}:`)} ${clip(printableLine(backend.maskText(text), 400), width - kind.length - 4)}`;
      });
      const earlier = waiting.size > MOST_ROWS ? `${waiting.size - MOST_ROWS} more · ` : "";
      return ["", ...rows, dim(`  ${earlier}↑ takes the last one back, to edit or drop`)];
    },
  };
}
