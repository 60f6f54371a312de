import type { Arrival } from "../arrival.ts";

/** The whole message, so that talk about going offline moves nothing. Phones type a curly apostrophe. */
const PHRASE = /^let['’]?s\s+take\s+this\s+offline[\s.!]*$/i;

/** The arguments with which a message asks for a sidebar, if it does. */
export function wishOf({ command, said }: Pick<Arrival, "command" | "said">): string | undefined {
  if (command?.name === "sidebar") return command.args;
  return PHRASE.test(said) ? "" : undefined;
}
