import { type Entry, messageOf } from "@cambium/protocol";
import { type Activity, startActivity } from "./activity/activity.ts";
import type { Approvals, Request } from "./approvals/approvals.ts";
import type { Grants } from "./approvals/grants.ts";
import { consultedBy, showAnswer, showQuestion } from "./consultation/showing.ts";
import type { RoomJob } from "./options.ts";
import type { RoomPart } from "./part.ts";
import { addressOf, chatOf, keyOf, type Place, placeOfKey } from "./place.ts";
import type { Rooms } from "./rooms.ts";
import { flawOf } from "./sidebar/privacy.ts";
import { tellConversation } from "./tell.ts";

/** The jobs whose results have yet to be posted, each with where it reports. */
const UNREPORTED = "jobs";

/** A job is `fixed` if another bot waits for it there. */
type Unreported = Record<string, { room: string; thread?: string; privateTo?: string; fixed?: true }>;

/** How often a worker that outlived the last run is looked at until it has ended. */
const ORPHAN_POLL_MS = 500;

/** Carries each job's activity, requests and result to a room. */
export interface JobReports extends RoomPart {
  /** A job reports where it was asked for, until it is redirected. Another bot's is left out, as it cannot be. */
  reportingTo(place: Place): string[];
  /** From now on, also after a restart. A request that waits is asked again there. */
  redirect(job: string, place: Place): Promise<void>;
  activeIn(room: string): { id: string; request: Request | undefined }[];
}

/** The key of the conversation that a job was redirected to, also once the job has ended. */
export function sidebarOf({ client }: Rooms, job: string): string | undefined {
  return client.note(`sidebar:${job}`) as string | undefined;
}

export function createJobReports(rooms: Rooms, approvals: Approvals, grants: Grants): JobReports {
  const { client, jobs, host } = rooms;
  const live = new Map<string, { job: RoomJob; activity: Activity; mask(entry: Entry): Entry }>();
  const timers = new Set<NodeJS.Timeout>();
  const unreported = (): Unreported => (client.note(UNREPORTED) as Unreported | undefined) ?? {};
  const placeOf = (id: string): Place | undefined => unreported()[id];

  function setPlace(id: string, place: Place | undefined, fixed = false): void {
    const { [id]: _, ...others } = unreported();
    const { room, thread, privateTo } = place ?? {};
    const own = room && {
      [id]: { room, ...(thread && { thread }), ...(privateTo && { privateTo }), ...(fixed && { fixed }) },
    };
    client.setNote(UNREPORTED, { ...others, ...own });
  }

  function requestOf(id: string): Request | undefined {
    const [question, place] = [live.get(id)?.job.question, placeOf(id)];
    return question && place && { session: id, question, asker: `Job ${id}`, place };
  }

  async function begin(job: RoomJob, asked: Place): Promise<void> {
    const { id, spec } = job;
    if (!placeOf(id)) setPlace(id, asked, spec.principal !== undefined && !spec.continues);
    const about = { key: id, session: id, heading: `Job ${id} is working`, place: () => placeOf(id) ?? asked };
    live.set(id, { job, activity: startActivity(rooms, about), mask: rooms.createMask() });
    const home = spec.room === spec.askedIn || spec.external ? undefined : placeOfKey(spec.room);
    const text = `Job ${id}, which was asked for in another conversation, will work in this room's project.`;
    if (home) await rooms.post(home, { key: `job:${id}:guest`, text });
    const consulted = consultedBy(job);
    if (consulted) await showQuestion(rooms, job, asked, consulted);
  }

  /** The ledger tells only the conversation that asked. In a room that is no longer private, anyone could ask the model. */
  async function tellSidebar({ id, state, personal }: RoomJob, place: Place, operator: string): Promise<void> {
    const held = personal || flawOf(rooms, client.room(client.latestRoom(place.room)), operator);
    const text = held ? `Job ${id} is ${state}. Read its report with job_status.` : await jobs.account(id);
    await tellConversation(rooms, place, { key: `job:${id}:sidebar`, text, personal: false });
  }

  async function conclude(job: RoomJob, cursor: number): Promise<void> {
    const { id, state } = job;
    const place = placeOf(id);
    await live.get(id)?.activity.finish(`Job ${id} is ${state}`, cursor);
    live.delete(id);
    const consulted = consultedBy(job);
    const answer = consulted && (await showAnswer(rooms, job, consulted));
    if (place?.privateTo) await tellSidebar(job, place, place.privateTo);
    if (place)
      await host.post({
        ...addressOf(place),
        key: `job:${id}`,
        kind: "answer",
        session: id,
        text: answer ?? (await jobs.account(id)),
      });
    grants.set(id, undefined);
    setPlace(id, undefined);
  }

  async function see(job: RoomJob, entry?: Entry): Promise<void> {
    const asked = placeOfKey(job.spec.askedIn);
    if (!entry) return asked && begin(job, asked);
    const known = live.get(job.id);
    if (!known) return;
    known.job = job;
    await known.activity.see(known.mask(entry));
    await approvals.follow(job.id, entry);
    const request = entry.type === "question" ? requestOf(job.id) : undefined;
    if (request && !(await grants.cover(request))) await approvals.ask(request);
    if (job.finished) await conclude(job, entry.cursor);
  }

  /** A queued job is started, and one that was running is reported as it stands and never run again, unless it is external. */
  async function recover(id: string): Promise<void> {
    const job = await jobs.settle(id);
    const asked = placeOfKey(job?.spec.askedIn);
    if (!job || !asked) return setPlace(id, undefined);
    if (job.finished) return conclude(job, 0);
    if (job.state === "queued" || job.spec.external)
      await host.withSession(chatOf(asked), (session) => jobs.takeUp(job, session));
    if (!live.has(id)) later(id, ORPHAN_POLL_MS);
  }

  function later(id: string, ms: number): void {
    const timer = setTimeout(() => {
      timers.delete(timer);
      recover(id).catch(async (error: unknown) => {
        const [place, text] = [placeOf(id), `Job ${id} could not be taken up after a restart. ${messageOf(error)}`];
        host.log.warn({ job: id, error: messageOf(error) }, "A job could not be taken up.");
        if (place) await rooms.post(place, { key: `job:${id}:stuck`, text }).catch(() => undefined);
      });
    }, ms);
    timers.add(timer);
  }

  return {
    reportingTo: (place) =>
      Object.entries(unreported()).flatMap(([id, each]) => (keyOf(each) === keyOf(place) && !each.fixed ? [id] : [])),
    async redirect(id, place) {
      await jobs.forestall(id, `Job ${id} now reports to an operator in private. Its result will not come here.`);
      if (!placeOf(id)) return;
      client.setNote(`sidebar:${id}`, keyOf(place));
      setPlace(id, place);
      const request = requestOf(id);
      if (request) await approvals.ask(request);
    },
    activeIn: (room) =>
      [...live.keys()].filter((id) => placeOf(id)?.room === room).map((id) => ({ id, request: requestOf(id) })),
    working: (room) =>
      Object.values(unreported()).some((place) => place.room === room) ||
      [...live.values()].some(({ job }) => placeOfKey(job.spec.room)?.room === room),
    async start() {
      jobs.listen(see);
      for (const id of Object.keys(unreported())) later(id, 0);
    },
    stop() {
      for (const timer of timers) clearTimeout(timer);
      for (const { activity } of live.values()) activity.drop();
    },
  };
}
