import type { Entry } from "@cambium/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { startActivity } from "../src/activity/activity.ts";
import type { Place } from "../src/place.ts";
import type { RoomPost, Rooms } from "../src/rooms.ts";

test("edits are coalesced by the interval, the last does not wait, and a new place gets a new notice", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const posts: string[] = [];
  const post = async ({ room }: Place, { revision, text }: RoomPost) => void posts.push(`${room} ${revision} ${text}`);
  const rooms = { settings: { activity_interval: 40, activity_detail: false }, post } as Rooms;
  let room = "!a";
  const activity = startActivity(rooms, { key: "k", session: "s", heading: "Working", place: () => ({ room }) });
  const call = (cursor: number): Promise<void> =>
    activity.see({ type: "reply", cursor, blocks: [{ type: "call", name: "bash", arguments: {} }] } as Entry);

  for (const cursor of [1, 2, 3]) await call(cursor);
  await vi.advanceTimersByTimeAsync(39_999);
  expect(posts).toEqual(["!a 0 Working: 1 call (bash ×1)."]);
  await vi.advanceTimersByTimeAsync(60_000);
  room = "!b";
  await call(4);
  await activity.finish("Done", 5);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(posts.slice(1)).toEqual([
    "!a 3 Working: 3 calls (bash ×3).",
    "!b 0 Working: 4 calls (bash ×4).",
    "!b 5 Done: 4 calls (bash ×4).",
  ]);
});
