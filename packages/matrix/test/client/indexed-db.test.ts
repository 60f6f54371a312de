import { expect, test } from "vitest";
import { databasesUnder, watchDatabases } from "../../src/client/indexed-db.ts";

test("closing removes a database to which a connection was left open", async () => {
  const close = watchDatabases("left-open/", () => {});
  const opening = indexedDB.open("left-open/keys");
  await new Promise((resolve) => opening.addEventListener("success", resolve));
  await close();
  await expect.poll(() => databasesUnder("left-open/"), { timeout: 30_000 }).toEqual([]);
});
