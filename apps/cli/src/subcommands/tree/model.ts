import { resolveModel } from "@cambium/agentfs";
import { printable } from "@cambium/cli";
import { hasCode, type Message, type ModelRef, randomId, textOf } from "@cambium/protocol";
import { createProvider } from "@cambium/providers";
import { createAccess } from "@cambium/providers/access";
import { accessOptions, maskOf } from "@cambium/sdk";
import { EXIT_CODES, maskErrorsWith, UsageError } from "../../exit.ts";
import { printWarnings, surroundingsOf } from "../../start.ts";
import { readPipedInput } from "../../stdin.ts";
import { printLines, treeHere } from "./here.ts";

/** One request with no system prompt, tools or history, by the same keys, routes and retries as any other. */
export async function runModel(name: string, args: string[]): Promise<number> {
  const flags = resolveModel(treeHere(), name);
  const surroundings = await surroundingsOf({});
  printWarnings(surroundings);
  const { config, env } = surroundings;
  const access = createAccess(accessOptions(surroundings));
  const mask = maskOf({ env, secrets: () => [...access.secrets(), ...config.secrets] });
  maskErrorsWith(mask);
  const provider = createProvider({ settings: config.values, connect: access.connect, select: access.select, env });
  async function usable(): Promise<ModelRef> {
    const model = await access.select({ flags });
    await provider.describe(model);
    return model;
  }
  if (args.length === 1 && args[0] === "--status") {
    const unconfigured = (error: unknown): string | Promise<never> =>
      hasCode(error, "config") ? "unconfigured" : Promise.reject(error);
    return printLines([await usable().then(() => "ready", unconfigured)]);
  }

  const piped = args.length === 0 || args.includes("-") ? (await readPipedInput()).trimEnd() : "";
  const text = args.length === 0 ? piped : args.map((word) => (word === "-" ? piped : word)).join(" ");
  if (text.trim() === "") throw new UsageError(`model/${name} needs a text, as arguments or on stdin.`);
  const message: Message = { role: "user", label: "u1", source: "human", content: [{ type: "text", text }] };
  const readBlob = (): Promise<never> => Promise.reject(new Error("A text has no blobs."));
  const { blocks, stop } = await provider.complete(
    { session: randomId(), model: await usable(), system: "", tools: [], messages: [message], readBlob },
    { signal: new AbortController().signal, emit() {} },
  );
  const answer = mask.text(textOf(blocks));
  printLines([process.stdout.isTTY ? printable(answer) : answer]);
  if (stop === "end") return 0;
  process.stderr.write(
    `cambium: ${stop === "refusal" ? "The model refused." : "The answer was cut off. Raise max_tokens."}\n`,
  );
  return stop === "refusal" ? EXIT_CODES.failed : EXIT_CODES.incomplete;
}
