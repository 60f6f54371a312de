import { type CallBlock, callsOf, type Entry, type Label, modelKey } from "@cambium/protocol";
import type { Transcript } from "./transcript.ts";

export interface ToolUse {
  call: CallBlock;
  /** Absent while the call runs, and after a crash until the session is resumed. */
  result?: Entry<"result">;
  allowedBy?: string;
  children: Transcript[];
}

export type ReplyStep = Entry<"reply"> & { uses: ToolUse[] };

/** The entries as a reader takes them in: a reply with the results of its calls, and no bookkeeping. */
export type Step =
  | Entry<"setup" | "input" | "note" | "edit">
  | ReplyStep
  /** Something that the model never read. */
  | { type: "event"; at: number; text: string; detail?: string; diff?: string | undefined }
  /** A child that no call started, such as the one that writes a summary. */
  | { type: "child"; at: number; child: Transcript };

export function stepsOf({ entries, children }: Transcript): Step[] {
  const steps: Step[] = [];
  const uses = new Map<Label, ToolUse>();
  const commands = new Map<string, string>();
  let placed = 0;
  let model: string | undefined;

  function placeChildren(before: number): void {
    for (let child = children[placed]; child && child.info.createdAt < before; child = children[++placed]) {
      const use = uses.get(child.info.parent?.call ?? "");
      if (use) use.children.push(child);
      else steps.push({ type: "child", at: child.info.createdAt, child });
    }
  }

  for (const entry of entries) {
    const { at } = entry;
    placeChildren(at);
    switch (entry.type) {
      case "setup":
      case "input":
      case "note":
      case "edit":
        steps.push(entry);
        break;
      case "reply": {
        const own = callsOf(entry.blocks).map((call): ToolUse => ({ call, children: [] }));
        for (const use of own) uses.set(use.call.label, use);
        const now = modelKey(entry.model);
        if (model !== undefined && now !== model) steps.push({ type: "event", at, text: `The model is now ${now}` });
        model = now;
        steps.push({ ...entry, uses: own });
        break;
      }
      case "call_start":
        Object.assign(uses.get(entry.call) ?? {}, { allowedBy: entry.allowedBy });
        break;
      case "result":
        Object.assign(uses.get(entry.call) ?? {}, { result: entry });
        break;
      case "command":
        commands.set(entry.key, entry.line);
        break;
      case "command_end": {
        const text = commands.get(entry.key) ?? "A command";
        steps.push({ type: "event", at, text, detail: entry.text, diff: entry.display?.diff });
        break;
      }
      case "rewind":
        steps.push({ type: "event", at, text: "Rewound to here" });
        break;
      case "turn_end":
        if (entry.status !== "done")
          steps.push({ type: "event", at, text: `The turn ended as ${entry.status}`, detail: entry.reason ?? "" });
    }
  }
  placeChildren(Number.POSITIVE_INFINITY);
  return steps;
}

export function thinkingOf({ blocks }: Entry<"reply">): string {
  return blocks.flatMap((block) => (block.type === "thinking" && block.text !== "" ? [block.text] : [])).join("\n\n");
}

/** The texts that an edit put in the place of what it took out. */
export function replacementsOf({ changes }: Entry<"edit">): string[] {
  return changes.flatMap(({ as }) => (as ? [as.text] : []));
}
