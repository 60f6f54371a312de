import {
  CambiumError,
  type Channel,
  type ChannelHost,
  type Chat,
  type Feature,
  type SessionContext,
} from "@cambium/protocol";
import { turnActivity } from "./activity/activity.ts";
import { alert, firstRoom } from "./alerts.ts";
import { createApprovals } from "./approvals/approvals.ts";
import { approveAll, createGrants } from "./approvals/grants.ts";
import { arrivalOf } from "./arrival.ts";
import { failedAs } from "./client/failure.ts";
import type { Update } from "./client/port.ts";
import { commands } from "./commands.ts";
import { askRoom } from "./consultation/ask-room.ts";
import { conversation } from "./conversation/conversation.ts";
import { readReceipts } from "./conversation/read-receipts.ts";
import { redactions } from "./conversation/redaction.ts";
import { typing } from "./conversation/typing.ts";
import { createJobReports } from "./job-reports.ts";
import type { MatrixOptions } from "./options.ts";
import type { RoomPart } from "./part.ts";
import { peerNotices } from "./peers.ts";
import { chatOf, MATRIX, placeOf } from "./place.ts";
import { deliver, destinationOf, partsOf } from "./posts/delivery.ts";
import { remoteControl } from "./remote/remote-control.ts";
import { openRooms, type Rooms } from "./rooms.ts";
import { sendRoomFile } from "./send-file.ts";
import { sidebar } from "./sidebar/sidebar.ts";
import { withholding } from "./sidebar/withholding.ts";
import { explainUnheard } from "./unheard.ts";

/** In the order in which they may claim an event. The conversation takes whatever is left. */
function partsFor(rooms: Rooms): RoomPart[] {
  const approvals = createApprovals(rooms);
  const grants = createGrants(rooms, approvals);
  const reports = createJobReports(rooms, approvals, grants);
  const busy = typing(rooms);
  const working = (room: string): boolean => parts.some((part) => part.working?.(room));
  const parts: RoomPart[] = [
    firstRoom(rooms),
    readReceipts(rooms),
    peerNotices(rooms),
    remoteControl(rooms, { approvals, typing: busy }, working),
    redactions(rooms),
    busy,
    turnActivity(rooms),
    reports,
    approvals,
    approveAll(rooms, grants, reports.activeIn),
    sidebar(rooms, reports),
    withholding(rooms),
    commands(rooms, () => parts),
    conversation(rooms),
  ];
  return parts;
}

export interface MatrixChannel extends Channel {
  /** Give it to the sessions of its chats, and tell it as each of those is loaded. */
  feature: Feature;
  opened(chat: Chat, session: SessionContext): Promise<void>;
  /** Throws until the channel has started. */
  rooms(): Rooms;
}

export function createMatrixChannel(options: MatrixOptions): MatrixChannel {
  let started: Rooms | undefined;
  let parts: RoomPart[] = [];

  function rooms(): Rooms {
    if (!started) throw new CambiumError("failed", "The Matrix channel has not started.");
    return started;
  }

  const feature: Feature = {
    tools: [sendRoomFile(rooms), ...(options.settings.room_consultation ? [askRoom(rooms)] : [])],
    async beforeRequest(moment) {
      for (const part of parts) await part.beforeRequest?.(moment.session, moment);
    },
    async close(session) {
      for (const part of parts) part.closed?.(session);
    },
  };

  return {
    name: MATRIX,
    feature,
    rooms,
    async start(host: ChannelHost) {
      started = openRooms(options, await options.connect(host.log), host);
      parts = partsFor(started);
      for (const part of parts) await part.start?.();
      started.client.start((update) => take(rooms(), parts, update));
    },
    drain: async () => started?.client.drain(),
    async stop() {
      for (const part of parts) part.stop?.();
      await started?.client.close();
    },
    unready: () => (started ? started.client.unready() : "It has not logged in yet."),
    parts: (outbound) => partsOf(rooms(), outbound),
    async deliver(chat, post, signal) {
      for (const part of parts) await part.beforeDelivery?.(destinationOf(chat, post), post.id);
      return deliver(rooms(), chat, post, signal);
    },
    async opened(chat, session) {
      for (const part of parts) await part.opened?.(placeOf(chat), session);
    },
    async observe(chat, followed, session) {
      if (followed.type === "delta" || followed.type === "progress") return;
      for (const part of parts) await part.observe?.(placeOf(chat), followed, session);
    },
    roleOf: (_chat, sender) => rooms().roleOf(sender),
    deserted: (chat) => !!started && !started.client.unready() && started.others(placeOf(chat).room).length === 0,
    mainOf: (chat) => chatOf({ room: placeOf(chat).room }),
    alert: (text) => alert(rooms(), text),
  };
}

async function take(rooms: Rooms, parts: readonly RoomPart[], update: Update): Promise<void> {
  const { client, host } = rooms;
  if (update.kind === "invite") {
    const welcome = rooms.roleOf(update.inviter) === "admin";
    host.log.info(
      { room: update.roomId, inviter: update.inviter },
      welcome ? "Joining a room." : "Declining an invitation from someone who is no operator.",
    );
    await (welcome ? client.join(update.roomId) : client.leave(update.roomId)).catch((error: unknown) => {
      // It has been withdrawn meanwhile.
      if (!failedAs(error, "forbidden", "not_found")) throw error;
    });
  }
  if (!("event" in update) || update.event.stateKey !== undefined) return;
  const { event } = update;
  if (event.sender === client.userId) return;
  if (update.kind !== "event") return explainUnheard(rooms, update);
  const arrival = arrivalOf(rooms, event);
  for (const part of parts) if (await part.claim?.(arrival)) break;
}
