import { workDeadLetters } from "@cambium/sdk/operator";
import { OUTPUT, parseFlags, wantsJson } from "../flags.ts";
import { printResult } from "../result.ts";
import { surroundingsOf } from "../surroundings.ts";

const USAGE = `Usage: cambium-bot dlq list [inbound|outbound|all] [LIMIT] [--output json] [--config FILE]
       cambium-bot dlq replay ID|inbound|outbound|all [LIMIT] [--output json] [--config FILE]

list shows the messages and posts that failed for good, oldest first, with the reasons (20 of
them by default). replay queues one again, or the oldest of a direction (10 by default). A
running bot takes them up within bus.poll_ms, and a stopped one when it starts.
`;

export async function run(args: string[]): Promise<number> {
  const flags = parseFlags(args, { usage: USAGE, own: OUTPUT, words: 3 });
  if (!flags) return 0;
  const json = wantsJson(flags.values);
  return printResult(await workDeadLetters(await surroundingsOf(flags.values), flags.positionals), json);
}
