import * as z from "zod";
import type { SavedVariables } from "./settings.ts";
import type { Run, Workspace } from "./workspace.ts";

const SECONDS = 60;
const names = z.array(z.string());
const saved = z.object({ bytes: z.string(), kept: names, omitted: names });

async function carry(workspace: Workspace, carry: "save" | "restore", code: string): Promise<Run> {
  const limits = { seconds: SECONDS, signal: new AbortController().signal, onOutput: () => {} };
  const run = await workspace.run({ code, carry, label: carry, room: 0, lasting: true }, limits);
  if (!run.ok) throw new Error(`The run_js workspace could not ${carry} its variables. ${run.text}`);
  return run;
}

export async function save(workspace: Workspace): Promise<SavedVariables> {
  const { bytes, ...listed } = saved.parse(JSON.parse((await carry(workspace, "save", "")).text));
  return { bytes: Buffer.from(bytes, "base64"), ...listed };
}

export async function restore(workspace: Workspace, { bytes }: SavedVariables): Promise<void> {
  await carry(workspace, "restore", Buffer.from(bytes).toString("base64"));
}
