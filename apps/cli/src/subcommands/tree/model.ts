import { resolveModel } from "@cambium/agentfs";
import { hasCode } from "@cambium/protocol";
import { openModel } from "@cambium/sdk/agent-model";
import { maskErrorsWith, UsageError } from "../../exit.ts";
import { onInterrupt } from "../../interrupt.ts";
import { printWarnings, surroundingsOf } from "../../start.ts";
import { readPipedInput } from "../../stdin.ts";
import { conclude } from "../agent/line.ts";
import { printLines, treeHere } from "./here.ts";

export async function runModel(name: string, args: string[]): Promise<number> {
  const choice = resolveModel(treeHere(), name);
  const surroundings = await surroundingsOf({});
  printWarnings(surroundings);
  await using model = await openModel(surroundings, choice);
  const { mask } = model;
  maskErrorsWith(mask);
  if (args.length === 1 && args[0] === "--status") {
    const unconfigured = (error: unknown): string | Promise<never> =>
      hasCode(error, "config") ? "unconfigured" : Promise.reject(error);
    return printLines([await model.check().then(() => "ready", unconfigured)]);
  }

  const piped = args.length === 0 || args.includes("-") ? (await readPipedInput()).trimEnd() : "";
  const input = args.length === 0 ? piped : args.map((word) => (word === "-" ? piped : word)).join(" ");
  if (input.trim() === "") throw new UsageError(`model/${name} needs a text, as arguments or on stdin.`);
  const stop = new AbortController();
  onInterrupt(() => stop.abort());
  const { status, text, reason } = await model.ask(input, stop.signal);
  return conclude({ type: "done", status, text: mask.text(text), reason: reason && mask.text(reason) });
}
