import { defineCommand, type Feature, setting } from "@cambium/protocol";
import * as z from "zod";
import type { Services } from "../services.ts";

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

export function features({ config, env }: Services): Feature[] {
  const shell = defineCommand({
    name: "shell",
    usage: "COMMAND",
    description: "Run a shell command and let the model see its output. !COMMAND is short for this.",
    effects: (command, { state }) => (command ? [{ kind: "command", command, cwd: state.settings.cwd }] : []),
    run: async (command, context) =>
      (await import("../terminal/shell.ts")).runShell(command, context, config.values.shell.program, env),
  });
  return [{ commands: [quit, shell] }];
}
