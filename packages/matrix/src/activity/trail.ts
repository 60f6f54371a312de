import { type CallBlock, callsOf, counted, type Entry, oneLine, textOf } from "@cambium/protocol";
import { fitsOneEvent, STATUS } from "../posts/content.ts";
import { escapeHtml } from "../posts/html.ts";

/** How many steps, and how many calls of each, the detailed trail shows. */
const TAIL = 8;
const NAMED_TOOLS = 8;

interface ShownCall {
  label: string;
  name: string;
  preview: string;
  result?: string;
}

interface Step {
  narration: string;
  calls: ShownCall[];
  omitted: number;
}

/** What a turn or a job has done so far, in bounded space. Give it entries that are already masked. */
export interface Trail {
  /** Whether the entry changes what is shown. */
  add(entry: Entry): boolean;
  render(heading: string, detail: boolean): { text: string; html: string };
}

export function createTrail(): Trail {
  const counts = new Map<string, number>();
  const troubles = new Map<string, number>();
  const steps: Step[] = [];
  let earlier = 0;
  let edited = "";
  const count = (tally: Map<string, number>, name: string): unknown => tally.set(name, (tally.get(name) ?? 0) + 1);

  function add(entry: Entry): boolean {
    if (entry.type === "reply") {
      const calls = callsOf(entry.blocks);
      if (calls.length === 0) return false;
      for (const { name } of calls) count(counts, nameOf(name));
      const shown = calls
        .slice(-TAIL)
        .map((call) => ({ label: call.label, name: nameOf(call.name), preview: previewOf(call) }));
      steps.push({ narration: excerpt(textOf(entry.blocks), 300), calls: shown, omitted: calls.length - shown.length });
      if (steps.length > TAIL) earlier += steps.splice(0, 1).length;
      return true;
    }
    if (entry.type === "result") {
      const { outcome } = entry;
      const word = outcome === "error" ? "failed" : outcome;
      if (outcome !== "ok") count(troubles, word);
      const call = steps.at(-1)?.calls.find(({ label }) => label === entry.call);
      if (call) call.result = `${word}: ${excerpt(entry.display?.summary ?? textOf(entry.content), 160)}`;
      return true;
    }
    if (entry.type !== "edit" || !entry.tokens) return false;
    edited = `Context edited (${entry.reason}): about ${entry.tokens.before} → ${entry.tokens.after} tokens.`;
    return true;
  }

  function summary(heading: string): string {
    const total = [...counts.values()].reduce((sum, each) => sum + each, 0);
    const tools = [...counts].slice(0, NAMED_TOOLS).map(([name, times]) => `${name} ×${times}`);
    const calls = `${counted(total, "call")} (${[...tools, ...(counts.size > NAMED_TOOLS ? ["…"] : [])].join(", ")})`;
    const tally = [calls, ...[...troubles].map(([word, times]) => `${times} ${word}`)].join(", ");
    return [total > 0 ? `${heading}: ${tally}.` : `${heading}.`, edited].filter(Boolean).join(" ");
  }

  function render(heading: string, detail: boolean, tail = detail ? steps.length : 0): ReturnType<Trail["render"]> {
    const shown = steps.slice(steps.length - tail);
    const left = earlier + steps.length - tail;
    const lines = [summary(heading), ...(detail && left > 0 ? [`… ${counted(left, "earlier step")}`] : [])];
    const whole = {
      text: [...lines, ...shown.flatMap(plainStep)].join("\n"),
      html: [...lines.map((line) => `<p>${escapeHtml(line)}</p>`), ...shown.map(htmlStep)].join(""),
    };
    const fits = tail === 0 || fitsOneEvent(whole.text, { html: whole.html, editable: true, fields: STATUS });
    return fits ? whole : render(heading, detail, tail - 1);
  }

  return { add, render };
}

function plainStep({ narration, calls, omitted }: Step): string[] {
  const lines = calls.map(({ name, preview, result }) => `• ${name} ${preview} → ${result ?? "…"}`);
  return [...(narration ? [narration] : []), ...(omitted > 0 ? [`• … ${omitted} more`] : []), ...lines];
}

function htmlStep({ narration, calls, omitted }: Step): string {
  const items = calls.map(
    ({ name, preview, result }) =>
      `<li>${name} <code>${escapeHtml(preview)}</code><br>${escapeHtml(result ?? "…")}</li>`,
  );
  const title = `${counted(calls.length + omitted, "call")}: ${[...new Set(calls.map(({ name }) => name))].join(", ")}`;
  const said = narration ? `<p>${escapeHtml(narration)}</p>` : "";
  return `${said}<details><summary>${title}</summary><ul>${items.join("")}</ul></details>`;
}

/** The model writes the name, and the counts must carry nothing else that it writes. */
function nameOf(name: string): string {
  return /^[\w.-]{1,64}$/.test(name) ? name : "unknown";
}

function previewOf({ arguments: args }: CallBlock): string {
  const main = [args.command, args.pattern, args.path, args.url].find((value) => typeof value === "string");
  return excerpt(main ?? JSON.stringify(args), 120);
}

function excerpt(text: string, length: number): string {
  return oneLine(text, length).toWellFormed();
}
