import { type Arrival, refuse, reply } from "../arrival.ts";
import type { RoomPart } from "../part.ts";
import { MATRIX } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import type { Approvals, Request } from "./approvals.ts";

type Grant = { operator: string; event: string; at: number };

/** An operator's word, given with `/approve-all`, for the remaining requests of one job. */
export interface Grants {
  /** Answers the request in the operator's name, if a grant covers it. */
  cover(request: Request): Promise<boolean>;
  of(job: string): Grant | undefined;
  set(job: string, grant: Grant | undefined): void;
}

export function createGrants(rooms: Rooms, approvals: Approvals): Grants {
  const of = (job: string): Grant | undefined => rooms.client.note(`grant:${job}`) as Grant | undefined;
  const set: Grants["set"] = (job, grant) => rooms.client.setNote(`grant:${job}`, grant);
  return {
    of,
    set,
    async cover(request) {
      const { session, question, place } = request;
      const grant = of(session);
      if (!grant || !approvals.isEligible(request)) return false;
      // In doubt a person is asked.
      const present = await rooms.hasOperator(place.room, grant.operator).catch(() => undefined);
      if (present === false) set(session, undefined);
      if (!present || !of(session)) return false;
      const origin = { door: MATRIX, sender: grant.operator, role: "admin", replyTo: grant.event } as const;
      await approvals.answer(
        session,
        { question: question.question, decision: "once", reason: "/approve-all" },
        origin,
      );
      return true;
    },
  };
}

/** The active jobs that report to a room, each with the request that it waits on. */
type ActiveJobs = (room: string) => { id: string; request: Request | undefined }[];

export function approveAll(rooms: Rooms, grants: Grants, activeIn: ActiveJobs): RoomPart {
  async function run({ event, place }: Arrival, args: string): Promise<string> {
    const [, verb, named] = /^(?:(status|off)(?:\s+|$))?(\S+)?$/.exec(args) ?? [null];
    if (args !== "" && !verb && !named) return "Usage: `!approve-all [status | off] [JOB]`";
    const active = activeIn(place.room);
    const [job, second] = named ? active.filter(({ id }) => id === named) : active;
    if (!job)
      return `${named ? "That is not an active job" : "There is no active job"} in this room. \`!jobs\` lists them.`;
    if (second) return `Several jobs are active, so name one: ${active.map(({ id }) => `\`${id}\``).join(", ")}`;
    const { id, request } = job;
    if (verb === "off") grants.set(id, undefined);
    if (!verb) {
      grants.set(id, { operator: event.sender, event: event.id, at: Date.now() });
      if (request) await grants.cover(request);
    }
    const grant = grants.of(id);
    if (!grant) return `Job ${id} has no blanket approval: each of its requests is put to you.`;
    return (
      `\`${grant.operator}\` has approved the remaining requests of job ${id}, from ${new Date(grant.at).toISOString()} ` +
      "until it ends. What policy denies stays denied, and credentials and oversized calls still need their own answer."
    );
  }

  return {
    commands: [
      { name: "approve-all", usage: "[status | off] [JOB]", description: "Approve the remaining requests of one job." },
    ],
    async claim(arrival) {
      const { command, origin, place } = arrival;
      if (command?.name !== "approve-all") return false;
      if (origin.role === "admin" && (await rooms.hasOperator(place.room, origin.sender)))
        await reply(rooms, arrival, await run(arrival, command.args));
      else await refuse(rooms, arrival, "approve a job's requests");
      return true;
    },
  };
}
