import { CambiumError, type DeskReply, messageOf, type Report, randomId, sealed } from "@cambium/protocol";
import { findRoom } from "../find-room.ts";
import { chatOf, keyOf } from "../place.ts";
import { STATUS } from "../posts/content.ts";
import type { Rooms } from "../rooms.ts";
import { type Binding, bind, bindingOf, bindings } from "./bindings.ts";
import { createMirror, type Mirror, type Showing } from "./mirror.ts";
import { operatorsOf, sessionRoom, shelve, urlOf } from "./session-rooms.ts";

type Request = Extract<Report, { type: "attach" }>;
export type Live = Binding & Required<Pick<Binding, "live">>;

/** The terminals that are attached to rooms. */
export interface Attachments {
  all(): Live[];
  find(attachment: string): Live | undefined;
  mirrorOf(binding: Live): Mirror;
  /** Gives the terminal its room, or tells it why not. */
  attach(request: Request): Promise<void>;
  /** Tells the terminal that it is attached. */
  confirm(binding: Live): Promise<void>;
  release(binding: Live, why: string): Promise<void>;
  stop(): void;
}

export function resumeAdvice({ session }: Binding): string {
  return `To go on here, run \`cambium --session ${session}\` and then \`/rc\`.`;
}

export async function tell({ journal }: Rooms, link: string, session: string, reply: DeskReply): Promise<void> {
  // A purge may have taken the link.
  if (await journal.find(link)) await journal.submit(link, sealed(randomId(), session, reply));
}

/** `working` says whether a room has delegated work in flight. */
export function createAttachments(rooms: Rooms, showing: Showing, working: (room: string) => boolean): Attachments {
  const { client, journal, host } = rooms;
  const mirrors = new Map<string, Mirror>();
  const all = (): Live[] => bindings(rooms).filter((binding): binding is Live => binding.live !== undefined);
  const find = (id: string | undefined): Live | undefined => all().find(({ live }) => live.attachment === id);
  let shelving = Promise.resolve();

  function mirrorOf({ room, session, live }: Live): Mirror {
    const mirror = mirrors.get(live.attachment) ?? createMirror(rooms, showing, room, session);
    mirrors.set(live.attachment, mirror);
    return mirror;
  }

  async function release(binding: Live, why: string): Promise<void> {
    const { room, session, own, live } = binding;
    await mirrors.get(live.attachment)?.end();
    const text = `${why}${why.endsWith("\n") ? "" : " "}${own ? resumeAdvice(binding) : "The bot's own conversation goes on here."}`;
    await rooms.post({ room }, { key: `detached:${live.attachment}`, text, session, fields: STATUS });
    bind(rooms, room, own ? { room, session, own, at: Date.now() } : undefined);
    mirrors.delete(live.attachment);
    for (const { type, key, origin } of await journal.inbox(live.link)) {
      if (type === "note" || !(await journal.withdraw(live.link, key))) continue;
      await rooms.post(
        { room },
        { key: `untaken:${key}`, text: "That did not reach the terminal.", replyTo: origin.replyTo },
      );
    }
  }

  async function existingRoom(given: string, session: string): Promise<string> {
    const { room, thread } = await findRoom(rooms, given);
    const info = client.room(client.latestRoom(room));
    const refusal = (why: string): CambiumError => new CambiumError("failed", `"${given}" ${why}`);
    if (thread || !info || info.space) throw refusal("is not a room that the bot is in.");
    if (!info.members.some(({ id }) => rooms.roleOf(id) === "admin")) throw refusal("has no operator in it.");
    const conversation = await journal.find(keyOf({ room }));
    const busy = conversation && (await journal.owned(conversation.id)) && (await isInTurn(room));
    const taken = bindingOf(rooms, { room });
    if (taken?.live && (await journal.owned(taken.live.link)))
      throw refusal(`is attached to another terminal, with session ${taken.session}. Run /rc off there first.`);
    if (taken?.own && taken.session !== session)
      throw refusal(`is the room of session ${taken.session}. Resume that session to use it.`);
    if (taken?.live) await release(taken as Live, "The terminal has gone.");
    if (working(room)) throw refusal("has delegated work in flight. Wait for it or cancel it, or use /rc alone.");
    if (busy) throw refusal("is in the middle of a turn with the bot. Wait for it or send !stop, or use /rc alone.");
    return room;
  }

  const isInTurn = (room: string): Promise<boolean> =>
    host.withSession(chatOf({ room }), async ({ state }) => state.turn !== null);

  function confirm({ room, session, live }: Live): Promise<void> {
    const info = client.room(client.latestRoom(room));
    const others = info?.members.filter(({ id }) => id !== client.userId) ?? [];
    const named = (fits: (member: (typeof others)[number]) => boolean): string =>
      others.flatMap((member) => (fits(member) ? [member.id] : [])).join(", ");
    const invited = named(({ id, membership }) => membership === "invite" && rooms.roleOf(id) === "admin");
    const guests = others.filter(({ id }) => rooms.roleOf(id) !== "admin").length;
    const text = [
      `Remote control is on, in "${info?.name ?? room}" through ${client.userId}.`,
      info?.encrypted ? "The room is encrypted." : "The room is NOT encrypted.",
      ...(guests > 0 ? [`Besides operators, ${guests} of its members can read along.`] : []),
      ...(invited && others.every(({ membership }) => membership === "invite")
        ? [`Accept the invitation as ${invited}.`]
        : []),
    ].join(" ");
    return tell(rooms, live.link, session, {
      type: "attached",
      attachment: live.attachment,
      url: urlOf(rooms, room),
      text,
    });
  }

  async function open({ attachment, session, link, cwd, room: given }: Request): Promise<Live> {
    if (operatorsOf(rooms).length === 0)
      throw new CambiumError("config", `${client.userId} has no operators. Set matrix.operators, and restart the bot.`);
    // That terminal died, and this one has resumed its session.
    for (const stale of all()) if (stale.live.link === link) await release(stale, "The terminal has gone.");
    const room = given === undefined ? await sessionRoom(rooms, session) : await existingRoom(given, session);
    const own = bindingOf(rooms, { room })?.own ?? false;
    const binding: Live = { room, session, own, live: { attachment, link }, at: Date.now() };
    bind(rooms, room, binding);
    const text = `Connected to session \`${session}\` in \`${cwd}\`. What an operator sends here goes to that terminal. \`!help\` lists the commands.`;
    await rooms.post({ room }, { key: `attached:${attachment}`, text, session, fields: STATUS });
    const failed = (error: unknown): void =>
      host.log.warn({ room, error: messageOf(error) }, "A room was not put in its space.");
    // One at a time, so that there is one space, and without keeping the terminal waiting.
    if (own) shelving = shelving.then(() => shelve(rooms, room)).catch(failed);
    return binding;
  }

  async function attach(request: Request): Promise<void> {
    const { attachment, session, link, after } = request;
    let news: string;
    try {
      const binding = find(attachment) ?? (await open(request));
      await confirm(binding);
      news = `The terminal has moved to another conversation, and to its room: ${urlOf(rooms, binding.room)}\n\n`;
    } catch (error) {
      await tell(rooms, link, session, { type: "refused", attachment, text: messageOf(error) });
      news = `The terminal has moved to another conversation, for which no room could be opened. ${messageOf(error)}`;
    }
    const left = find(after);
    if (left) await release(left, news);
  }

  return {
    ...{ all, find, mirrorOf, attach, confirm, release },
    stop() {
      for (const mirror of mirrors.values()) mirror.drop();
    },
  };
}
