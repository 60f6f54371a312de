import { run as agent } from "./agent.ts";

export function run(args: string[]): Promise<number> {
  return agent(["send", ...args]);
}
