import type { Answer, Question } from "@cambium/protocol";
import type { Terminal } from "../terminal/terminal.ts";
import { exactLinesOf, exactRows, hang, paragraph } from "../text/cells.ts";
import { diffRows } from "../text/diff.ts";
import { markdown } from "../text/markdown.ts";
import { bold, dim, yellow } from "../text/style.ts";

/** The arguments that a diff already shows. */
const IN_THE_DIFF = ["content", "old_text", "new_text"];

/** All of a call, never masked or shortened. It goes to the scrollback, where any length fits. */
export async function questionRows(
  { name, arguments: args, preview, reason, remember }: Question,
  width: number,
): Promise<string[]> {
  const room = width - 2;
  const exact = (text: string): string[] => exactRows(text, room);
  const body: string[][] = [];
  for (const [key, value] of Object.entries(args)) {
    const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
    if (preview?.diff && (IN_THE_DIFF.includes(key) || (key === "path" && preview.diff.includes(`${text}\n`))))
      continue;
    if (name === "exit_plan_mode" && key === "plan") body.push(await markdown(text, room));
    else if (key === "command") body.push(exact(`$ ${text}`).map(bold));
    else body.push(exact(`${key}:${text.includes("\n") ? "\n" : " "}${text}`));
  }
  if (preview?.diff) body.push(diffRows(preview.diff, room, { whole: true }));
  const rules = remember?.length ? `\nAllowing more than once adds the rule: ${remember.join(", ")}` : "";
  const why = paragraph("", exactLinesOf(reason + rules).join("\n"), room, dim);
  return hang(yellow("┃ "), [...exact(name).map(bold), ...body.flat(), ...why], yellow("┃ "));
}

/** Resolves to `undefined` when the user would rather stop the turn, or `signal` tells that it was settled elsewhere. */
export async function askForAnswer(
  terminal: Terminal,
  { question, name, remember }: Question,
  signal: AbortSignal,
  job?: string,
): Promise<Answer | undefined> {
  const lasting = [
    { label: `Yes, for this ${job ? "job" : "session"}`, key: "s", decision: "session", lasting: true },
    { label: "Yes, always", key: "a", decision: "always", lasting: true },
  ] as const;
  const options = [
    { label: "Yes, once", key: "y", decision: "once" },
    ...(remember?.length ? lasting : []),
    { label: "No", key: "n", decision: "deny" },
    { label: "No, and say why", key: "r", decision: "deny" },
  ] as const;
  const title = `Allow ${name}${job ? ` for job ${job}` : ""}?`;
  for (;;) {
    const option = options[(await terminal.choose({ title, options, signal })) ?? -1];
    if (!option) return undefined;
    if (option.key !== "r") return { question, decision: option.decision };
    const reason = await terminal.ask({ title: "Why not, or what should it do instead?", signal });
    if (reason !== undefined) return { question, decision: "deny", ...(reason && { reason }) };
  }
}
