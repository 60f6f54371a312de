import { realpathSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { CambiumError, defineTool, resolvePath, type SessionContext, type Tool } from "@cambium/protocol";
import * as z from "zod";
import { placeOfKey } from "./place.ts";
import type { Rooms } from "./rooms.ts";

const MAX_BYTES = 25 * 1024 * 1024;

export function sendRoomFile(current: () => Rooms): Tool {
  /** Also before the gate, so that nobody is asked to approve what cannot be sent. */
  function check(path: string, session: SessionContext): void {
    const { state } = session;
    const refusal = (why: string): Error => new CambiumError("failed", `${path} was not sent: ${why}.`);
    if (state.turn?.origin.role !== "admin") throw refusal("only an operator can ask for a file");
    const { cwd } = state.settings;
    const written = resolvePath(cwd, path);
    const stats = statSync(written, { throwIfNoEntry: false });
    if ([written, ...(stats ? [realpathSync(written)] : [])].some((each) => current().withholds(each, session)))
      throw refusal("credentials, configuration and denied paths never go to a room");
    if (!stats?.isFile()) throw refusal(stats ? "it is not a regular file" : "there is no such file");
    if (stats.size > MAX_BYTES) throw refusal("it is over the limit of 25 MiB");
  }

  return defineTool({
    name: "send_room_file",
    description: "Send an existing file, of at most 25 MiB, to this room. For operators only.",
    groups: ["chat"],
    input: z.object({ path: z.string().min(1) }),
    offered: ({ info }) => info.kind === "main" && placeOfKey(info.key) !== undefined,
    effects({ path }, session) {
      check(path, session);
      const { userId } = current().client;
      return [
        { kind: "read", path },
        { kind: "host", host: userId.slice(userId.indexOf(":") + 1), upload: true },
      ];
    },
    async run({ path }, { session, files, call, signal }) {
      const rooms = current();
      const place = placeOfKey(session.info.key);
      if (!place) throw new CambiumError("failed", "This conversation is not in a room.");
      check(path, session);
      const bytes = await readFile(await files.locate(path), { signal });
      if (rooms.secrets().some((secret) => secret.length >= 8 && bytes.includes(secret)))
        throw new CambiumError("failed", `${path} was not sent: it holds one of the bot's credentials.`);
      const name = basename(path);
      const image = await rooms.checkImage(bytes, name).catch(() => undefined);
      const mimetype = image ?? "application/octet-stream";
      const source = await rooms.client.upload(rooms.client.latestRoom(place.room), bytes, mimetype, signal);
      const info = { mimetype, size: bytes.length };
      const fields = { msgtype: image ? "m.image" : "m.file", body: name, filename: name, info, ...source };
      await rooms.post(place, { key: `file:${session.info.id}:${call}`, text: name, html: "", fields });
      return { text: `Sent ${name} (${bytes.length} bytes) to the room.` };
    },
  });
}
