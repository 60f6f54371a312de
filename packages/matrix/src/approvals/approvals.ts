import type { Answer, Entry, Origin, Question } from "@cambium/protocol";
import { type Arrival, refuse, reply } from "../arrival.ts";
import { relationOf, threadOf } from "../message.ts";
import type { RoomPart } from "../part.ts";
import type { Place } from "../place.ts";
import { STATUS } from "../posts/content.ts";
import type { Rooms } from "../rooms.ts";
import { recentIn } from "../timeline.ts";
import { hintAtRequest } from "./hints.ts";
import { promptOf, REQUEST_MARK, whereToReview } from "./prompt.ts";

const REACTIONS: readonly [RegExp, Answer["decision"]][] = [
  [/^(👍|✅|✔)/u, "once"],
  [/^(👎|❌|⛔)/u, "deny"],
];

/** Words alone never answer: the request has to be named. It may be copied with its backticks, or end a sentence. */
export const TYPED_ANSWER =
  /^`?(?:[!/](?:job\s+)?(approve|deny)(?:\s+`?(\S+?))?|(approve|deny)\s+`?([0-9a-f]{8}))`?[.,:!]?(?:\s+(.*))?$/is;

/** A question that waits for a person. */
export interface Request {
  /** The session that asks, and takes the answer in its inbox. */
  session: string;
  question: Question;
  asker: string;
  place: Place;
  /** The place's own conversation asks, so its later messages wait too. */
  holdsConversation?: boolean;
  /** For a session in a terminal, or a job of one: the link whose inbox takes the answer instead. */
  terminal?: string;
}

/** An answer without a sender was given in the terminal. */
type Outcome = (Pick<Answer, "decision"> & { sender?: string }) | "lapsed";

/** Puts questions to a room's operators, for conversations, jobs and any other session. */
export interface Approvals extends RoomPart {
  /** Replaces the session's earlier request. Asking again in another place moves it there. */
  ask(request: Request): Promise<void>;
  /** Give it each entry of a session that asks, so that it sees its request answered or lapse. */
  follow(session: string, entry: Entry): Promise<void>;
  /** Ends a session's request, and says how unless there is no outcome to tell. */
  settle(session: string, outcome?: Outcome): Promise<void>;
  /** Whether a blanket approval may answer the question. */
  isEligible(request: Request): boolean;
  answer(session: string, answer: Answer, origin: Origin): Promise<void>;
}

