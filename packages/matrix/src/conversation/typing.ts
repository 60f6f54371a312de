import type { RoomPart } from "../part.ts";
import type { Rooms } from "../rooms.ts";

const RENEW_MS = 20_000;

/** Most answers to commands and greetings come sooner, and need not wait behind a request that says they are coming. */
const DELAY_MS = 200;

export interface Typing extends RoomPart {
  begin(room: string, session: string): void;
  end(session: string): void;
}

/** Shows the bot as typing while any conversation of a room works, and not while it waits for a person. */
export function typing({ client }: Rooms): Typing {
  const busy = new Map<string, { sessions: Set<string>; timer?: NodeJS.Timeout; shown: boolean }>();

  function begin(room: string, session: string): void {
    const known = busy.get(room);
    if (known) return void known.sessions.add(session);
    const state: NonNullable<ReturnType<typeof busy.get>> = { sessions: new Set([session]), shown: false };
    function show(): void {
      state.shown = true;
      state.timer = setTimeout(show, RENEW_MS).unref();
      void client.typing(client.latestRoom(room), true);
    }
    state.timer = setTimeout(show, DELAY_MS).unref();
    busy.set(room, state);
  }

  function end(session: string): void {
    for (const [room, state] of busy) {
      if (!state.sessions.delete(session) || state.sessions.size > 0) continue;
      clearTimeout(state.timer);
      busy.delete(room);
      if (state.shown) void client.typing(client.latestRoom(room), false);
    }
  }

  return {
    begin,
    end,
    async observe({ room }, { type }, { info, state }) {
      if (["turn_start", "answer", "result"].includes(type) && state.turn && !state.turn.origin.quiet)
        begin(room, info.id);
      if (type === "turn_end" || type === "question") end(info.id);
    },
    closed: ({ info }) => end(info.id),
  };
}
