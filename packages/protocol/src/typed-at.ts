import { REMOTE_DOOR } from "./origin.ts";

/** Matrix clients keep what starts with a slash for themselves, so commands are typed with `!` there. */
const ROOM_DOORS: readonly (string | undefined)[] = ["matrix", REMOTE_DOOR];
const COMMAND = /(?<=^|[\s("])\/([a-z?][\w:-]*)(?![\w:/-]|\.\w)/g;

/**
 * Names the commands in a text as they are typed at a door. Give it only Cambium's own words, never a diff, a quotation
 * or a model's. Where they may hold a path, `isCommand` tells the two apart.
 */
export function typedAt(door: string | undefined, words: string, isCommand = (_name: string) => true): string {
  if (!ROOM_DOORS.includes(door)) return words;
  return words.replace(COMMAND, (whole, name: string) => (isCommand(name) ? `!${name}` : whole));
}
