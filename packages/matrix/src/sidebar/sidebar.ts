import { CambiumError, hasCode, messageOf } from "@cambium/protocol";
import { type Arrival, refuse, reply } from "../arrival.ts";
import { failedAs } from "../client/failure.ts";
import type { JobReports } from "../job-reports.ts";
import type { RoomPart } from "../part.ts";
import type { Place } from "../place.ts";
import type { Rooms } from "../rooms.ts";
import { holdsPersonalText, tellConversation } from "../tell.ts";
import { lastExchanges } from "./excerpt.ts";
import { currentFlawOf, privateRoomOf } from "./privacy.ts";
import { quotationOf } from "./quotation.ts";
import { wishOf } from "./wish.ts";

const USUAL_EXCHANGES = 5;
const MAX_EXCHANGES = 20;

/** Moves a conversation and its jobs' reports to an operator's private room. Each step can be repeated without effect. */
export function sidebar(rooms: Rooms, reports: JobReports): RoomPart {
  const { client } = rooms;
  const isEncrypted = (room: string): boolean => client.room(client.latestRoom(room))?.encrypted ?? false;

  async function destinationOf({ place, event: { sender } }: Arrival): Promise<Place> {
    const room = await privateRoomOf(rooms, sender);
    const flaw = await currentFlawOf(rooms, room, sender);
    if (flaw) {
      const fix = "Put that right, or name another in `matrix.private_rooms`.";
      throw new CambiumError("config", `Your private room cannot take it, since ${flaw}. ${fix}`);
    }
    if (room === place.room) throw new CambiumError("config", "This already is your private room.");
    if (isEncrypted(place.room) && !isEncrypted(room))
      throw new CambiumError(
        "config",
        "This room is encrypted and your private room is not. Turn encryption on there.",
      );
    return { room, privateTo: sender };
  }

  async function open(arrival: Arrival, count: number): Promise<string> {
    const { event, place } = arrival;
    const destination = await destinationOf(arrival);
    const lines = await lastExchanges(rooms, arrival, count);
    const jobs = reports.reportingTo(place);
    const source = { room: event.roomId, event: event.id, operator: event.sender };
    const { post, note } = quotationOf(rooms, source, lines, jobs);
    const key = `sidebar:${event.id}`;
    await tellConversation(rooms, destination, { key, text: note, personal: await holdsPersonalText(rooms, place) });
    await rooms.post(destination, { key, text: post, loud: true });
    for (const job of jobs) await reports.redirect(job, destination);
    const moved = jobs.length > 0 ? `, where these jobs now report: ${jobs.join(", ")}` : "";
    return `This continues in private with \`${event.sender}\`${moved}.`;
  }

  async function answer(arrival: Arrival, args: string): Promise<string> {
    const count = args === "" ? USUAL_EXCHANGES : /^\d+$/.test(args) ? Number(args) : 0;
    if (count < 1 || count > MAX_EXCHANGES)
      return `Usage: \`!sidebar [N]\`, where N is the number of exchanges to copy, from 1 to ${MAX_EXCHANGES}.`;
    return open(arrival, count).catch((error: unknown) => {
      // After any other failure the event comes again.
      const lasting = failedAs(error, "forbidden", "not_found", "invalid") || hasCode(error, "config");
      if (!lasting || failedAs(error, "auth")) throw error;
      return `No sidebar was opened. ${messageOf(error)}`;
    });
  }

  return {
    commands: [{ name: "sidebar", usage: "[N]", description: "Continue the last N exchanges in your private room." }],
    async claim(arrival) {
      const { message, mention, command, origin, place } = arrival;
      const typed = message && !message.notice && !message.edits && !message.attachment && mention !== "others";
      const args = typed ? wishOf(arrival) : undefined;
      // From anyone but an operator, the phrase is only something that people say.
      if (args === undefined || (!command && rooms.roleOf(origin.sender) !== "admin")) return false;
      if (origin.role === "admin" && (await rooms.hasOperator(place.room, origin.sender)))
        await reply(rooms, arrival, await answer(arrival, args));
      else await refuse(rooms, arrival, "open a sidebar");
      return true;
    },
  };
}
