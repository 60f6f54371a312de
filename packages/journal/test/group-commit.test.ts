import { expect, test } from "vitest";
import { openDatabase } from "../src/index.ts";

test("grouped writes are seen only once committed, and one that fails takes no other with it", async () => {
  const db = await openDatabase(":memory:", ["CREATE TABLE t (n INTEGER)"], { grouped: true });
  const writes = [1, 2, 3].map((n) =>
    db.write(() => {
      db.run("INSERT INTO t VALUES (?)", n);
      if (n === 2) throw new Error("no");
    }),
  );
  expect(db.all("SELECT n FROM t")).toEqual([]);
  expect((await Promise.allSettled(writes)).map(({ status }) => status)).toEqual([
    "fulfilled",
    "rejected",
    "fulfilled",
  ]);
  expect(db.all("SELECT n FROM t")).toEqual([{ n: 1 }, { n: 3 }]);

  const last = db.write(() => db.run("DELETE FROM t"));
  db.close();
  expect(await last).toBe(2);
  await expect(db.write(() => 0)).rejects.toThrow("closed");
});
