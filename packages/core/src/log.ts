import {
  type AppendOptions,
  advance,
  type Counters,
  type Cursor,
  createSequence,
  EMPTY_STATE,
  type Entry,
  type EntryBody,
  type EntryId,
  extendView,
  type Journal,
  type Label,
  type Ownership,
  replay,
  type SessionState,
  STATE_VERSION,
  validateEdit,
} from "@cambium/protocol";
import { createFeed, type Feed, stored } from "./feed.ts";

/** Resuming replays about this many entries at most, however long the session is. */
const CHECKPOINT_EVERY = 500;

/** An owned session's journal together with the state that it implies. The state moves only after a commit. */
export interface Log {
  readonly state: SessionState;
  readonly cursor: Cursor;
  readonly feed: Feed;
  append(bodies: readonly EntryBody[], options?: Pick<AppendOptions, "sync">): Promise<Entry[]>;
  /** Appends what an input becomes and takes it from the inbox. `false` means that it was withdrawn first. */
  consume(key: string, bodies: readonly EntryBody[]): Promise<boolean>;
  nextLabel(kind: keyof Counters): Label;
  rewind(to: EntryId, carried?: readonly EntryBody[]): Promise<void>;
  close(): Promise<void>;
}

export async function openLog(journal: Journal, session: string): Promise<Log> {
  const owner = await journal.own(session);
  let { state, cursor, unsaved } = await load(journal, owner, session).catch(async (error: unknown) => {
    await owner.release();
    throw error;
  });
  const feed = createFeed(journal, session, () => cursor);
  const issued = { ...state.counters };
  /** Parallel calls and the inbox all write, and each write must see the state that the one before it left. */
  const inOrder = createSequence().run;

  async function commit(
    bodies: readonly EntryBody[],
    options: AppendOptions,
    from = state,
  ): Promise<Entry[] | undefined> {
    if (bodies.some((body) => body.type === "edit")) validate(from, bodies);
    const entries = await owner.append(bodies, options);
    if (!entries) return undefined;
    state = entries.reduce(advance, from);
    cursor = entries.at(-1)?.cursor ?? cursor;
    unsaved += entries.length;
    for (const entry of entries) feed.publish(entry);
    if (unsaved >= CHECKPOINT_EVERY) {
      unsaved = 0;
      // Only a cache: the entries are committed whether or not it can be saved.
      await owner.saveCheckpoint({ version: STATE_VERSION, cursor, state }).catch(() => undefined);
    }
    return entries;
  }

  return {
    get state() {
      return state;
    },
    get cursor() {
      return cursor;
    },
    feed,
    append: (bodies, options = {}) => inOrder(async () => (await commit(bodies, options)) ?? []),
    consume: (key, bodies) => inOrder(async () => (await commit(bodies, { consume: [key] })) !== undefined),
    nextLabel(kind) {
      issued[kind] = Math.max(issued[kind], state.counters[kind]) + 1;
      return `${kind}${issued[kind]}`;
    },
    rewind: (to, carried = []) =>
      inOrder(async () => {
        const { head, counters, usage, settings } = state;
        const earlier = await replay(journal.branch(to));
        unsaved = CHECKPOINT_EVERY;
        await commit(
          [{ type: "rewind", from: head ?? to, counters, usage, settings }, ...carried],
          { parent: to, sync: true },
          earlier,
        );
      }),
    close: () =>
      inOrder(async () => {
        feed.close();
        await owner.release();
      }),
  };
}

function validate({ messages }: SessionState, bodies: readonly EntryBody[]): void {
  bodies.reduce((view, body) => {
    if (body.type === "edit") validateEdit(view, body);
    return extendView(view, body);
  }, messages);
}

interface Loaded {
  state: SessionState;
  cursor: Cursor;
  /** Entries since the last checkpoint. */
  unsaved: number;
}

async function load(journal: Journal, owner: Ownership, session: string): Promise<Loaded> {
  const saved = await owner.checkpoint();
  const checkpoint = saved?.version === STATE_VERSION ? saved : undefined;
  // Read only now that the lock is held: the last owner may have moved the head since the session was looked up.
  const head = (await journal.find(session))?.head;
  const loaded: Loaded = { state: checkpoint?.state ?? EMPTY_STATE, cursor: checkpoint?.cursor ?? 0, unsaved: 0 };
  if (!head) return loaded;
  for await (const entry of checkpoint ? stored(journal, session, checkpoint.cursor) : journal.branch(head)) {
    loaded.state = advance(loaded.state, entry);
    loaded.cursor = entry.cursor;
    loaded.unsaved += 1;
  }
  return loaded;
}
