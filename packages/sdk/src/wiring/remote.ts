import type { OwnedSession } from "@cambium/core";
import { CambiumError, defineCommand, type Feature, inTerminal, setting, settingGroup } from "@cambium/protocol";
import * as z from "zod";
import type { RemoteControl } from "../remote/control.ts";
import type { Services } from "../services.ts";

export const settings = {
  remote_control: settingGroup({
    bot_id: setting(z.string().trim().min(1).optional(), {
      description: "The bot that /rc uses when several are running.",
      project: "never",
    }),
    room: setting(z.string().trim().min(1).optional(), {
      description: "An existing room that /rc attaches, in place of one for each session.",
      project: "never",
    }),
    bot_homes: setting(z.array(z.string().min(1)).default([]), {
      description: "The data folders of bots that do not share the terminal's.",
      project: "never",
      paths: true,
    }),
  }),
};

/** Where a terminal's remote control sits. It is loaded by the first `/rc`. */
export interface Seat {
  session(): OwnedSession;
  control?: RemoteControl;
}

const seats = new WeakMap<object, Seat>();

/** Makes `/rc` work in a session that a terminal shows, or with `undefined` ends that. */
export function seat({ context }: OwnedSession, taken: Seat | undefined): void {
  if (taken) seats.set(context, taken);
  else seats.delete(context);
}

export function features(services: Services): Feature[] {
  const command = defineCommand({
    name: "remote-control",
    aliases: ["rc"],
    usage: "[--bot @BOT:SERVER] [ROOM] | status | off | clean [DAYS]",
    description: "Carry on with this session from a Matrix room, through your running bot.",
    immediate: true,
    async run(args, { session, origin }) {
      const taken = seats.get(session);
      if (!taken || !inTerminal(origin.door))
        throw new CambiumError(
          "failed",
          "Remote control needs a terminal that stays open. Start cambium, and run /rc there.",
        );
      const { createRemoteControl } = await import("../remote/control.ts");
      taken.control ??= createRemoteControl(services, taken.session);
      return { text: await taken.control.run(args, origin) };
    },
  });
  return [{ commands: [command] }];
}
