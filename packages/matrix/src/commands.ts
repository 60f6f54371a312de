import type { Command } from "@cambium/protocol";
import { type Arrival, refuse, reply } from "./arrival.ts";
import { submit } from "./conversation/conversation.ts";
import { admitTurn } from "./conversation/turn-cap.ts";
import type { RoomPart } from "./part.ts";
import { chatOf } from "./place.ts";
import type { Rooms } from "./rooms.ts";

/** What `help` lists of the shared registry. Operators can use the rest too. */
const LISTED =
  "clear model effort status context-edit compact cd stop undo diff plan context cost dlq jobs job help".split(" ");

const NOT_HERE: Readonly<Record<string, string>> = {
  quit: "There is no terminal to leave here.",
  switch: "A room keeps its own conversation. Start a thread for another.",
  fork: "A room keeps its own conversation. Start a thread for another.",
  shell: "Commands that run from a room are supervised, so ask for it in words.",
  permissions:
    "A room's supervision is set in the bot's configuration. Here `!permissions` only shows, explains and revokes.",
};

type Lookup = (name: string) => Command | undefined;
type Help = NonNullable<RoomPart["commands"]>[number];

/** Passes operators' commands to the shared registry. `parts` are those whose own commands `help` lists too. */
export function commands(rooms: Rooms, parts: () => readonly RoomPart[]): RoomPart {
  const ownCommands = (): Help[] => parts().flatMap((part) => part.commands ?? []);

  function help(wanted: Help[]): string {
    const lines = wanted.map(
      ({ name, usage, description }) => `- \`!${name}${usage ? ` ${usage}` : ""}\`: ${description.split("\n")[0]}`,
    );
    return lines.join("\n");
  }

  async function run(
    arrival: Arrival,
    { name, args, line }: NonNullable<Arrival["command"]>,
    shared: Lookup,
  ): Promise<void> {
    const own = ownCommands().filter((each) => each.name === args.replace(/^[!/]/, ""));
    const real = shared(name)?.name ?? name;
    if (real === "help" && (args === "" || own.length > 0 || arrival.origin.role !== "admin")) {
      const all = [...LISTED.flatMap((each) => shared(each) ?? []), ...ownCommands()];
      const text = `${help(all)}\n\n\`/\` works in place of \`!\`. All but \`help\` and \`stop\` are for operators.`;
      return reply(rooms, arrival, own.length > 0 ? help(own) : text);
    }
    const harmless = real === "permissions" && /^((explain|revoke)\b|$)/i.test(args);
    if (Object.hasOwn(NOT_HERE, real) && !harmless) return reply(rooms, arrival, NOT_HERE[real] ?? "");
    await submit(rooms, arrival, { type: "command", line });
  }

  return {
    async claim(arrival) {
      const { command, origin, mention, place, exposed } = arrival;
      if (!command || origin.role === "agent") return false;
      const registry = await rooms.commands(chatOf(place));
      const shared: Lookup = (name) => registry.find((each) => each.name === name || each.aliases?.includes(name));
      const open = ["help", "stop"].includes(shared(command.name)?.name ?? "");
      // Among several people, `!important` is a word and `!weather` is for another bot.
      if (!open && !shared(command.name) && mention !== "us" && !rooms.isTwosome(place.room)) return false;
      if (exposed || (origin.role !== "admin" && !open)) await refuse(rooms, arrival, "give commands");
      else if (admitTurn(rooms, arrival) === "admitted") await run(arrival, command, shared);
      return true;
    },
  };
}
