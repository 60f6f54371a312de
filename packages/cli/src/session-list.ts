import type { SessionInfo } from "@cambium/protocol";
import { oneLine } from "./printable.ts";

export function sessionTable(sessions: readonly SessionInfo[]): string {
  const rows = sessions.map(({ key, id, updatedAt, turns, cwd, title }) =>
    [key ?? id, localTime(updatedAt), String(turns), cwd, oneLine(title, 60)].map((cell) => oneLine(cell, 300)),
  );
  const table = [["SESSION", "UPDATED", "TURNS", "DIRECTORY", "FIRST MESSAGE"], ...rows];
  const widths = table.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  return table
    .map(
      (row) =>
        `${row
          .map((cell, at) => cell.padEnd(widths[at] ?? 0))
          .join("  ")
          .trimEnd()}\n`,
    )
    .join("");
}

function localTime(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}
