import { text as readAll } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { CambiumError, messageOf } from "@cambium/protocol";
import * as z from "zod";
import { WIRES } from "../server/request.ts";
import type { Reply, ScriptedCall } from "../server/script.ts";
import { parseObject } from "../wires/format.ts";
import { send, serve } from "./control.ts";

const USAGE = `Play the model yourself, one command for each step.

  manual-model serve [--window TOKENS]   Serve until stopped; run it in the background
  manual-model env [--wire WIRE]         Print the variables that point a program at it
  manual-model next [--full]             Print what is new in the waiting request
  manual-model reply [TEXT] [--call 'NAME JSON']... [--thinking TEXT] [--stop REASON]
                                         Answer it, then print the next request
  manual-model stop

  --port PORT      Which server (default 8642; with serve, 0 takes a free one)
  --wait SECONDS   How long to wait for a request (default 60; 1 after a reply without calls)

WIRE is ${WIRES.join(", ")}. A "-" in place of TEXT or JSON is read from standard input.`;

const STRING = { type: "string" } as const;
const FLAGS = {
  port: STRING,
  window: STRING,
  wire: STRING,
  wait: STRING,
  thinking: STRING,
  stop: STRING,
  call: { type: "string", multiple: true },
  full: { type: "boolean" },
  help: { type: "boolean" },
} as const;

const flagsSchema = z.object({
  port: z.coerce.number().int().min(0).max(65_535).default(8642),
  window: z.coerce.number().int().positive().optional(),
  wire: z.enum(WIRES).default("anthropic"),
  wait: z.coerce.number().nonnegative().optional(),
  thinking: z.string().optional(),
  stop: z.enum(["end", "length", "refusal", "pause", "window"]).optional(),
  call: z.array(z.string()).default([]),
  full: z.boolean().default(false),
});
type Flags = z.output<typeof flagsSchema>;

/** Runs one command and returns its exit code. */
export async function main(args: string[]): Promise<number> {
  try {
    console.log(await run(args));
    return 0;
  } catch (error) {
    console.error(messageOf(error));
    return error instanceof CambiumError && error.code !== "config" ? 1 : 2;
  }
}

async function run(args: string[]): Promise<string> {
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
  const [command, ...words] = positionals;
  if (values.help || command === undefined) return USAGE;
  const { data: flags, error } = flagsSchema.safeParse(values);
  if (!flags) throw new CambiumError("config", `--${String(error.issues[0]?.path[0])}: ${error.issues[0]?.message}`);
  const { port, window, wire, wait, full } = flags;

  switch (command) {
    case "serve":
      return `Serving on port ${await serve({ port, window })}.`;
    case "env":
      return send(port, { type: "env", wire });
    case "next":
      return send(port, { type: "step", full, waitMs: (wait ?? 60) * 1000 });
    case "reply": {
      const reply = await composeReply(words.join(" "), flags);
      return send(port, { type: "step", reply, full, waitMs: (wait ?? (flags.call.length > 0 ? 60 : 1)) * 1000 });
    }
    case "stop":
      return send(port, { type: "stop" });
    default:
      throw new CambiumError("config", `Unknown command "${command}". Run "manual-model --help" for the list.`);
  }
}

async function composeReply(words: string, { call, thinking, stop }: Flags): Promise<Reply> {
  const text = words === "-" ? (await readAll(process.stdin)).trimEnd() : words;
  if (!text && call.length === 0 && thinking === undefined) {
    throw new CambiumError("config", "A reply needs TEXT, --call or --thinking.");
  }
  const calls: ScriptedCall[] = [];
  for (const spec of call) {
    const [, name = "", given] = /^\s*([^\s{]*)\s*(.*)$/s.exec(spec) ?? [];
    const json = given === "-" ? await readAll(process.stdin) : given || "{}";
    // Broken arguments are far more often a slip of quoting than a test, which `--stop` marks.
    if (!name || (!parseObject(json) && stop === undefined)) {
      throw new CambiumError("config", `--call takes a name and a JSON object, as in 'read_file {"path":"a.txt"}'.`);
    }
    calls.push({ name, arguments: json });
  }
  return { text: text || undefined, thinking, calls, stop };
}
