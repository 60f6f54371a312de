import { CambiumError, type Chat, type Cursor, chatKey, chatOfKey, messageOf } from "@cambium/protocol";
import type { DispatchOptions, Venue } from "../queue/ports.ts";
import { type Row, updateRow } from "../queue/rows.ts";
import type { Settlement } from "../queue/settlement.ts";
import { type Conversation, converse } from "./conversation.ts";

/** The sessions that are loaded: those in use, and a bounded number of idle ones. */
export interface Pool {
  /** Keeps the chat's conversation loaded while `work` runs. */
  use<T>(chat: Chat, work: (conversation: Conversation) => Promise<T>): Promise<T>;
  take(row: Row): Promise<void>;
  readonly size: number;
  /** Unloads the sessions whose turns only wait. They go on when they are next loaded. */
  suspendWaiting(): void;
  close(): Promise<void>;
}

interface Slot {
  name: string;
  loading: Promise<Conversation>;
  conversation?: Conversation;
  users: number;
  /** It goes as soon as it can, without waiting to grow idle. */
  fleeting: boolean;
  idleSince: number;
}

interface Place {
  session: string | null;
  cursor: Cursor;
}

export function createPool(options: DispatchOptions, settlement: Settlement): Pool {
  const { bus, db, log } = options;
  const current = new Map<string, Slot>();
  /** Longest idle first. */
  const idle = new Set<Slot>();
  const all = new Set<Slot>();
  const closing = new Map<Slot, Promise<void>>();
  const sweeper = setInterval(sweep, Math.min(bus.idle_unload_ms, 1000)).unref();
  let closed = false;

  async function load(
    slot: () => Slot,
    venue: Venue,
    place: () => Place,
    moved: (to: string) => void,
  ): Promise<Conversation> {
    // The session's lock is still held while it closes.
    await Promise.all([...closing].flatMap(([{ name }, done]) => (name === chatKey(venue.chat) ? [done] : [])));
    const { session: id, cursor } = await db.read(place);
    const session = await options.open(venue, id);
    try {
      if (session.id !== id) await db.write(() => moved(session.id));
      const onSpent = (): void => retire(slot());
      const conversation = await converse(
        { ...options, settlement, onSpent },
        venue,
        session,
        session.id === id ? cursor : 0,
      );
      slot().conversation = conversation;
      return conversation;
    } catch (error) {
      await session.close({ suspend: true });
      throw error;
    }
  }

  function addSlot(name: string, venue: Venue, place: () => Place, moved: (to: string) => void): Slot {
    if (closed) throw new CambiumError("session_closed", "The bot has stopped.");
    const loading = load(() => slot, venue, place, moved);
    const slot: Slot = { name, loading, users: 0, fleeting: venue.isolated, idleSince: 0 };
    loading.catch(() => retire(slot));
    all.add(slot);
    return slot;
  }

  function retire(slot: Slot): void {
    slot.fleeting = true;
    if (current.get(slot.name) === slot) current.delete(slot.name);
    if (slot.users === 0 && !slot.conversation?.busy) unload(slot);
  }

  function unload(slot: Slot): void {
    if (!all.delete(slot)) return;
    idle.delete(slot);
    if (current.get(slot.name) === slot) current.delete(slot.name);
    const done = slot.loading
      .then(
        (conversation) => conversation.close(),
        () => undefined,
      )
      .catch((error: unknown) =>
        log.warn({ chat: slot.name, error: messageOf(error) }, "A session did not close well."),
      )
      .finally(() => closing.delete(slot));
    closing.set(slot, done);
  }

  function sweep(): void {
    for (const slot of idle) {
      if (slot.conversation?.busy) slot.idleSince = Date.now();
      else if (slot.fleeting || Date.now() - slot.idleSince >= bus.idle_unload_ms) unload(slot);
    }
  }

  async function hold<T>(slot: Slot, work: (conversation: Conversation) => Promise<T>): Promise<T> {
    slot.users += 1;
    idle.delete(slot);
    try {
      return await work(await slot.loading);
    } finally {
      slot.users -= 1;
      if (slot.users === 0 && all.has(slot)) rest(slot);
    }
  }

  function rest(slot: Slot): void {
    slot.idleSince = Date.now();
    idle.add(slot);
    if (slot.fleeting) retire(slot);
    for (const oldest of idle) {
      if (idle.size <= bus.max_idle_chats) return;
      if (!oldest.conversation?.busy) unload(oldest);
    }
  }

  const use: Pool["use"] = async (chat, work) => {
    const key = chatKey(chat);
    const place = (): Place =>
      db.get<Place>("SELECT session, cursor FROM chats WHERE key = ?", key) ?? { session: null, cursor: 0 };
    const moved = (to: string): void => void db.run("REPLACE INTO chats (key, session) VALUES (?, ?)", key, to);
    const slot = current.get(key) ?? addSlot(key, { chat, isolated: false }, place, moved);
    current.set(key, slot);
    return hold(slot, work);
  };

  return {
    use,
    async take(row) {
      const chat = chatOfKey(row.chat);
      const work = (conversation: Conversation): Promise<void> => conversation.take(row);
      if (!row.inbound.isolated) return use(chat, work);
      const place = (): Place => ({ session: row.session, cursor: 0 });
      const moved = (to: string): void => updateRow(db, row, "session = ?", to);
      return hold(addSlot(row.chat, { chat, isolated: true }, place, moved), work);
    },
    get size() {
      return all.size;
    },
    suspendWaiting() {
      for (const slot of all) if (slot.conversation?.waiting) unload(slot);
    },
    async close() {
      closed = true;
      clearInterval(sweeper);
      for (const slot of all) unload(slot);
      await Promise.all(closing.values());
    },
  };
}
