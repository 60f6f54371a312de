import {
  type Change,
  hasCode,
  type Label,
  type Message,
  passagesOf,
  type RequestMoment,
  type SessionContext,
  type Step,
  textOf,
  type UserMessage,
  WITHDRAWN,
  withdrawnIn,
} from "@cambium/protocol";
import type { RoomPart } from "../part.ts";
import { chatOf, type Place, placeOf, placeOfKey } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { tagOf, tagsIn, withoutElements } from "./transcript.ts";

const REMEMBERED = 2000;
const DELETED_ANSWER = "(This answer was deleted from the room.)";

/**
 * Takes redacted messages out of the prompt and out of reach of `recall`, with every quotation of them.
 * A redaction does not say which thread its target was in, so the room remembers it and each conversation looks.
 */
export function redactions(rooms: Rooms): RoomPart {
  const { client, host } = rooms;
  const open = new Set<SessionContext>();
  const tags = new WeakMap<Message, string[]>();
  /** The latest of the bot's own redacted posts that a session has been searched for. */
  const searched = new WeakMap<SessionContext, { upTo: string | undefined; labels: Set<Label> }>();
  /** How far the redactions had got when a session's summary was last checked. */
  const summarised = new WeakMap<SessionContext, string>();
  /** How far they had got when a session's journal was last checked, and what its fact then was. */
  const recorded = new WeakMap<SessionContext, { upTo: string; fact: unknown }>();
  const listed = (key: string): string[] => (client.note(key) as string[] | undefined) ?? [];
  const add = (key: string, item: string): void =>
    client.setNote(key, [...new Set([...listed(key), item])].slice(-REMEMBERED));

  function withoutTheirs(message: UserMessage, gone: ReadonlySet<string>): string | undefined {
    if (!tags.has(message)) tags.set(message, tagsIn(textOf(message.content)));
    if (!tags.get(message)?.some((tag) => gone.has(tag))) return undefined;
    const whole = textOf(message.content);
    const text = message.source === "note" ? whole.replace(/^<note id="\w+">\n|\n<\/note>$/g, "") : whole;
    return withoutElements(text, gone);
  }

  /** An answer is posted under the id of its turn's end, so the outbox knows which event it became. */
  async function deletedAnswers(place: Place, session: SessionContext): Promise<ReadonlySet<Label>> {
    const gone = listed(`redacted_own:${place.room}`);
    const known = searched.get(session) ?? { upTo: undefined, labels: new Set<Label>() };
    if (known.upTo === gone.at(-1)) return known.labels;
    let last: Label | undefined;
    for await (const entry of session.history(["turn_start", "reply", "turn_end"])) {
      if (entry.type !== "turn_end") last = entry.type === "reply" ? entry.label : undefined;
      else if (last && gone.includes((await host.receipt(chatOf(place), entry.id)) ?? "")) known.labels.add(last);
    }
    searched.set(session, { ...known, upTo: gone.at(-1) });
    return known.labels;
  }

  /** From the journal, since a message that was folded or summarised is no longer in the prompt. */
  async function record(
    session: SessionContext,
    gone: ReadonlySet<string>,
    answers: ReadonlySet<Label>,
  ): Promise<void> {
    const data: Record<string, string> = { ...withdrawnIn(session.state) };
    const before = JSON.stringify(data);
    for (const label of answers) data[label] = DELETED_ANSWER;
    for await (const entry of session.history(["input", "note"]))
      for (const { label, text } of passagesOf(entry))
        if (tagsIn(text).some((tag) => gone.has(tag))) data[label] = withoutElements(data[label] ?? text, gone);
    if (JSON.stringify(data) !== before) await session.append([{ type: "fact", kind: WITHDRAWN, data }]);
  }

  /** `moment` is given before a request, when a summary can be written again too. */
  async function sweep(session: SessionContext, moment?: RequestMoment): Promise<void> {
    const place = placeOfKey(session.info.key);
    const redacted = place ? listed(`redacted:${place.room}`) : [];
    if (!place || redacted.length === 0) return;
    const [gone, answers] = [new Set(redacted), await deletedAnswers(place, session)];
    const withoutOurs = ({ label, blocks }: Step): string | undefined =>
      answers.has(label) && textOf(blocks) !== DELETED_ANSWER ? DELETED_ANSWER : undefined;
    const withdrawal = (messages: readonly Message[]): Change[] =>
      messages.flatMap((message) => {
        const text = message.role === "user" ? withoutTheirs(message, gone) : withoutOurs(message);
        return text === undefined ? [] : [{ targets: [message.label], as: { kind: "text", text } }];
      });

    const changes = withdrawal(session.state.messages);
    if (changes.length > 0) await session.append([{ type: "edit", reason: "redaction", changes }]);
    const latest = `${redacted.at(-1)} ${answers.size}`;
    const last = recorded.get(session);
    // A rewind leads to another line of the journal.
    if (changes.length > 0 || last?.upTo !== latest || last.fact !== session.state.facts[WITHDRAWN]) {
      await record(session, gone, answers);
      recorded.set(session, { upTo: latest, fact: session.state.facts[WITHDRAWN] });
    }
    if (!moment || summarised.get(session) === latest) return;
    try {
      await rooms.resummarise(moment, withdrawal);
      summarised.set(session, latest);
    } catch (error) {
      if (!hasCode(error, "provider")) throw error;
      const text = `A deleted message may still be in the summary, until a later try works. ${error.message}`;
      session.emit({ type: "notice", level: "warning", text });
    }
  }

  return {
    async claim({ event: { redacts, roomId }, place: { room } }) {
      if (!redacts) return false;
      add(`redacted:${room}`, tagOf(redacts));
      for (const id of [redacts, `${redacts}:quote`]) await host.withdraw(id, (chat) => placeOf(chat).room === room);
      const target = await rooms.lookUp(roomId, redacts);
      if (target?.sender === client.userId) add(`redacted_own:${room}`, redacts);
      // At once where it can, so that no summary is made of what has been taken back.
      for (const session of open)
        if (!session.state.turn && placeOfKey(session.info.key)?.room === room) await sweep(session);
      return true;
    },
    async opened(_place, session) {
      open.add(session);
      await sweep(session);
    },
    async observe(_place, { type }, session) {
      // A command can bring back an earlier summary, as a rewind does.
      if (type === "command_end") summarised.delete(session);
    },
    beforeRequest: sweep,
    closed: (session) => void open.delete(session),
  };
}
