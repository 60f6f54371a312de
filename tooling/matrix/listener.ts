import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Account, type MatrixClient, openMatrixClient, type RoomEvent, type Update } from "@cambium/matrix/client";
import { waitFor } from "@cambium/testkit";
import { type Person, type Registered, register } from "./people.ts";

/** The bot's Matrix client in this process, with a consumer that accepts invitations and records the rest. */
export interface Listener extends AsyncDisposable {
  id: string;
  registered: Registered;
  directory: string;
  client: MatrixClient;
  /** These last through restarts. */
  updates: Update[];
  logged: (object & { message: string })[];
  /** Runs before an update is recorded, and can refuse it by throwing. */
  onUpdate: ((update: Update) => void | Promise<void>) | undefined;
  /** The bodies of the messages that others sent. */
  heard(): string[];
  waitToHear(body: string): Promise<RoomEvent>;
  /** A new room of that person's, once the bot is in it. */
  meet(person: Person, options?: { encrypted?: boolean }): Promise<string>;
  stop(): Promise<void>;
  /** With these settings changed. */
  start(settings?: Partial<Account>): Promise<void>;
}

export async function startListener(server: string, settings: Partial<Account> = {}): Promise<Listener> {
  const registered = await register(server, "bot");
  const { id, password } = registered;
  const record = (facts: object, message: string): void => void listener.logged.push({ ...facts, message });
  const log = { debug: record, info: record, warn: record, error: record };
  const messages = (): RoomEvent[] =>
    listener.updates
      .flatMap((update) => (update.kind === "event" ? [update.event] : []))
      .filter(({ type, sender }) => type === "m.room.message" && sender !== id);
  let running: MatrixClient | undefined;

  const listener: Listener = {
    id,
    registered,
    directory: mkdtempSync(join(tmpdir(), "matrix-")),
    get client() {
      if (!running) throw new Error("The listener is stopped.");
      return running;
    },
    updates: [],
    logged: [],
    onUpdate: undefined,
    heard: () => messages().map(({ content }) => String(content.body)),
    waitToHear: (body) =>
      waitFor(() => messages().find(({ content }) => content.body === body)).catch(() => {
        throw new Error(`The bot never heard "${body}". It logged: ${JSON.stringify(listener.logged, null, 1)}`);
      }),
    async meet(person, options) {
      const roomId = await person.createRoom({ invite: [id], ...options });
      await person.waitForJoin(roomId, id);
      return roomId;
    },
    async stop() {
      await running?.close();
      running = undefined;
    },
    async start(changed) {
      const account = { server, user: id, password, e2ee: true, operators: [], ...settings, ...changed };
      const client = await openMatrixClient({ account, directory: listener.directory, log });
      running = client;
      client.start(async (update) => {
        await listener.onUpdate?.(update);
        if (update.kind === "invite") await client.join(update.roomId);
        listener.updates.push(update);
      });
    },
    [Symbol.asyncDispose]: () => listener.stop(),
  };
  await listener.start();
  return listener;
}
