import { argumentsLabel } from "@cambium/protocol";
import { type Item, isCall } from "./items.ts";
import { clipped } from "./wording.ts";

const SPEAKERS = { human: "user", prose: "assistant", note: "note" };
const SHORTEST = 100;

/**
 * Items as plain text for another model, one piece each. No thinking or provider data goes with it, so any model on
 * any wire accepts it. Tool traffic is cut until the whole fits `chars`, and only then what was said.
 */
export function transcriptWithin(items: readonly Item[], chars: number, toolChars: number): string[] {
  const lengths = { tool: toolChars, speech: chars };
  for (;;) {
    const pieces = items.map((item) => pieceOf(item, lengths));
    if (pieces.reduce((sum, piece) => sum + piece.length, 0) <= chars || lengths.speech <= SHORTEST) return pieces;
    if (lengths.tool > SHORTEST) lengths.tool /= 2;
    else lengths.speech /= 2;
  }
}

function pieceOf(item: Item, { tool, speech }: { tool: number; speech: number }): string {
  const { label } = item;
  if (!isCall(item)) return `[${label}] ${SPEAKERS[item.kind]}: ${clipped(item.text, speech, label)}`;
  const given = clipped(JSON.stringify(item.call.arguments), tool, argumentsLabel(label));
  return `[${label}] ${item.call.name} ${given} → ${item.result.outcome}\n${clipped(item.text, tool, label)}`;
}
