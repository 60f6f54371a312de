import { createJsonRenderer, createPlainRenderer, type Renderer } from "@cambium/cli";
import { type InputBody, messageOf, type ResultEvent } from "@cambium/protocol";
import { createHost, type Host, maskOf } from "@cambium/sdk";
import { isCommandLine, parseCommandLine } from "@cambium/sdk/program";
import { attach } from "./attach.ts";
import { EXIT_CODES, maskErrorsWith, masked, report, UsageError } from "./exit.ts";
import type { Flags } from "./flags.ts";
import { runOwned, stopped } from "./headless.ts";
import { onInterrupt } from "./interrupt.ts";
import { PROGRAM } from "./program.ts";
import { hostOptionsOf, printWarnings, surroundingsOf, targetOf } from "./start.ts";
import { readPipedInput } from "./stdin.ts";

const MAX_TURNS = 120;

/** `--prompt`: one turn or command, with nobody to ask. */
export async function runOneShot(flags: Flags): Promise<number> {
  const json = flags.output === "json";
  const render = (json ? createJsonRenderer : createPlainRenderer)(process, { program: PROGRAM });
  // Until a session is open, as while stdin is read or servers start, there is nothing to record or to go on with.
  const early = new Promise<ResultEvent>((resolve) =>
    onInterrupt(() => resolve(stopped("cancelled", "Interrupted.", ""))),
  );
  try {
    const result = await Promise.race([run(flags, render), early]);
    render(result);
    return EXIT_CODES[result.error?.code === "config" ? "usage" : result.status];
  } catch (error) {
    return json ? reportInJson(error, flags.session) : report(error);
  }
}

/** A reader of JSON is promised a result as the last line, whatever went wrong. */
export async function reportInJson(error: unknown, session = ""): Promise<number> {
  process.stdout.write(`${JSON.stringify(stopped("failed", await masked(messageOf(error)), session))}\n`);
  return report(error);
}

async function run(flags: Flags, render: Renderer): Promise<ResultEvent> {
  const surroundings = await surroundingsOf(flags);
  printWarnings(surroundings);
  const input = await inputOf(flags.prompt ?? "");
  if (flags.attach) return attach(surroundings, targetOf(flags), input, render);
  const host = await createHost(surroundings, { ...hostOptionsOf(flags), defaultMaxTurns: MAX_TURNS });
  maskErrorsWith(maskOf(host));
  return withPipedText(input, host)
    .then((whole) => runOwned(host, targetOf(flags), whole, render))
    .finally(host.close);
}

/** Other commands must not wait for a pipe that they have no use for. */
async function withPipedText(input: InputBody, host: Host): Promise<InputBody> {
  if (input.type !== "command") return input;
  const name = parseCommandLine(input.line)?.name;
  if (!host.commands.some((command) => command.name === name && command.takesText)) return input;
  return { ...input, line: `${input.line}\n\n${await readPipedInput()}`.trimEnd() };
}

async function inputOf(prompt: string): Promise<InputBody> {
  if (isCommandLine(prompt)) return { type: "command", line: prompt };
  const text = [prompt, await readPipedInput()].filter((part) => part.trim() !== "").join("\n\n");
  if (text === "")
    throw new UsageError('There is no task to run. Give one with -p "TASK", or start cambium in a terminal.');
  return { type: "message", content: [{ type: "text", text }] };
}
