import type { Command } from "@cambium/protocol";
import { type Arrival, refuse, reply } from "./arrival.ts";
import { submit } from "./conversation/conversation.ts";
import { admitTurn } from "./conversation/turn-cap.ts";
import type { RoomPart } from "./part.ts";
import { keyOf } from "./place.ts";
import type { Rooms } from "./rooms.ts";

/** What `help` lists of the shared registry. Operators can use the rest too. */
const LISTED = "clear model effort status context-edit compact cd undo diff plan context cost dlq jobs job".split(" ");

const NOT_HERE: Readonly<Record<string, string>> = {
  quit: "There is no terminal to leave here.",
  switch: "A room keeps its own conversation. Start a thread for another.",
  fork: "A room keeps its own conversation. Start a thread for another.",
  shell: "Commands that run from a room are supervised, so ask for it in words.",
  permissions: "A room's supervision is set in the bot's configuration. Here `!permissions` only shows, explains and revokes.",
};

type Help = NonNullable<RoomPart["commands"]>[number];

/** Passes operators' commands to the shared registry. `parts` are those whose own commands `help` lists too. */
export function commands(rooms: Rooms, parts: () => readonly RoomPart[]): RoomPart {
  const busy = new Set<string>();
  const ownCommands = (): Help[] => parts().flatMap((part) => part.commands ?? []);
  const shared = (name: string): Command | undefined =>
    rooms.commands().find((command) => command.name === name || command.aliases?.includes(name));

  function help(wanted: Help[]): string {
    const lines = wanted.map(
      ({ name, usage, description }) => `- \`!${name}${usage ? ` ${usage}` : ""}\`: ${description.split("\n")[0]}`,
    );
    return lines.join("\n");
  }

  async function stop(arrival: Arrival): Promise<void> {
    if (busy.has(keyOf(arrival.place))) return submit(rooms, arrival, { type: "cancel" });
    await reply(rooms, arrival, "Nothing is running in this conversation. `!job cancel ID` stops a job.");
  }

  async function run(arrival: Arrival, { name, args, line }: NonNullable<Arrival["command"]>): Promise<void> {
    const own = ownCommands().filter((each) => each.name === args.replace(/^[!/]/, ""));
    if (name === "stop") return stop(arrival);
    if (name === "help" && (args === "" || own.length > 0 || arrival.origin.role !== "admin")) {
      const all = [...LISTED.flatMap((each) => shared(each) ?? []), ...ownCommands()];
      const text = `${help(all)}\n\n\`/\` works in place of \`!\`. All but \`help\` and \`stop\` are for operators.`;
      return reply(rooms, arrival, own.length > 0 ? help(own) : text);
    }
    const real = shared(name)?.name ?? name;
    const harmless = real === "permissions" && /^((explain|revoke)\b|$)/i.test(args);
    if (Object.hasOwn(NOT_HERE, real) && !harmless) return reply(rooms, arrival, NOT_HERE[real] ?? "");
    await submit(rooms, arrival, { type: "command", line });
  }

  return {
    commands: [
      { name: "stop", description: "End the running request or command at once." },
      { name: "help", usage: "[NAME]", description: "List the commands, or explain one." },
    ],
    async claim(arrival) {
      const { command, origin, mention, place, exposed } = arrival;
      if (!command || origin.role === "agent") return false;
      const open = command.name === "help" || command.name === "stop";
      // Among several people, `!important` is a word and `!weather` is for another bot.
      if (!open && !shared(command.name) && mention !== "us" && !rooms.isTwosome(place.room)) return false;
      if (exposed || (origin.role !== "admin" && !open)) await refuse(rooms, arrival, "give commands");
      // A guest can stop only a turn of their own, which the session sees to.
      else if (admitTurn(rooms, arrival) === "admitted" || (command.name === "stop" && busy.has(keyOf(place))))
        await run(arrival, command);
      return true;
    },
    async observe(place, item, { state }) {
      if (item.type === "turn_start" || item.type === "command") busy.add(keyOf(place));
      if (item.type === "turn_end" || (item.type === "command_end" && !state.turn)) busy.delete(keyOf(place));
    },
  };
}
