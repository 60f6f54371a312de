import { printable, type ResultEvent, type SessionEvent, shellWord } from "@cambium/protocol";
import { callTitle } from "./call-title.ts";
import { printableLine } from "./printable-line.ts";
import type { Output, Renderer } from "./renderer.ts";

export interface PlainOptions {
  /** Leaves out the commentary and the calls that went well. */
  problemsOnly?: boolean;
  /** Shows the first and last lines of each result, and diffs. */
  previews?: boolean;
  /** What the user types to start the program. */
  program?: string;
}

/** The final answer alone goes to stdout, and everything else to stderr. */
export function createPlainRenderer(
  { stdout, stderr }: Output,
  { problemsOnly, previews, program = "cambium" }: PlainOptions = {},
): Renderer {
  const titles = new Map<string, string>();
  const say = (text: string): void => void stderr.write(`${printable(text)}\n`);
  const report = problemsOnly ? () => undefined : say;
  // Whether a message is commentary or the answer shows only with the next event.
  let held: string | undefined;

  function showResult({ id, ok, outcome, text, hint, display }: Extract<SessionEvent, { type: "tool_result" }>): void {
    const title = titles.get(id) ?? id;
    titles.delete(id);
    if (outcome === "refused")
      say(`✗ ${title} was refused. ${refusalReason(text)}${hint ? ` To allow it: ${hint}` : ""}`);
    else if (previews || outcome === "skipped")
      report(indent(display?.diff ? `${ok ? "" : `${text}\n`}${display.diff}` : preview(text)));
    else if (!ok) report(`✗ ${title}: ${printableLine(display?.summary ?? text, 200)}`);
  }

  function showEnd({ status, text, reason, session }: ResultEvent): void {
    // A pipe gets the answer exactly; only a terminal needs protecting from it.
    const answer = stdout.isTTY ? printable(text) : text;
    if (status === "done" && text !== "") stdout.write(answer.endsWith("\n") ? answer : `${answer}\n`);
    if (status === "done") return;
    if (status !== "incomplete" || reason === undefined) say(`cambium: ${reason ?? text}`);
    else say(`cambium: ${reason}${text ? `\nLast progress: ${text}` : ""}`);
    if (status !== "failed" && session) say(`To go on: ${program} --session ${shellWord(session)} -p "Continue."`);
  }

  return (event) => {
    if (held !== undefined && (event.type === "message" || event.type === "tool_call")) report(held);
    switch (event.type) {
      case "message":
        held = event.text.trim();
        return;
      case "tool_call":
        held = undefined;
        titles.set(event.id, callTitle(event.name, event.arguments));
        return report(`• ${titles.get(event.id)}`);
      case "tool_result":
        return showResult(event);
      case "approval_request":
        return say(`? ${callTitle(event.name, event.arguments)} waits for approval where the session is open.`);
      case "retry":
        return say(`${event.reason} Trying again in ${Math.ceil(event.waitMs / 1000)} s.`);
      case "notice":
        return event.level === "warning" ? say(`cambium: ${event.text}`) : report(event.text);
      case "result":
        held = undefined;
        return showEnd(event);
    }
  };
}

/** The rest of a refusal's text is advice to the model. */
function refusalReason(text: string): string {
  return printableLine(text.replace(/^Refused[^:]*: /, "").replace(/ Nobody can be asked here\..*$/s, ""), 300);
}

function preview(text: string): string {
  const lines = text.trim().split("\n");
  const shown =
    lines.length <= 6 ? lines : [...lines.slice(0, 3), `… ${lines.length - 5} more lines`, ...lines.slice(-2)];
  return shown.map((line) => line.slice(0, 160)).join("\n");
}

function indent(text: string): string {
  return text.trimEnd().replace(/^/gm, "    ");
}
