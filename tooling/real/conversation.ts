import { join } from "node:path";
import type { JsonObject } from "@cambium/protocol";
import { createScratch, type FinishedProgram, type RunOptions, type Scratch } from "@cambium/testkit";
import { expect } from "vitest";
import { ANSWER, PASSWORD } from "./tiny-model.ts";

const PROGRAM = join(import.meta.dirname, "../../apps/cli/bin/cambium.js");

export function projectWithPassword(config?: JsonObject): Scratch {
  return createScratch({ files: { "a.txt": `${PASSWORD}\n` }, config });
}

/** The turn limit ends a run in which the model never gets to see the password, and so calls for ever. */
export function ask(scratch: Scratch, prompt: string, options: RunOptions): Promise<FinishedProgram> {
  const flags = ["--output", "json", "--session", "real", "--max-turns", "3"];
  return scratch.run(PROGRAM, ["--prompt", prompt, ...flags], options);
}

export function expectAnswer(run: FinishedProgram, calls: number): void {
  expect(run.result, run.stderr).toMatchObject({ status: "done", text: ANSWER });
  expect(run.events.filter(({ type }) => type === "tool_call")).toMatchObject(
    Array(calls).fill({ name: "read_file", arguments: { path: "a.txt" } }),
  );
  expect(run.code).toBe(0);
}

export function tokensOf(run: FinishedProgram, field: string): unknown {
  return (run.result?.usage as JsonObject | undefined)?.[field];
}
