// The Matrix part of a data folder. It is written against Synapse, and opened without one.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { type MatrixClient, openMatrixClient } from "@cambium/matrix/client";
import type { JsonObject } from "@cambium/protocol";
import type { Scratch } from "@cambium/testkit";
import type { Person, Registered } from "../matrix/people.ts";

/** What the homeserver knew, kept beside the data folder. */
export interface KeptRoom {
  user: string;
  masterKey: string;
  room: string;
  /** An encrypted message to the bot. */
  event: JsonObject & { event_id: string };
}

export const ROOM_FILE = "room.json";

export async function keepRoom(scratch: Scratch, person: Person, bot: Registered, room: string): Promise<void> {
  const [message] = person.messages(room, person.id);
  const keys = await person.sdk.downloadKeysForUsers([bot.id]);
  const [masterKey] = Object.values(keys.master_keys?.[bot.id]?.keys ?? {});
  if (!message?.encrypted || !masterKey) throw new Error("The room has no encrypted message, or the bot no identity.");
  const event = await person.sdk.fetchRoomEvent(room, message.id);
  writeFileSync(join(scratch.root, ROOM_FILE), JSON.stringify({ user: bot.id, masterKey, room, event }));
}

/** Opens the kept account during an outage: the homeserver can only log it in and hand out the one message. */
export async function openRoom(scratch: Scratch): Promise<KeptRoom & AsyncDisposable & { client: MatrixClient }> {
  const kept: KeptRoom = JSON.parse(readFileSync(join(scratch.root, ROOM_FILE), "utf8"));
  const homeserver = createServer(async (request, response) => {
    if (request.url?.includes("/event/")) return void response.end(JSON.stringify(kept.event));
    if (!request.url?.endsWith("/login")) return void response.writeHead(503).end();
    const { device_id = "NEW" } = (await json(request)) as JsonObject;
    response.end(JSON.stringify({ user_id: kept.user, device_id, access_token: "token" }));
  }).unref();
  await once(homeserver.listen(0, "127.0.0.1"), "listening");
  const server = `http://127.0.0.1:${(homeserver.address() as AddressInfo).port}`;
  const ignore = (): void => {};
  const client = await openMatrixClient({
    account: { server, user: kept.user, password: "any", e2ee: true, operators: [] },
    directory: scratch.cambiumHome,
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
  return { ...kept, client, [Symbol.asyncDispose]: () => client.close().finally(() => homeserver.close()) };
}
