import { defineCommand, type Feature, setting } from "@cambium/protocol";
import * as z from "zod";

export const settings = {
  name: setting(z.string().min(1).default("Cambium"), {
    description: "What the banner calls this agent.",
    project: "free",
  }),
};

const quit = defineCommand({
  name: "quit",
  aliases: ["exit", "q"],
  description: "Leave the terminal interface. The session stays saved.",
  immediate: true,
  run: async (_args, { origin }) =>
    origin.door === "terminal" ? { text: "", data: { quit: true } } : { text: "There is no terminal to leave here." },
});

export function features(): Feature[] {
  return [{ commands: [quit] }];
}