export function createApprovals(rooms: Rooms): Approvals {
  const { client } = rooms;
  // By session. A restart asks again under a new id, so nothing here needs to outlast one.
  const waiting = new Map<string, Request & { local: boolean }>();

  function prompt({ question, asker, place, terminal }: Request): ReturnType<typeof promptOf> {
    const operators = rooms.others(place.room).flatMap(({ id }) => (rooms.roleOf(id) === "admin" ? [id] : []));
    const encrypted = client.room(client.latestRoom(place.room))?.encrypted ?? true;
    return promptOf(question, { asker, operators, encrypted, inTerminal: terminal !== undefined });
  }

  async function ask(request: Request): Promise<void> {
    const { post, local } = prompt(request);
    waiting.set(request.session, { ...request, local });
    await rooms.post(request.place, { ...post, session: request.session });
  }

  async function follow(session: string, entry: Entry): Promise<void> {
    const request = waiting.get(session);
    if (!request) return;
    if (entry.type === "answer") await settle(session, { decision: entry.decision, sender: entry.origin.sender });
    if (entry.type === "turn_end" || (entry.type === "result" && entry.call === request.question.call))
      await settle(session, "lapsed");
  }

  async function settle(session: string, outcome?: Outcome): Promise<void> {
    const request = waiting.get(session);
    waiting.delete(session);
    if (!request || !outcome) return;
    const { question: id } = request.question;
    const by = (sender?: string): string => (sender ? `by \`${sender}\`` : "in the terminal");
    const text =
      outcome === "lapsed"
        ? `Request ${id} has lapsed unanswered, and the call was not run.`
        : `Request ${id} was ${outcome.decision === "deny" ? "denied" : "approved"} ${by(outcome.sender)}.`;
    await rooms.post(request.place, { key: `settled:${id}`, text, session, fields: STATUS });
  }

  async function answer(session: string, given: Answer, origin: Origin): Promise<void> {
    // One key for all answers to a request, so that the first stands.
    await rooms.journal.submit(session, { type: "answer", key: `answer:${given.question}`, origin, ...given });
  }

  /** Every bot in a room hears an answer, and only the one that asked should reply to it. */
  async function isAnotherBots({ event, place, mention }: Arrival, id: string): Promise<boolean> {
    if (mention === "us" || !rooms.others(place.room).some((member) => rooms.roleOf(member.id) === "agent"))
      return false;
    const events = await recentIn(rooms, event.roomId, { limit: 100 });
    return events.some(({ sender, content }) => sender !== client.userId && content[REQUEST_MARK] === id);
  }

  async function decide(arrival: Arrival, given: Answer): Promise<void> {
    const { place, origin } = arrival;
    if (origin.role !== "admin" || !(await rooms.hasOperator(place.room, origin.sender)))
      return refuse(rooms, arrival, "answer a request");
    const request = [...waiting.values()].find(({ question }) => question.question === given.question);
    if (!request && (await isAnotherBots(arrival, given.question))) return;
    if (request?.place.room !== place.room || (request.terminal && place.thread))
      return reply(rooms, arrival, "No such request waits in this room. It may have been answered, or have lapsed.");
    if (request.local && (given.decision !== "deny" || request.question.localOnly))
      return reply(
        rooms,
        arrival,
        `This request can only be answered ${whereToReview(request.terminal !== undefined)}.`,
      );
    await answer(request.terminal ?? request.session, given, origin);
  }

  async function claimReaction(arrival: Arrival): Promise<boolean> {
    const { event_id: target, key = "" } = relationOf(arrival.event) ?? {};
    const decision = REACTIONS.find(([pattern]) => pattern.test(key))?.[1];
    if (!target || !decision || ![...waiting.values()].some(({ place }) => place.room === arrival.place.room))
      return false;
    const prompted = await rooms.lookUp(arrival.event.roomId, target);
    const id = prompted?.sender === client.userId ? prompted.content[REQUEST_MARK] : undefined;
    if (!prompted || typeof id !== "string") return false;
    const about = { ...arrival, place: { ...arrival.place, thread: threadOf(prompted) } };
    if (arrival.exposed && rooms.roleOf(arrival.event.sender) === "admin") {
      const instead = `${decision === "deny" ? "deny" : "approve"} ${id}`;
      await reply(
        rooms,
        about,
        `Your client did not encrypt that reaction, so it does not count. Send \`${instead}\` as a message.`,
      );
    } else await decide(about, { question: id, decision });
    return true;
  }

  return {
    ask,
    follow,
    settle,
    answer,
    isEligible: (request) => !request.question.individual && !prompt(request).local,
    commands: [
      { name: "approve", usage: "ID", description: "Let the call of one request run." },
      { name: "deny", usage: "ID [REASON]", description: "Refuse it. The model reads the reason." },
    ],
    async claim(arrival) {
      const { event, message, mention, said } = arrival;
      if (event.type === "m.reaction") return claimReaction(arrival);
      const typed = message && !message.notice && !message.edits && !message.attachment && mention !== "others";
      const match = typed ? TYPED_ANSWER.exec(said) : null;
      if (!match) return typed ? hintAtRequest(rooms, arrival, [...waiting.values()]) : false;
      const [verb = "", id] = [match[1] ?? match[3], match[2] ?? match[4]];
      const denies = verb.toLowerCase() === "deny";
      // "approve 1a2b3c4d unless it deletes something" is no approval.
      if (id && (denies || !match[5]))
        await decide(arrival, { question: id.toLowerCase(), decision: denies ? "deny" : "once", reason: match[5] });
      else if (arrival.origin.role !== "admin") await refuse(rooms, arrival, "answer a request");
      else await reply(rooms, arrival, "Nothing was answered. Send exactly `approve ID`, or `deny ID` and any reason.");
      return true;
    },
    async observe(place, item, { info }) {
      if (item.type === "question")
        await ask({ session: info.id, question: item, asker: "This conversation", place, holdsConversation: true });
      else if ("cursor" in item) await follow(info.id, item);
    },
    closed: ({ info }) => void waiting.delete(info.id),
  };
}
