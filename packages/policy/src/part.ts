import type { Location } from "./places.ts";

/** A path that a part of a call comes into contact with. */
export interface Touch extends Location {
  /**
   * `search` reads every file below it and `list` every name. `name` is an argument of a program that the rules do
   * not know, which may be a path or may be any other word. `program` is the file that is run.
   */
  how: "read" | "search" | "list" | "write" | "name" | "program";
  /** A write that takes everything below the path with it. */
  recursive?: boolean;
  /** Only its name, size and dates are looked at, or those of its entries. */
  unopened?: boolean;
  /** Whether a search opens a file of this name. All of them by default. */
  opens?: ((name: string) => boolean) | undefined;
}

export type FlagKind =
  | "credentials"
  | "writes elsewhere"
  | "privilege"
  | "other machines"
  | "publishing"
  | "lost work"
  | "unreadable"
  | "dangerous tool";

/** A reason why a person should see a call, whatever a model thinks of it. */
export interface Flag {
  kind: FlagKind;
  /** Completes a sentence that starts with the part: "publishes commits". */
  does: string;
  /** The sandbox would stop it, so approving it has to mean running it outside. */
  leaves?: boolean;
}

/** The unit that is judged: one effect of a call, or one simple command or redirection of a command line. */
export interface Part {
  /** `other` is a call that declares no effects, or code that runs where no sandbox reaches. */
  kind: "read" | "write" | "command" | "code" | "host" | "memory" | "other";
  /** What a rule's pattern is matched against: a real path, a command or a host. */
  text: string;
  /** Other spellings, such as the command without its wrappers. Only rules that restrict match these. */
  aliases?: string[];
  /** How the command starts, when the rest is known only at run time. */
  starts?: string[];
  /** It provably changes nothing and runs nothing else. */
  readOnly: boolean;
  /** A program does it, so `Files` cannot hold it to the bounds. */
  byProgram?: boolean;
  touches: Touch[];
  flags: Flag[];
  /** The pattern that a lasting answer would allow. Absent when no pattern could stand for it. */
  reusable?: string | undefined;
}
