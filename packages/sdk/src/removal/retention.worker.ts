import { writeFileSync } from "node:fs";
import { openJournal } from "@cambium/journal";
import { messageOf } from "@cambium/protocol";
import { removeIdle, scrubStores } from "./remove.ts";
import type { Sweep } from "./retention.ts";

const { journal: file, since, stamp, ...stores }: Sweep = JSON.parse(process.argv[2] ?? "");

async function sweep(): Promise<void> {
  const journal = await openJournal(file);
  await removeIdle(journal, { ...stores, env: process.env }, since)
    .then(({ removed }) => (removed.length > 0 ? scrubStores(journal, stores) : journal.scrub()))
    .finally(journal.close);
}

sweep().catch((error: unknown) => writeFileSync(stamp, messageOf(error)));
