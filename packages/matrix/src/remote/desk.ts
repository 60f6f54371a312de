import { DESK, DESK_KEY, messageOf, type Report, unsealed } from "@cambium/protocol";
import { chatOf } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { type Attachments, type Live, tell } from "./attachments.ts";
import type { News } from "./mirror.ts";
import { cleanUp } from "./session-rooms.ts";

/** The bot's end of remote control: the inbox to which terminals report. */
export interface Desk {
  /** Resolves once all that has been reported is dealt with, and terminals that have died are disconnected. */
  catchUp(): Promise<void>;
  stop(): void;
}

/**
 * The steps of a running turn and the questions that wait stay in the inbox until they are over. A restart reads them
 * again, and so takes up the activity notice and the requests where they were.
 */
export async function openDesk(rooms: Rooms, attachments: Attachments): Promise<Desk> {
  const { journal, client, host } = rooms;
  const { id: desk } = await journal.create({ kind: DESK, key: DESK_KEY + client.userId, cwd: "/" });
  const owner = await journal.own(desk);
  const kept = new Map<string, Report>();
  let last = Promise.resolve();
  let queued = false;
  let stopped = false;

  async function forget(isOver: (report: Report) => boolean): Promise<void> {
    const over = [...kept].flatMap(([key, report]) => (isOver(report) ? [key] : []));
    await Promise.all(over.map((key) => journal.withdraw(desk, key)));
    for (const key of over) kept.delete(key);
  }

  /** A question that was settled while the bot was away would make a phone ring for nothing. */
  async function isMoot({ room }: Live, report: News, all: readonly Report[]): Promise<boolean> {
    if (report.type !== "ask" || !all.some(({ type, id }) => type === "settle" && id === report.id)) return false;
    return (await host.receipt(chatOf({ room }), `request:${report.id}`)) === undefined;
  }

  async function take(key: string, report: Report, all: readonly Report[]): Promise<void> {
    const { attachment, link, session } = report;
    const binding = attachments.find(attachment);
    if (report.type === "attach") await attachments.attach(report);
    else if (report.type === "clean") {
      const text = await cleanUp(rooms, report.days).catch(messageOf);
      await tell(rooms, link, session, { type: "cleaned", attachment, text });
    } else if (binding && report.type === "detach") await attachments.release(binding, report.text);
    else if (binding && report.type !== "detach" && !(await isMoot(binding, report, all)))
      await attachments.mirrorOf(binding).show(report);
    kept.set(key, report);
    if (report.type === "ask" || (report.type === "step" && report.entry.type !== "turn_end")) return;
    await forget(
      (each) =>
        each === report ||
        (report.type === "settle" && each.id === report.id) ||
        (report.type === "step" && each.type === "step" && each.attachment === attachment),
    );
  }

  async function round(): Promise<void> {
    queued = false;
    if (stopped) return;
    // Asked first: whatever a terminal reported before it ended is then in the inbox.
    const gone: string[] = [];
    for (const { live } of attachments.all()) if (!(await journal.owned(live.link))) gone.push(live.attachment);
    const fresh = (await journal.inbox(desk)).flatMap((row) =>
      kept.has(row.key) ? [] : [{ row, report: unsealed<Report>(row) }],
    );
    const all = fresh.flatMap(({ report }) => report ?? []);
    for (const { row, report } of fresh) {
      if (stopped) return;
      if (report) await take(row.key, report, all);
      else {
        host.log.warn({}, "A terminal of another version of Cambium asked for remote control. Run the same in both.");
        await journal.withdraw(desk, row.key);
      }
    }
    for (const binding of gone.flatMap((id) => attachments.find(id) ?? []))
      await attachments.release(binding, "The terminal has gone.");
    const live = new Set(attachments.all().map((binding) => binding.live.attachment));
    await forget(({ attachment }) => !live.has(attachment));
  }

  function catchUp(): Promise<void> {
    if (queued) return last;
    queued = true;
    last = last.then(round).catch((error: unknown) => {
      if (!stopped) host.log.error({ error: messageOf(error) }, "A terminal's report will be tried again.");
    });
    return last;
  }

  for (const binding of attachments.all()) await attachments.confirm(binding);
  await catchUp();
  const unwatch = journal.watch(desk, "inbox", () => void catchUp());
  void catchUp();
  return {
    catchUp,
    stop() {
      stopped = true;
      unwatch();
      void owner.release();
    },
  };
}
