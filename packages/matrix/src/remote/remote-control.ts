import type { Content, InputBody } from "@cambium/protocol";
import { type Arrival, refuse, reply } from "../arrival.ts";
import { receive } from "../conversation/attachments.ts";
import type { RoomMessage } from "../message.ts";
import type { RoomPart } from "../part.ts";
import { escapeHtml } from "../posts/html.ts";
import type { Rooms } from "../rooms.ts";
import { createAttachments, type Live, resumeAdvice } from "./attachments.ts";
import { bindingOf } from "./bindings.ts";
import { type Desk, openDesk } from "./desk.ts";
import type { Showing } from "./mirror.ts";

const NAMES = ["rc", "remote-control"];

/** The commands that go to the terminal. Others would show a room more than its session, or loosen its policy. */
const PASSED = /^\/(auto|max-tokens|clear|new|reset|job\s+resume)(\s|$)/i;

const HELP = `Text and images go to the terminal's session, and join its turn if one is running.

- \`!approve ID\`, \`!deny ID [REASON]\`: answer one request.
- \`!stop\`: stop the turn.
- \`!auto [--exec] GOAL\`, \`!auto status\`, \`!auto resume\`: work unattended.
- \`!max-tokens [N | default]\`: the output budget of one reply.
- \`!job resume ID\`: go on with a job that stopped at a limit.
- \`!clear\`: start a fresh conversation, in a new room.
- \`!rc status\`, \`!rc off\`: show or end the connection.

\`/\` works in place of \`!\`.`;

/** Takes what is said in an attached room to its terminal. It comes before every part that would answer. */
export function remoteControl(rooms: Rooms, showing: Showing, working: (room: string) => boolean): RoomPart {
  const { journal } = rooms;
  const attachments = createAttachments(rooms, showing, working);
  let desk: Desk | undefined;
  /** The borrowed rooms whose terminals left while the bot was away, and when it came back. */
  let away = { rooms: [] as string[], until: 0 };

  async function send({ live }: Live, { event, origin }: Arrival, input: InputBody): Promise<void> {
    await journal.submit(live.link, { ...input, key: event.id, origin });
  }

  async function run(
    binding: Live,
    arrival: Arrival,
    { name, args, line }: NonNullable<Arrival["command"]>,
  ): Promise<void> {
    if (name === "stop" || name === "cancel") return send(binding, arrival, { type: "cancel" });
    if (PASSED.test(line) || (NAMES.includes(name) && args.toLowerCase() === "off"))
      return send(binding, arrival, { type: "command", line });
    if (name === "help") return reply(rooms, arrival, HELP);
    if (!NAMES.includes(name) || !["", "status"].includes(args.toLowerCase()))
      return reply(rooms, arrival, "That command works only in the terminal. `!help` lists those that work here.");
    const waiting = attachments.mirrorOf(binding).waiting();
    const requests =
      waiting.length > 0 ? ` Waiting for an answer: ${waiting.map((id) => `\`${id}\``).join(", ")}.` : "";
    const since = new Date(binding.at).toISOString().slice(0, 16).replace("T", " ");
    await reply(rooms, arrival, `Connected to session \`${binding.session}\` since ${since} UTC.${requests}`);
  }

  async function pass(binding: Live, arrival: Arrival, { text, attachment }: RoomMessage): Promise<void> {
    const { event, place, said } = arrival;
    const file = attachment && (await receive(rooms, event, attachment, true));
    if (file?.problem) {
      const why = `Nothing was sent to the terminal, since "${file.receipt.name}" cannot be read. ${file.problem}`;
      return rooms.post(place, { key: `reply:${event.id}`, text: why, html: escapeHtml(why), replyTo: event.id });
    }
    const words = said || text || `(${attachment?.name})`;
    const content: Content[] = [{ type: "text", text: words }, ...(file?.image ? [file.image] : [])];
    await send(binding, arrival, { type: "message", content, delivery: "steer" });
    const [request] = attachments.mirrorOf(binding).waiting();
    if (request)
      await reply(rooms, arrival, `That answers no request. \`approve ${request}\` or \`deny ${request}\` does.`);
  }

  async function claim(given: Arrival): Promise<boolean> {
    const { event, message, command, mention, origin } = given;
    let binding = bindingOf(rooms, given.place);
    if (!binding) {
      const late = !given.place.thread && away.rooms.includes(given.place.room) && event.timestamp < away.until;
      if (late && message && !message.notice && origin.role === "admin") {
        await reply(
          rooms,
          given,
          "That was sent to a terminal which has since left. Send it again if it is for the bot.",
        );
        return true;
      }
      if (!command || !NAMES.includes(command.name) || origin.role !== "admin") return false;
      const text = bindingOf(rooms, { room: given.place.room })
        ? "The terminal is attached to this room, but not to its threads. Send that outside the thread."
        : "No terminal is attached here. Run `/rc` in one, with this room's name to attach this room.";
      await reply(rooms, given, text);
      return true;
    }
    // Reactions may answer requests, and notices are for whoever speaks their protocol.
    if (!message || message.notice) return event.type === "m.room.redaction" && binding.own;
    if (message.edits || mention === "others") return true;
    const arrival = { ...given, place: { room: binding.room } };
    if (origin.role !== "admin") {
      // In a shared room, most of what others say is to each other.
      if (binding.own || command || mention === "us" || arrival.exposed)
        await refuse(rooms, arrival, "control this terminal");
      return true;
    }
    if (binding.live && !(await journal.owned(binding.live.link))) {
      await desk?.catchUp();
      binding = bindingOf(rooms, arrival.place) ?? { ...binding, live: undefined };
    }
    if (!binding.live)
      await reply(rooms, arrival, `No terminal is connected, so that was not passed on. ${resumeAdvice(binding)}`);
    else if (await showing.approvals.claim?.(arrival)) return true;
    else if (command) await run(binding as Live, arrival, command);
    else await pass(binding as Live, arrival, message);
    return true;
  }

  return {
    claim,
    async start() {
      const [before, until] = [attachments.all(), Date.now()];
      desk = await openDesk(rooms, attachments);
      away = { rooms: before.flatMap(({ room }) => (bindingOf(rooms, { room }) ? [] : [room])), until };
    },
    stop() {
      desk?.stop();
      attachments.stop();
    },
  };
}
