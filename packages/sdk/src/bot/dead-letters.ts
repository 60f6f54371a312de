import { existsSync } from "node:fs";
import { deadLettersOf, runDlq } from "@cambium/dispatch";
import { CambiumError, type CommandResult } from "@cambium/protocol";
import { loadMask } from "../masking.ts";
import { journalOf } from "../services.ts";
import type { Surroundings } from "../surroundings.ts";
import { botDatabaseFile, openBotDatabase } from "./database.ts";

/** `/dlq` from outside the bot, which may or may not be running. */
export async function workDeadLetters(surroundings: Surroundings, words: readonly string[]): Promise<CommandResult> {
  const { dirs } = surroundings;
  // Naming the folder shows a wrong CAMBIUM_HOME, which an empty list would hide.
  if (!dirs || !existsSync(botDatabaseFile(dirs))) {
    const text = `There are no dead letters: no bot has run on ${dirs?.data}.`;
    if (words[0] === "replay") throw new CambiumError("not_found", `${text} Set CAMBIUM_HOME to the bot's home.`);
    return { text, data: [] };
  }
  const mask = await loadMask(surroundings);
  const db = await openBotDatabase(dirs);
  try {
    const journal = await journalOf(surroundings);
    const { text, data } = await runDlq(deadLettersOf(db, journal.outbox), words).finally(() => journal.close());
    return { text: mask.text(text), data: mask.json(data) };
  } finally {
    db.close();
  }
}
