import {
  CambiumError,
  type CommandResult,
  defineCommand,
  defineTool,
  type Feature,
  type Json,
  type Origin,
} from "@cambium/protocol";
import * as z from "zod";
import { type DeadLetter, type DeadLetters, isDirection } from "./dead-letters.ts";

const USAGE = "list [inbound|outbound|all] [limit] | replay <id|inbound|outbound|all> [limit]";

/** Runs what follows `dlq`, in a chat or on the command line. */
export async function runDlq(letters: DeadLetters, words: readonly string[]): Promise<CommandResult> {
  const [verb = "list", ...rest] = words;
  const limit = /^[1-9]\d{0,8}$/.test(rest.at(-1) ?? "") ? Number(rest.pop()) : undefined;
  const [which, ...extra] = rest;
  if (extra.length === 0 && verb === "list" && (which === undefined || isDirection(which)))
    return listed(await letters.list(which, limit));
  if (extra.length === 0 && verb === "replay" && which !== undefined)
    return replayed(await letters.replay(which, limit));
  throw new CambiumError("config", `Usage: dlq ${USAGE}`);
}

function listed(letters: DeadLetter[]): CommandResult {
  const lines = letters.map(
    ({ id, chat, attempts, reason, at, excerpt }) =>
      `${id}  ${new Date(at).toISOString()}  ${chat}  attempts: ${attempts}  ${JSON.stringify(excerpt)}\n  ${reason}`,
  );
  return { text: lines.join("\n") || "There are no dead letters.", data: letters as unknown as Json };
}

function replayed(letters: DeadLetter[]): CommandResult {
  const ids = letters.map(({ id }) => id).join(", ");
  return {
    text: ids ? `Replayed ${letters.length}: ${ids}.` : "There are no dead letters.",
    data: letters as unknown as Json,
  };
}

function requireAdmin({ role }: Origin): void {
  if (role !== "admin") throw new CambiumError("failed", "Only an admin can list or replay dead letters.");
}

/** `/dlq`, and the same for the model. Dead letters hold other chats' words, so both are for admins. */
export function dlqFeature(letters: DeadLetters): Feature {
  const direction = z.enum(["inbound", "outbound"]).optional();
  const limit = z.int().min(1).max(200).optional();
  const common = { groups: ["chat"], effects: () => [] };
  return {
    commands: [
      defineCommand({
        name: "dlq",
        usage: USAGE,
        description: "List the messages and posts that failed for good, or try them again.",
        immediate: true,
        async run(args, { origin }) {
          // Whoever types at the console could run "cambium-bot dlq" as well.
          if (origin.door !== "console") requireAdmin(origin);
          return runDlq(letters, args.split(/\s+/).filter(Boolean));
        },
      }),
    ],
    tools: [
      defineTool({
        ...common,
        name: "list_dead_letters",
        description: "List the messages and posts that failed for good, with the reasons. Admins only.",
        input: z.object({ direction, limit }),
        async run(input, { origin }) {
          requireAdmin(origin);
          return { text: listed(await letters.list(input.direction, input.limit)).text };
        },
      }),
      defineTool({
        ...common,
        name: "replay_dead_letters",
        description: "Queue a dead letter again by its id, or the oldest ones (10 by default). Admins only.",
        input: z.object({ id: z.string().optional(), direction, limit }),
        async run(input, { origin }) {
          requireAdmin(origin);
          return { text: replayed(await letters.replay(input.id ?? input.direction ?? "all", input.limit)).text };
        },
      }),
    ],
  };
}
