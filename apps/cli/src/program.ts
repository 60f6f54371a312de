/** What the user types to start this program. A clone has no `cambium` on the PATH, so `npm start` says how. */
export const PROGRAM = process.env.CAMBIUM_STARTED_AS ?? "cambium";
// It is no setting, and says nothing of the programs that this one starts.
delete process.env.CAMBIUM_STARTED_AS;

/** Respells the commands that a message quotes, such as "cambium trust", so that they can be typed as they stand. */
export function asTyped(message: string): string {
  return message.replace(/(?<=")cambium(?= |")/g, () => PROGRAM);
}
