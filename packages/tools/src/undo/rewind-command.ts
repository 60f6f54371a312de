import { CambiumError, type CommandContext, type CommandResult, counted, typedAt } from "@cambium/protocol";
import { readArguments } from "./arguments.ts";
import { carriedTo, type Lasting } from "./lasting.ts";
import type { Recorder } from "./recorder.ts";
import { type FileOutlook, fileOutlook, type Journey, restoreFiles } from "./rewind-files.ts";
import { caveats, changeLines, excerpt, fileData, nameOf, previewDiff, someOf } from "./rewind-report.ts";
import { factsOf, type Moment, readTimeline, record, type Scope, type Timeline } from "./timeline.ts";
import { beforeCommand, findTurn, type Turn, turnsOf } from "./turns.ts";

const USAGE = "/rewind [TURN | last | undo] [--files | --conversation] [--force] [--yes]";
const FLAG = { type: "boolean" } as const;
const MOST_TURNS_LISTED = 50;

interface Request extends Journey {
  /** The argument that names the moment. */
  word: string;
  scope: Scope;
  force: boolean;
  /** Missing when a rewind is undone. */
  turn?: Turn;
}

export async function rewind(
  args: string,
  context: CommandContext,
  recorder: Recorder,
  lasting: readonly Lasting[],
): Promise<CommandResult> {
  const options = { files: FLAG, conversation: FLAG, force: FLAG, yes: FLAG };
  const { values, positionals } = readArguments(args, { options, most: 1, usage: USAGE });
  const [word] = positionals;
  if (values.files && values.conversation) {
    throw new CambiumError("config", "Leave out both --files and --conversation to rewind both.");
  }
  if (word === undefined && values.yes) throw new CambiumError("config", `Name a turn. Usage: ${USAGE}`);
  const [turns, timeline] = [await turnsOf(context.session), await readTimeline(context.session)];
  const chosen = (values.files && "files") || (values.conversation && "conversation") || undefined;
  if (word === undefined) return listTurns(turns, timeline, args, context.origin.door);

  const { scope, ...target } = word === "undo" ? lastRewind(timeline) : startOf(turns, word);
  const request = { context, recorder, timeline, ...target, scope: chosen ?? scope, force: values.force ?? false };
  const outlook = request.scope === "conversation" ? undefined : await fileOutlook(request, request.force);
  if (outlook?.problem) return withoutFiles(request, outlook.problem);
  return values.yes ? apply(request, outlook, lasting) : preview(request, outlook, turns);
}

type Target = Pick<Request, "word" | "moment" | "scope" | "turn">;

function startOf(turns: readonly Turn[], word: string): Target {
  const turn = findTurn(turns, word);
  return { word: String(turn.number), moment: turn.start, scope: "both", turn };
}

function lastRewind(timeline: Timeline): Target {
  const last = factsOf(timeline, "rewound").at(-1)?.data;
  if (!last) throw new CambiumError("not_found", "There is no rewind to undo. /undo reverts the last file edit.");
  return { word: "undo", moment: last.left, scope: last.scope };
}

function listTurns(turns: readonly Turn[], timeline: Timeline, flags: string, door: string): CommandResult {
  const shown = turns.slice(-MOST_TURNS_LISTED);
  const label = ({ number, prompt }: Turn): string =>
    `${String(number).padStart(String(turns.length).length)}  ${excerpt(prompt)}`;
  const choices = shown.map((turn) => ({ label: label(turn), line: `/rewind ${turn.number} ${flags}`.trim() }));
  const undoable = factsOf(timeline, "rewound").length > 0;
  const lines = [
    ...(turns.length > shown.length ? [`(${counted(turns.length - shown.length, "earlier turn")} not shown)`] : []),
    ...shown.map(label),
    turns.length > 0
      ? typedAt(door, "/rewind TURN shows what returning to its start would change.")
      : "There are no turns to rewind.",
    ...(undoable ? [typedAt(door, "/rewind undo takes back the last rewind.")] : []),
  ];
  return {
    text: lines.join("\n"),
    choices: [
      ...(undoable ? [{ label: "Take back the last rewind", line: "/rewind undo" }] : []),
      ...choices.reverse(),
    ],
    data: { turns: turns.map(({ number, prompt, start }) => ({ number, prompt: excerpt(prompt), at: start.at })) },
  };
}

function lineFor({ word }: Request, scope: Scope, force: boolean): string {
  return `/rewind ${word}${scope === "both" ? "" : ` --${scope}`}${force ? " --force" : ""}`;
}

function withoutFiles(request: Request, problem: string): CommandResult {
  const line = `${lineFor(request, "conversation", false)} --yes`;
  return {
    ok: false,
    text: `The files cannot be restored: ${problem}. Nothing was changed. "${typedAt(request.context.origin.door, line)}" rewinds the conversation alone.`,
    choices: [{ label: "Rewind the conversation only", line }],
  };
}

function subjectOf({ scope, moment, turn }: Request): string {
  const what = scope === "both" ? "the conversation and the files" : `the ${scope}`;
  return `${what} to ${moment.name}${turn ? ` ("${excerpt(turn.prompt)}")` : ""}`;
}

