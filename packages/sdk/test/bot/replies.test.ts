import { REPLY_METADATA, REPLY_TABLES, repliesIn } from "@cambium/http";
import { openDatabase } from "@cambium/journal";
import { expect, onTestFinished, test } from "vitest";

test("replies are stored once, expire by count for each chat and by age, and no cursor comes twice", async () => {
  const db = await openDatabase(":memory:", [REPLY_TABLES, REPLY_METADATA]);
  onTestFinished(() => db.close());
  let now = 0;
  const replies = repliesIn(db, { max_replies: 2, reply_ttl_ms: 100 }, () => now);
  const add = (id) => replies.add({ id, chatId: id[0], content: id, replyTo: null, kind: "answer" });
  const read = async (after = 0) => (await replies.read({ after, limit: 10 })).map(({ id }) => id);

  for (const id of ["b1", "a1", "a2", "a3", "a3"]) await add(id);
  expect(await read()).toEqual(["b1", "a2", "a3"]);
  const { cursor } = (await replies.read({ after: 0, limit: 10 })).at(-1);
  now = 100;
  expect(await read()).toEqual([]);
  await replies.expire();
  expect(db.all("SELECT id FROM webhook_replies")).toEqual([]);
  await add("a4");
  expect(await read(cursor)).toEqual(["a4"]);
});
