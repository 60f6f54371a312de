/** Minutes after midnight. `from` is inside and `to` is not; a range may cross midnight. */
export interface ActiveHours {
  from: number;
  to: number;
}

const DAY = 24 * 60;
const RANGE = /^\s*([01]?\d|2[0-3]):([0-5]\d)\s*[-–]\s*(?:([01]?\d|2[0-3]):([0-5]\d)|24:00)\s*$/;

/** Reads `HH:mm-HH:mm`. An empty text is the whole day, and anything else `undefined`. */
export function parseActiveHours(text: string): ActiveHours | undefined {
  if (text.trim() === "") return { from: 0, to: DAY };
  const match = RANGE.exec(text);
  if (!match) return undefined;
  const [, fromHour, fromMinute, toHour = 24, toMinute = 0] = match;
  const from = Number(fromHour) * 60 + Number(fromMinute);
  const to = Number(toHour) * 60 + Number(toMinute);
  return from === to ? { from: 0, to: DAY } : { from, to };
}

/** By the process's own time zone. */
export function isActive({ from, to }: ActiveHours, at: Date): boolean {
  const minute = at.getHours() * 60 + at.getMinutes();
  return from < to ? minute >= from && minute < to : minute >= from || minute < to;
}
