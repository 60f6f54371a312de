import { concludes, type Origin, type SessionContext, type Submission } from "@cambium/protocol";
import type { End } from "../queue/ports.ts";
import { keyOf, type Row } from "../queue/rows.ts";

const AGAIN =
  "[This message came earlier, and could not be answered then. Do not repeat what was already done for it.]";

/** What a row is submitted as. After a failure, its turn goes on from where it stood. */
export async function submissionOf(row: Row, origin: Origin, session: SessionContext): Promise<Submission> {
  const {
    chat: _c,
    id: _i,
    sender: _s,
    role: _r,
    createdAt: _t,
    metadata: _m,
    door: _d,
    quiet: _q,
    isolated: _o,
    ...body
  } = row.inbound;
  const about = { key: keyOf(row), origin };
  if (body.type !== "message" && body.type !== "command") return { ...body, ...about };
  const standing = row.round === 0 ? "unseen" : await standingOf(row, session);
  if (standing === "last") return { type: "message", content: [], resumes: true, ...about };
  if (body.type === "command") return { ...body, ...about };
  const content = standing === "buried" ? [{ type: "text" as const, text: AGAIN }, ...body.content] : body.content;
  return { type: "message", content, ...about };
}

/** Whether the model has seen the row's message, and if so whether its work on it is still what it would go on with. */
async function standingOf(row: Row, session: SessionContext): Promise<"unseen" | "last" | "buried"> {
  const keys = Array.from({ length: row.round }, (_, round) => keyOf({ id: row.id, round }));
  let standing: "unseen" | "last" | "buried" = "unseen";
  for await (const { key } of session.history(["input"])) {
    if (keys.some((own) => key === own || key === `${own}:prompt`)) standing = "last";
    else if (standing === "last") standing = "buried";
  }
  const awaitsReply = session.state.messages.at(-1)?.role !== "assistant";
  return standing === "last" && !awaitsReply ? "buried" : standing;
}

/** The recorded end of an input, for when the queue has lost track of it, as after a restore. */
export async function endOf(key: string, session: SessionContext): Promise<End | undefined> {
  for await (const end of session.history(["turn_end", "command_end"])) if (concludes(end, key)) return end;
  return undefined;
}
