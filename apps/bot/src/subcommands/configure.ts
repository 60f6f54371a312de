import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { UsageError } from "@cambium/cli/process";
import type { Log } from "@cambium/protocol";
import type { BotSurroundings } from "@cambium/sdk/bot";
import { configureMatrix, type MatrixSetup } from "@cambium/sdk/configure";
import { parseFlags } from "../flags.ts";
import { asTyped } from "../program.ts";
import { surroundingsOf } from "../surroundings.ts";

const USAGE = `Usage: cambium-bot configure [--server URL] [--user NAME] [--operator ID]... [--room ROOM]
                             [--provider NAME] [--model NAME] [--no-e2ee] [--config FILE]

Logs the bot in to Matrix, opens an encrypted private room with its operators and saves the
settings. What is left out stays as it is configured, or is asked for. The bot must be stopped.

  --server URL     The homeserver. Not needed when --user is a full id.
  --user NAME      The bot's account, such as @bot:example.org.
  --operator ID    Someone who may give it work. Repeat it, or separate ids with commas.
  --room ROOM      Where alerts go, by id or alias. By default the private room.
  --provider NAME  The provider and the model for rooms.
  --model NAME
  --no-e2ee        Do without end-to-end encryption, and so without encrypted rooms.

The password is asked for, read from a pipe, or taken from matrix.password. It is not saved.
`;

const TEXT = { type: "string" } as const;
const FLAGS = {
  server: TEXT,
  user: TEXT,
  operator: { type: "string", multiple: true },
  room: TEXT,
  provider: TEXT,
  model: TEXT,
  "no-e2ee": { type: "boolean" },
} as const;

const quiet = (): void => {};
/** A warning without advice is about a failure, which is reported when it is thrown. */
const advise: Log["warn"] = (facts, message) => "advice" in facts && console.error(`${message} ${facts.advice}`);

export async function run(args: string[]): Promise<number> {
  const flags = parseFlags(args, { usage: USAGE, own: FLAGS })?.values;
  if (!flags) return 0;
  const surroundings = (await surroundingsOf(flags)) as BotSurroundings;
  const known = surroundings.config.values.matrix;
  const askUnless = async (settled: unknown, question: string): Promise<string | undefined> =>
    settled || !process.stdin.isTTY ? undefined : (await ask(question)).trim() || undefined;

  const user =
    flags.user ?? (await askUnless(known.user ?? known.access_token, "The bot's account (@bot:example.org): "));
  const server =
    flags.server ?? (await askUnless(known.server ?? (user ?? known.user)?.includes(":"), "Its homeserver: "));
  const named = flags.operator?.join(",") ?? (await askUnless(known.operators.length, "Operators (@me:example.org): "));
  const operators = named?.split(/[\s,]+/).filter(Boolean);
  const { room: room_id, provider, model } = flags;
  const choices = { user, server, operators, room_id, provider, model, e2ee: flags["no-e2ee"] ? false : undefined };

  const log = { debug: quiet, info: quiet, warn: advise, error: advise };
  console.log(asTyped(describe(await configureMatrix(surroundings, choices, { password, log }))));
  return 0;
}

async function password(): Promise<string> {
  const typed = await ask("The bot's password (not shown): ", { hidden: true });
  if (typed) return typed;
  throw new UsageError("The bot's password is needed. Type it when asked, pipe it in, or set matrix.password.");
}

/** One line of input, or "" at its end. */
async function ask(question: string, { hidden = false } = {}): Promise<string> {
  const { isTTY: terminal } = process.stdin;
  const output = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const lines = createInterface({ input: process.stdin, output, terminal, prompt: question, historySize: 0 });
  lines.on("SIGINT", () => process.exit(130));
  if (!hidden) lines.prompt(true);
  else if (terminal) process.stderr.write(question);
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (hidden && terminal) process.stderr.write("\n");
  return value.replace(/^\ufeff/, "");
}

function describe({ userId, deviceId, masterKey, room, recoveryKeyFile, file, overridden }: MatrixSetup): string {
  const kind = room.encrypted ? "encrypted" : "unencrypted";
  return [
    `Logged in as ${userId}, on device ${deviceId}.`,
    masterKey && `Its master key is ${masterKey}`,
    recoveryKeyFile && `Its recovery key is in ${recoveryKeyFile}. Keep a copy on another machine.`,
    `The operators ${room.created ? "are invited to" : "have"} the ${kind} room ${room.id}`,
    `The settings are in ${file}.`,
    overridden.length > 0 && `The environment overrides ${overridden.join(" and ")}.`,
    'Start the bot with "cambium-bot".',
  ]
    .filter(Boolean)
    .join("\n");
}
