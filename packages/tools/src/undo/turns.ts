import { CambiumError, type Entry, type SessionContext, withdrawnIn, wordsOf } from "@cambium/protocol";
import type { Moment } from "./timeline.ts";

export interface Turn {
  number: number;
  /** The message that began it. */
  prompt: string;
  start: Moment;
}

export async function turnsOf(session: SessionContext): Promise<Turn[]> {
  const turns: Turn[] = [];
  const withdrawn = withdrawnIn(session.state);
  let start: Entry | undefined;
  for await (const entry of session.history(["turn_start", "input"])) {
    if (entry.type === "input" && start?.parent) {
      const number = turns.length + 1;
      const moment = { name: `the start of turn ${number}`, entry: start.parent, cursor: start.cursor, at: start.at };
      const left = withdrawn[entry.label];
      const prompt = wordsOf(left === undefined ? entry.content : [{ type: "text", text: left }]);
      turns.push({ number, prompt, start: moment });
    }
    start = entry.type === "turn_start" ? entry : undefined;
  }
  return turns;
}

/** `word` is a turn's number, or `last`. */
export function findTurn(turns: readonly Turn[], word: string): Turn {
  const turn = word === "last" ? turns.at(-1) : turns.find(({ number }) => String(number) === word);
  if (turn) return turn;
  const advice = turns.length === 0 ? "This conversation has no turns." : `Choose from 1 to ${turns.length}.`;
  throw new CambiumError("not_found", `There is no turn "${word.slice(0, 40)}". ${advice}`);
}

/** The moment before the running command was given. */
export async function beforeCommand(session: SessionContext, name: string): Promise<Moment> {
  const commands = await Array.fromAsync(session.history(["command", "command_end"]));
  const ended = new Set(commands.flatMap(({ type, key }) => (type === "command_end" ? [key] : [])));
  const running = commands.findLast(({ key }) => !ended.has(key));
  if (!running?.parent) throw new CambiumError("failed", "This conversation has not begun.");
  return { name, entry: running.parent, cursor: running.cursor, at: running.at };
}
