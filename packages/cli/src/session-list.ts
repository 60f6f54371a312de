import { type SessionInfo, table } from "@cambium/protocol";
import { printableLine } from "./printable-line.ts";

export function sessionTable(sessions: readonly SessionInfo[]): string {
  const rows = sessions.map(({ key, id, updatedAt, turns, cwd, title }) =>
    [key ?? id, localTime(updatedAt), String(turns), cwd, printableLine(title, 60)].map((cell) =>
      printableLine(cell, 300),
    ),
  );
  return `${table([["SESSION", "UPDATED", "TURNS", "DIRECTORY", "FIRST MESSAGE"], ...rows])}\n`;
}

function localTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}
