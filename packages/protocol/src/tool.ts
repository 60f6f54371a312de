import * as z from "zod";
import type { Image, Label } from "./content.ts";
import type { Exec } from "./exec.ts";
import type { FileView } from "./file-view.ts";
import type { Files } from "./files.ts";
import type { Bounds, Effect } from "./gate.ts";
import type { JsonObject } from "./json.ts";
import type { Origin } from "./origin.ts";
import type { ToolSpec } from "./provider.ts";
import type { SessionContext } from "./session.ts";

/** What a screen shows beyond the text that the model reads. */
export type Display = {
  /** One line that can stand for the whole result, on screen and in the index that folding leaves. */
  summary?: string;
  /** A unified diff. */
  diff?: string;
};

export interface ToolOutput {
  /** The whole text. The runtime caps what the model sees and keeps the rest for `recall`. */
  text: string;
  ok?: boolean;
  images?: Image[];
  display?: Display;
  /** Keeps the result whole when the context is folded. A string names a slot, in which only the newest is kept. */
  pinned?: boolean | string;
}

export interface OutputCap {
  max_lines: number;
  max_chars: number;
}

/** One allowed call or command, as the ports need to know it. */
export interface CallScope {
  session: SessionContext;
  /** Absent for a slash command. */
  call?: Label;
  cwd: string;
  /** Present when the paths that the model uses are not the host's. `cwd` is still the host's. */
  view?: FileView | undefined;
  origin: Origin;
  bounds: Bounds;
  signal: AbortSignal;
}

export interface Ports {
  files: Files;
  exec: Exec;
}

export interface ToolContext extends Omit<CallScope, "bounds">, Ports {
  call: Label;
  /** The cap on this call's output, for a tool that would rather end on a page boundary. */
  cap: OutputCap;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The JSON Schema to send, when it does not come from `input`. */
  parameters?: JsonObject;
  /** The groups that `--tools` selects it by. */
  groups?: readonly string[];
  cap?: OutputCap;
  /** Neighbouring calls to it run together, and apart from all others, whatever its effects. */
  concurrent?: boolean;
  /** Leave it out and every session has the tool. */
  offered?(session: SessionContext): boolean;
  /** Leave it out and the call counts as an unknown command. */
  effects?(input: Input, session: SessionContext): readonly Effect[];
  /**
   * For a tool that stands for others. It is asked about calls to itself and to any name that the session lacks. The
   * call is then checked, gated and run as one to the tool returned, so rules see the real name.
   */
  route?(name: string, input: JsonObject, signal: AbortSignal): Promise<Routed | undefined>;
  /** What the call would change, for an approval or a dry run. It must change nothing itself. */
  preview?(input: Input, context: ToolContext): Promise<Display>;
  /** A thrown error goes back to the model as a failed result. On abort, return soon with what there is. */
  run(input: Input, context: ToolContext): Promise<ToolOutput>;
}

export interface Routed {
  tool: Tool;
  arguments: JsonObject;
}

export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

export function specOf({ name, description, input, parameters }: Tool): ToolSpec {
  if (parameters) return { name, description, parameters };
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: "input",
    unrepresentable: "any",
    // zod bounds every integer by the safe range, which costs tokens in each request and tells the model nothing.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { name, description, parameters: JSON.parse(JSON.stringify(schema)) };
}
