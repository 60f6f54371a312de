import { printable } from "@cambium/cli";
import { agentHistory, agentPrompt, agentTrajectory } from "@cambium/sdk/agent";
import { surroundingsOf } from "../../start.ts";
import { tell } from "./line.ts";
import { parseTarget } from "./target.ts";

export async function history(args: string[]): Promise<number> {
  const { agent, session } = parseTarget(args);
  return print((await agentHistory(await surroundingsOf({}), agent, session)).messages);
}

export async function output(args: string[]): Promise<number> {
  const { agent, session } = parseTarget(args);
  return print((await agentHistory(await surroundingsOf({}), agent, session)).latest ?? "");
}

export async function trajectory(args: string[]): Promise<number> {
  const { agent, session } = parseTarget(args);
  return print(await agentTrajectory(await surroundingsOf({}), agent, session));
}

export async function prompt(args: string[]): Promise<number> {
  const { agent, session } = parseTarget(args);
  return print(
    `${await agentPrompt(await surroundingsOf({}), agent, session, (problem) => tell(`cambium: ${problem}`))}\n`,
  );
}

function print(text: string): number {
  process.stdout.write(process.stdout.isTTY ? printable(text) : text);
  return 0;
}