/** A turn that has left the conversation can no longer be named, so the order of the steps matters. */
function elsewhereLine(request: Request, { elsewhere }: FileOutlook, applied: boolean): string[] {
  if (elsewhere.length === 0) return [];
  const stay = `Changes in ${someOf(elsewhere)} stay.`;
  if (!request.turn) return [stay];
  const first = request.scope === "files" ? "" : applied ? "/rewind undo, then " : "first ";
  const how = `To revert them, ${first}/cd there and ${lineFor(request, "files", false)}.`;
  return [`${stay} ${typedAt(request.context.origin.door, how)}`];
}

async function preview(
  request: Request,
  outlook: FileOutlook | undefined,
  turns: readonly Turn[],
): Promise<CommandResult> {
  const { scope, force, moment, context } = request;
  const dropped = scope === "files" ? 0 : turns.filter(({ start }) => start.cursor >= moment.cursor).length;
  const plan = outlook?.plan;
  const confirm = `${lineFor(request, scope, force)} --yes`;
  const choices = [{ label: scope === "both" ? "Rewind both" : `Rewind the ${scope}`, line: confirm }];
  if (scope === "both" && plan?.changes.size) {
    choices.push({ label: "Only the conversation", line: `${lineFor(request, "conversation", false)} --yes` });
    choices.push({ label: "Only the files", line: `${lineFor(request, "files", force)} --yes` });
  }
  const keeps = plan !== undefined && plan.kept.length + plan.theirs.length > 0;
  if (keeps) choices.push({ label: "Preview with my own changes reverted too", line: lineFor(request, scope, true) });

  const lines = [
    `This would rewind ${subjectOf(request)}.`,
    ...(dropped > 0 ? [`${counted(dropped, "turn")} would leave the conversation.`] : []),
    ...(plan?.changes.size ? changeLines(plan) : ["No file would change."]),
    ...(outlook ? [...caveats(outlook, context.origin.door), ...elsewhereLine(request, outlook, false)] : []),
    `Nothing has changed yet. To go ahead: ${typedAt(context.origin.door, confirm)}${keeps ? " (add --force to revert your changes too)" : ""}`,
  ];
  const diff = plan && (await previewDiff(plan, context.files));
  return {
    text: lines.join("\n"),
    ...(diff && { display: { diff } }),
    choices,
    data: { applied: false, ...fileData(plan) },
  };
}

async function apply(
  request: Request,
  outlook: FileOutlook | undefined,
  lasting: readonly Lasting[],
): Promise<CommandResult> {
  const { scope, moment, turn, context } = request;
  const { session } = context;
  const plan = outlook?.plan;
  const left: Moment = await beforeCommand(session, "the moment before the last rewind");
  context.signal.throwIfAborted();
  // A rewind that changes nothing must not take the place of the last one that did.
  if (scope !== "files" || plan?.changes.size) await record(session, "rewound", { left, scope });
  const failures = plan?.changes.size ? await restoreFiles(request, plan) : new Map<string, string>();
  const carried = scope === "files" ? undefined : await carriedTo(session, moment.entry, lasting);
  if (carried) await session.rewind(moment.entry, carried.facts);
  const note = noteFor(request, outlook, failures);
  if (note) await session.note(note);

  const failed = plan ? [...failures].map(([path, reason]) => `${nameOf(plan, path)} (${reason})`) : [];
  const lines = [
    `Rewound ${subjectOf(request)}.`,
    ...(plan?.changes.size ? changeLines(plan, failures) : ["No file was changed."]),
    ...(failed.length > 0 ? [`Could not be restored: ${someOf(failed)}.`] : []),
    ...(outlook ? [...caveats(outlook, context.origin.door), ...elsewhereLine(request, outlook, true)] : []),
    ...(carried?.notices ?? []),
    ...(scope !== "files" || plan?.changes.size ? [typedAt(context.origin.door, "/rewind undo takes this back.")] : []),
  ];
  // The prompt lets a door put the turn's message back in its editor.
  const data = { applied: true, scope, ...(turn && { prompt: turn.prompt }), ...fileData(plan, failures) };
  return { ok: failed.length === 0, text: lines.join("\n"), data };
}

/** What the model needs to know when the files and the conversation no longer tell the same story. */
function noteFor(
  request: Request,
  outlook: FileOutlook | undefined,
  failures: Map<string, string>,
): string | undefined {
  const { timeline, moment, scope } = request;
  const plan = outlook?.plan;
  if (scope === "conversation") {
    const changed = timeline.some(({ kind, cursor }) => cursor > moment.cursor && /^(snapshot|file_edit)$/.test(kind));
    return changed ? "The user rewound the conversation but not the files, which may hold later changes." : undefined;
  }
  if (scope === "files") {
    const lines = plan ? changeLines(plan, failures) : [];
    return lines.length > 0 ? [`The user rewound the files to ${moment.name}:`, ...lines].join("\n") : undefined;
  }
  const stayed = plan
    ? [...plan.kept, ...plan.theirs, ...plan.uncovered, ...failures.keys()].map((path) => nameOf(plan, path))
    : [];
  stayed.push(...(outlook?.beyond ?? []), ...(outlook?.elsewhere.map((folder) => `those in ${folder}`) ?? []));
  return stayed.length > 0
    ? `The user rewound to here, but these files keep later changes: ${someOf(stayed)}.`
    : undefined;
}
