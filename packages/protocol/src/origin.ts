/** From most authority to least. An `agent` is a model or another bot: it can never approve a call. */
export type Role = "admin" | "normal" | "agent";

/** Where an input came from. A turn has the authority of the input that started it. */
export interface Origin {
  /** The way in: `terminal`, `pipe`, `sdk`, `matrix`… */
  door: string;
  sender: string;
  role: Role;
  /** Where answers go, in the door's own notation. */
  replyTo?: string;
  /** Nobody waits for an answer, so an empty reply ends the turn instead of being asked for again. */
  quiet?: boolean;
}

const RANK: Record<Role, number> = { admin: 2, normal: 1, agent: 0 };

export function outranks(a: Role, b: Role): boolean {
  return RANK[a] > RANK[b];
}

/** Whether the sender sits at this machine, and so may be shown a credential. */
export function isLocal({ door }: Origin): boolean {
  return ["terminal", "pipe", "sdk", "editor", "socket"].includes(door);
}

/** The door of a room that is attached to a terminal's session. */
export const REMOTE_DOOR = "remote-control";

/** Whether a terminal shows what follows from input through a door, wherever it was typed. */
export function inTerminal(door: string | undefined): boolean {
  return door === "terminal" || door === REMOTE_DOOR;
}
