import type { Question, Report } from "@cambium/protocol";
import { type Activity, ENDINGS, startActivity } from "../activity/activity.ts";
import type { Approvals } from "../approvals/approvals.ts";
import type { Typing } from "../conversation/typing.ts";
import { chatOf } from "../place.ts";
import type { Rooms } from "../rooms.ts";

export type News = Extract<Report, { type: "step" | "say" | "ask" | "settle" }>;

/** Shows in a room what an attached session does. Seeing a report again posts nothing. */
export interface Mirror {
  show(report: News): Promise<void>;
  /** The ids of the requests that wait. */
  waiting(): string[];
  end(): Promise<void>;
  drop(): void;
}

export interface Showing {
  approvals: Approvals;
  typing: Typing;
}

export function createMirror(rooms: Rooms, { approvals, typing }: Showing, room: string, session: string): Mirror {
  const place = { room };
  const mask = rooms.createMask();
  const open = new Map<string, string>();
  let activity: Activity | undefined;

  async function step({ entry }: Extract<News, { type: "step" }>): Promise<void> {
    if (entry.type === "turn_start") {
      activity?.drop();
      activity = startActivity(rooms, { key: entry.id, session, heading: "Working", detail: true, place: () => place });
      typing.begin(room, session);
    } else if (entry.type === "turn_end") {
      typing.end(session);
      await activity?.finish(ENDINGS[entry.status], entry.cursor);
      activity = undefined;
    } else await activity?.see(mask(entry));
  }

  function say({ id: key, as, text, replyTo }: Extract<News, { type: "say" }>): Promise<void> {
    // An answer should reach a phone, unless another bot is listening.
    const loud = as === "answer" && rooms.others(room).every(({ id }) => rooms.roleOf(id) !== "agent");
    const words = as === "typed" ? `In the terminal:${text.includes("\n") ? "\n" : " "}${text}` : text;
    const plain = as === "typed" || as === "plain";
    const kind = as === "answer" ? "answer" : "notice";
    return rooms.host.post({ chat: chatOf(place), key, kind, text: words, plain, replyTo, session, data: { loud } });
  }

  /** The bot may know credentials that the terminal does not. */
  function screened(question: Question): Question {
    const text = JSON.stringify(question.arguments);
    const holds = rooms.secrets().some((secret) => secret !== "" && text.includes(JSON.stringify(secret).slice(1, -1)));
    return holds ? { ...question, localOnly: true } : question;
  }

  function drop(): void {
    activity?.drop();
    typing.end(session);
  }

  return {
    async show(report) {
      if (report.type === "step") return step(report);
      if (report.type === "say") return say(report);
      const { asker } = report;
      if (report.type === "settle") {
        open.delete(asker);
        if (activity && asker === session) typing.begin(room, session);
        return approvals.settle(asker, report.answer ?? "lapsed");
      }
      open.set(asker, report.question.question);
      if (asker === session) typing.end(session);
      const question = screened(report.question);
      const who = asker === session ? "The terminal's session" : `Job ${asker}`;
      await approvals.ask({ session: asker, question, asker: who, place, terminal: report.link });
    },
    waiting: () => [...open.values()],
    async end() {
      for (const asker of open.keys()) await approvals.settle(asker);
      await activity?.finish("Disconnected", 0);
      drop();
    },
    drop,
  };
}
