import { CambiumError, type Change, estimateText, type Label, type SessionContext } from "@cambium/protocol";
import { bareLabel, hasTopic, type Item, isCall, labelsOf, TOPICS, titleOf, withinRange } from "../items.ts";
import { originalOf } from "../originals.ts";
import type { Surface } from "./surface.ts";
import type { EditRequest } from "./tool.ts";

/** In tokens. */
const LONG_ARGUMENTS = 200;

function reject(problem: string): never {
  throw new CambiumError("invalid_edit", `The edit was rejected and nothing changed: ${problem}.`);
}

/** What one request does to the view. Whether several fit together is the validator's question. */
export async function changeFor(
  request: EditRequest,
  surface: Surface,
  session: SessionContext,
  nextNote: () => Label,
): Promise<Change> {
  const { op, text = "" } = request;
  if (op !== "drop" && op !== "keep" && text.trim() === "") reject(`${op} needs text`);
  if (op === "note") {
    const previous = surface.items.filter((item) => hasTopic(item, TOPICS.working));
    const before = surface.items.findLast(({ kind }) => kind === "human")?.label;
    const as = {
      kind: "note",
      label: nextNote(),
      text: `Your working note:\n${text}`,
      topic: TOPICS.working,
      before,
    } as const;
    return { targets: labelsOf(previous), as };
  }
  const items = (request.ids ?? []).flatMap((id) => named(bareLabel(id), surface));
  const [first] = items;
  if (!first) reject(`${op} needs ids`);
  const targets = labelsOf(items);
  if (op === "drop") return { targets };
  const human = items.find(({ kind }) => kind === "human");
  if (human) reject(`${human.label} is a human message, which can be dropped but never reworded`);
  if (op === "replace") return { targets, as: replacement(first, text, nextNote) };
  if (items.length > 1 || !isCall(first)) reject("keep takes the id of one result");
  const kept = keptLines((await originalOf(session, first.label)).text, request.lines ?? "");
  if (estimateText(kept) >= estimateText(first.text))
    reject(`those lines of ${first.label} are all that it shows now, or more`);
  return { targets, as: { kind: "text", text: `(Only lines ${request.lines} are kept.)\n${kept}` } };
}

/** New text for a result would leave the call's arguments, which are all the weight of a written file. */
function replacement(item: Item, text: string, nextNote: () => Label): Change["as"] {
  if (!isCall(item)) return { kind: "text", text };
  const summary = `(Your summary, not the original.) ${text}`;
  return estimateText(JSON.stringify(item.call.arguments)) > LONG_ARGUMENTS
    ? { kind: "note", label: nextNote(), text: `${item.label} ${titleOf(item)} → ${summary}` }
    : { kind: "text", text: summary };
}

/** A range takes in whatever is editable within it; a single id must be editable. */
function named(id: string, { items, editable, protection }: Surface): Item[] {
  const within = withinRange(id, editable);
  if (within) return within.length > 0 ? within : reject(`nothing in ${id} can be edited`);
  const item = items.find(({ label }) => label === id);
  if (!item) reject(`${id} is not in the context: it never existed or an earlier edit removed it`);
  return protection.has(id) ? reject(`${id} ${protection.get(id)}`) : [item];
}

function keptLines(text: string, spec: string): string {
  const ranges = spec.split(",").map((range) => {
    const [, from, to = from] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?$/.exec(range) ?? [];
    return from && Number(to) >= Number(from)
      ? ([Number(from), Number(to)] as const)
      : reject('keep needs lines, such as "4-9,20"');
  });
  const lines = text.split("\n");
  // A page of a file shows the file's own line numbers, and those are the ones that a model will name.
  const shown = lines.map((line) => Number(/^\s*(\d+)[\t:|]/.exec(line)?.[1]));
  const consecutive = shown.filter((number, index) => number === (shown[0] ?? 0) + index).length;
  const numbers = consecutive > lines.length / 2 ? shown : lines.map((_, index) => index + 1);
  const wanted = numbers.map((number) => ranges.some(([from, to]) => number >= from && number <= to));
  if (!wanted.includes(true)) reject(`the result has no lines ${spec}`);
  return lines
    .flatMap((line, index) => (wanted[index] ? [line] : wanted[index - 1] && wanted.includes(true, index) ? ["…"] : []))
    .join("\n");
}
