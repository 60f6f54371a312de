import { type Mask, maskItem } from "@cambium/policy/masking";
import {
  type Answered,
  type CallBlock,
  callsOf,
  type Entry,
  type Followed,
  isLocal,
  type JobUpdate,
  type Journal,
  jobAnswerOf,
  jobUpdateOf,
  type Origin,
  promptKey,
  type Question,
  REMOTE_DOOR,
  type ReplyBlock,
  type ReportBody,
  textOf,
} from "@cambium/protocol";
import type { Link } from "./link.ts";

/** The trail of a turn shows this much of the model's narration. Longer prose gets a post of its own. */
const NARRATION_CHARS = 300;
const PREVIEW_CHARS = 500;

/** Keys and housekeeping, which are no news to a room. */
const UNSAID = /^\/(rc|remote-control|quit|exit|q)\b|^\/permissions mode next$/i;

/** Decides what a room is told of a session. Nothing leaves the terminal's process unmasked but a call to approve. */
export interface Narrator {
  take(item: Followed): Promise<void>;
  /** The session or job in which a question waits. */
  askerOf(question: string): string | undefined;
}

export function createNarrator(session: string, journal: Journal, mask: Mask, { report }: Link): Narrator {
  const open = new Map<string, Question>();
  /** The commands that came from the room, by key. */
  const asked = new Map<string, Origin>();
  /** Jobs whose end is about to be told in a notice, which should ring as an answer does. */
  const ended = new Set<string>();
  let replyTo: string | undefined;
  /** A reply without calls is the answer, unless the turn goes on. */
  let held: { id: string; text: string } | undefined;
  let said: { prose?: string; notice?: string } = {};

  const say = (
    as: Extract<ReportBody, { type: "say" }>["as"],
    text: string,
    id?: string,
    to?: string,
  ): Promise<void> => (text.trim() === "" ? Promise.resolve() : report({ type: "say", as, text, replyTo: to }, id));

  async function flush(): Promise<void> {
    if (!held) return;
    const { id, text } = held;
    [held, said.prose] = [undefined, text];
    await say("prose", text, id);
  }

  async function ask(asker: string, whole: Question): Promise<void> {
    const { question: id, call, name, individual } = whole;
    open.set(asker, whole);
    const shown =
      whole.localOnly || mask.holdsCredential(whole.arguments)
        ? { arguments: {}, reason: "", localOnly: true }
        : { arguments: whole.arguments, reason: mask.text(whole.reason) };
    await report({ type: "ask", asker, question: { question: id, call, name, individual, ...shown } }, id);
  }

  async function settle(asker: string, given?: Answered): Promise<void> {
    const id = open.get(asker)?.question;
    if (!open.delete(asker)) return;
    const answer = given && {
      decision: given.decision,
      ...(!isLocal(given.origin) && { sender: given.origin.sender }),
    };
    await report({ type: "settle", asker, answer }, id);
  }

  async function takeJob({ id, state, question }: JobUpdate): Promise<void> {
    if (state !== "queued" && state !== "running") ended.add(id);
    const earlier = open.get(id)?.question;
    if (earlier === question?.question) return;
    if (earlier) await settle(id, await jobAnswerOf(journal, id, earlier));
    if (question) await ask(id, question);
  }

  async function takeReply(exact: Entry<"reply">): Promise<void> {
    const entry = maskItem(exact, mask);
    const [text, calls] = [textOf(entry.blocks).trim(), callsOf(exact.blocks)];
    await flush();
    held = { id: entry.id, text };
    if (calls.length === 0) return;
    const brief = text.length <= NARRATION_CHARS;
    if (brief) held = undefined;
    await flush();
    const blocks: ReplyBlock[] = [
      { type: "text", text: brief ? text : "" },
      ...calls.map((call) => previewOf(call, mask)),
    ];
    await report({ type: "step", entry: { ...entry, blocks } }, entry.id);
  }

  async function takeEnd(entry: Entry<"turn_end">): Promise<void> {
    const { id, status, text, reason } = entry;
    if (status !== "done") await flush();
    await settle(session);
    await report({ type: "step", entry: { ...entry, text: "" } }, id);
    const rest = held?.text === text.trim() ? text : text.replace(said.prose ?? "", "").replace(said.notice ?? "", "");
    const words = status === "done" ? rest.trim() || "Done." : (reason ?? `The turn is ${status}.`);
    await say(status === "cancelled" ? "prose" : "answer", words, id, replyTo);
    [held, said] = [undefined, {}];
  }

  async function take(exact: Followed): Promise<void> {
    // What the room approves must be the very call, so these two are not masked.
    if (exact.type === "question") return ask(session, exact);
    const job = jobUpdateOf(exact);
    if (job) return takeJob(job);
    if (exact.type === "reply") return takeReply(exact);
    if (exact.type === "delta" || exact.type === "progress" || exact.type === "setup") return;
    const item = maskItem(exact, mask);
    switch (item.type) {
      case "turn_start":
        replyTo = item.origin.door === REMOTE_DOOR ? item.origin.replyTo : undefined;
        said = {};
        return report({ type: "step", entry: item }, item.id);
      case "input": {
        await flush();
        if (item.origin.door === REMOTE_DOOR || item.key.endsWith(promptKey(""))) return;
        // The blocks after the first are files that were attached to it.
        const more = item.content.length - 1;
        const files = more > 0 ? `\n(with ${more === 1 ? "an attachment" : `${more} attachments`})` : "";
        return say("typed", textOf(item.content.slice(0, 1)) + files, item.id);
      }
      case "answer":
        return settle(session, item);
      case "result": {
        if (open.get(session)?.call === item.call) await settle(session);
        const text = (item.display?.summary ?? textOf(item.content)).slice(0, PREVIEW_CHARS).toWellFormed();
        return report(
          { type: "step", entry: { ...item, display: undefined, content: [{ type: "text", text }] } },
          item.id,
        );
      }
      case "edit":
        return report({ type: "step", entry: { ...item, changes: [], restore: undefined } }, item.id);
      case "turn_end":
        return takeEnd(item);
      case "notice":
        await flush();
        said.notice = item.text;
        return say(ended.delete(item.text.split(" ", 2)[1] ?? "") ? "answer" : "plain", item.text);
      case "command":
        if (UNSAID.test(item.line)) return;
        if (item.origin.door === REMOTE_DOOR) return void asked.set(item.key, item.origin);
        return say("typed", item.line, item.id);
      case "command_end": {
        // What a command shows in the terminal, such as other sessions' titles, stays there.
        const origin = asked.get(item.key);
        return asked.delete(item.key) ? say("plain", item.text, item.id, origin?.replyTo) : undefined;
      }
    }
  }

  return { take, askerOf: (id) => [...open].find(([, { question }]) => question === id)?.[0] };
}

/** Enough for a line of the trail. Of a call that holds a credential, only the tool's name. */
function previewOf({ id, label, name, arguments: args }: CallBlock, mask: Mask): CallBlock {
  const short = (value: unknown): string =>
    (typeof value === "string" ? value : JSON.stringify(value)).slice(0, PREVIEW_CHARS).toWellFormed();
  const entries = mask.holdsCredential(args) ? [] : Object.entries(args);
  return {
    type: "call",
    id,
    label,
    name,
    arguments: Object.fromEntries(entries.map(([key, value]) => [key, short(value)])),
  };
}
