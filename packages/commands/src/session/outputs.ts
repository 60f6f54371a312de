import {
  CambiumError,
  type CommandContext,
  type CommandResult,
  callsOf,
  type Entry,
  oneLine,
  type SessionContext,
  table,
  textOf,
} from "@cambium/protocol";

const MOST_LISTED = 20;
const MOST_CHARACTERS = 1_000_000;

type Output = Entry<"result"> & { title: string };

/** The latest first. They come from the journal, so editing the context takes none away. */
async function latestOutputs(session: SessionContext, most: number): Promise<Output[]> {
  const subjects = new Map<string, unknown>();
  const outputs: Output[] = [];
  for await (const entry of session.history(["reply", "result"])) {
    if (entry.type === "reply") {
      for (const call of callsOf(entry.blocks))
        subjects.set(
          call.label,
          Object.values(call.arguments).find((value) => typeof value === "string"),
        );
      continue;
    }
    outputs.push({ ...entry, title: oneLine(`${entry.name} ${subjects.get(entry.call) ?? ""}`, 50) });
    subjects.delete(entry.call);
    if (outputs.length > most) outputs.shift();
  }
  return outputs.reverse();
}

export async function listOutputs(_args: string, { session }: CommandContext): Promise<CommandResult> {
  const outputs = await latestOutputs(session, MOST_LISTED);
  if (outputs.length === 0) return { text: "No tool has run yet.", data: [] };
  const summaries = outputs.map(({ display, content }) => oneLine(display?.summary ?? textOf(content), 60));
  const text = table(
    outputs.map(({ call, title, outcome }, at) => [String(at + 1), call, title, outcome, summaries[at] ?? ""]),
  );
  const labels = text.split("\n");
  return {
    text,
    data: outputs.map(({ call, name, outcome }, at) => ({ id: call, name, outcome, summary: summaries[at] })),
    choices: outputs.map(({ call }, at) => ({ label: labels[at] ?? call, line: `/last ${call}` })),
  };
}

export async function showOutput(args: string, { session }: CommandContext): Promise<CommandResult> {
  const { call, name, outcome, content, full, display } = await findOutput(args.toLowerCase() || "1", session);
  const whole = full ? Buffer.from(await session.journal.getBlob(full)).toString() : textOf(content);
  const cut = whole.length - MOST_CHARACTERS;
  const text =
    cut > 0 ? `${whole.slice(0, MOST_CHARACTERS).toWellFormed()}\n[${cut} more characters are not shown.]\n` : whole;
  return { text: text || "(no output)", ...(display && { display }), data: { id: call, name, outcome } };
}

async function findOutput(wanted: string, session: SessionContext): Promise<Entry<"result">> {
  if (/^r\d+$/.test(wanted)) {
    const entry = await session.journal.labelled(session.info.id, wanted);
    if (entry?.type === "result") return entry;
    throw new CambiumError("not_found", `There is no output ${wanted}. /outputs lists the latest.`);
  }
  if (!/^[1-9]\d*$/.test(wanted)) throw new CambiumError("config", "Give a number from 1, or an id such as r12.");
  const outputs = await latestOutputs(session, Number(wanted));
  const output = outputs[Number(wanted) - 1];
  if (output) return output;
  const problem =
    outputs.length === 0
      ? "No tool has run yet."
      : `The oldest output is number ${outputs.length}. /outputs lists the latest.`;
  throw new CambiumError("not_found", problem);
}
