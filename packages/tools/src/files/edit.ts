import { counted, type FileChange, formatSize, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { missing } from "./access.ts";
import { bytesOf, parseDocument, withContent } from "./document.ts";
import { failure } from "./failure.ts";
import { type Replaced, type Replacement, replaceAll } from "./replace.ts";
import { markSeen, standingOf, versionOf } from "./seen.ts";
import type { ReplaceInput, WriteInput } from "./tools.ts";

interface Edited extends FileChange {
  created: boolean;
  /** The file held changes that the model has not read. */
  stale: boolean;
  /** The file was there, and the model has read no version of it. */
  unseen: boolean;
}

const STALE_NOTE = "The file has other changes since you last read it; they were kept.";

export async function write(input: WriteInput, context: ToolContext, dryRun = false): Promise<ToolOutput> {
  const { path, content, append = false } = input;
  let form: string | undefined;
  let held = 0;
  const edited = await edit(path, context, { dryRun, whole: !append }, (before) => {
    const after = withContent(before, content, append);
    held = before?.length ?? 0;
    form = before && unusualForm(after);
    return after;
  });
  const lines = counted(edited.lines, "line");
  const done = append ? `Appended to ${path}, which now has ${lines}.` : `Wrote ${lines} to ${path}.`;
  const blind = !append && edited.unseen && held > 0 && `That replaced ${formatSize(held)} which you had not read.`;
  const notes = [blind, form && `The file has ${form}.`, edited.stale && append && STALE_NOTE];
  return output([edited.created ? `Created ${path} with ${lines}.` : done, ...notes], path, edited);
}

export async function replace(input: ReplaceInput, context: ToolContext, dryRun = false): Promise<ToolOutput> {
  const { path } = input;
  const replacements = replacementsOf(input);
  let replaced: Replaced | undefined;
  const edited = await edit(path, context, { dryRun, whole: false }, async (before) => {
    if (!before) throw await missing(context, path, (file) => context.files.canRead(file));
    const document = parseDocument(before);
    if (!document) throw failure(`${path} is a binary file, so it cannot be edited as text.`);
    replaced = replaceAll(document, replacements, path);
    return bytesOf(replaced.document);
  });
  const sentences = [
    `Made ${counted(replaced?.count ?? 0, "replacement")} in ${path}.`,
    replaced?.loose && "old_text differed in white space; the file's own indentation was kept.",
    replaced?.spacesAmongTabs && "new_text is indented with spaces, but the rest of the file uses tabs.",
    edited.stale && STALE_NOTE,
  ];
  return output(sentences, path, edited);
}

/** A model that rewrites a file in order to convert it has to learn that its form was kept. */
function unusualForm(bytes: Uint8Array): string | undefined {
  const document = parseDocument(bytes);
  if (!document) return undefined;
  const traits = [
    document.legacy && "an 8-bit encoding",
    document.encoding !== "utf-8" && `${document.encoding.toUpperCase()} encoding`,
    document.bom.length > 0 && "a byte order mark",
    document.newline !== "\n" && `${document.newline === "\r" ? "CR" : "CRLF"} line endings`,
  ];
  return traits.filter(Boolean).join(" and ");
}

function replacementsOf({ old_text, new_text, all, edits = [] }: ReplaceInput): Replacement[] {
  const more = edits.map((replacement) => ({ all, ...replacement }));
  // Some models fill in every field, so empty strings beside `edits` are no replacement.
  if (more.length > 0 && !old_text && !new_text) return more;
  if (old_text !== undefined && new_text !== undefined) return [{ old_text, new_text, all }, ...more];
  throw failure('Give both old_text and new_text ("" deletes), or a list of edits.');
}

/** A `whole` change discards what the file holds, so it is refused when the model's picture of that is out of date. */
async function edit(
  path: string,
  context: ToolContext,
  { dryRun, whole }: { dryRun: boolean; whole: boolean },
  change: (before: Uint8Array | undefined) => Uint8Array | Promise<Uint8Array>,
): Promise<Edited> {
  let known: { file: string; bytes: Uint8Array } | undefined;
  let [created, stale, unseen] = [false, false, false];
  const changed = await context.files.update(
    path,
    async (before, file) => {
      const standing = before && (await standingOf(context.session, file, before));
      [created, stale, unseen] = [!before, standing === "stale", standing === "unseen"];
      const bytes = await change(before);
      if (whole && stale && before && Buffer.compare(before, bytes) !== 0) {
        throw failure(`${path} has changed since you last read it, so it was not overwritten. Read it again first.`);
      }
      if (whole || created || standing === "current") known = { file, bytes };
      return bytes;
    },
    { dryRun },
  );
  if (known && !dryRun) await markSeen(context, known.file, versionOf(known.file, known.bytes));
  return { ...changed, created, stale, unseen };
}

function output(
  sentences: readonly (string | false | undefined)[],
  path: string,
  { diff, created }: Edited,
): ToolOutput {
  const text = sentences.filter(Boolean).join(" ");
  const hunks = diff.slice(Math.max(0, diff.indexOf("\n@@")));
  const [added, removed] = [/\n\+/g, /\n-/g].map((mark) => hunks.match(mark)?.length ?? 0);
  return { text, display: { summary: `${created ? "Created" : "Edited"} ${path} (+${added} -${removed})`, diff } };
}
