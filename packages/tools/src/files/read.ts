import { readFile, stat } from "node:fs/promises";
import { counted, formatSize, type OutputCap, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { detectEncoding } from "./encoding.ts";
import { explained, failure } from "./failure.ts";
import { imageFormat, readImage } from "./image.ts";
import { requireRegular } from "./paths.ts";
import { MAX_HASHED_BYTES, markSeen, versionOf } from "./seen.ts";
import { fileChunks, readRange, scanLines, transcoded } from "./text-stream.ts";
import type { ReadInput } from "./tools.ts";
import { numbered } from "./wording.ts";

const MAX_LINE_BYTES = 2000;
const HEAD_BYTES = 8000;

/** Room within the cap for the closing line and for the note on a cut line. */
const RESERVED_CHARS = 300;

const BINARY_KINDS: [signature: RegExp, kind: string][] = [
  [/^25504446/, "PDF"],
  [/^504b0304/, "ZIP"],
  [/^1f8b/, "gzip"],
  [/^7f454c46/, "ELF"],
  [/^0061736d/, "WebAssembly"],
  [/^53514c697465/, "SQLite"],
];

interface Page {
  lines: string[];
  /** Whether lines follow the page. */
  more: boolean;
  /** Unknown when the file was not read to its end. */
  total: number | undefined;
}

export async function read(input: ReadInput, context: ToolContext): Promise<ToolOutput> {
  const { path } = input;
  const file = await context.files.locate(path);
  return explained("read", path, async () => {
    const stats = await stat(file);
    if (stats.isDirectory()) return (await import("./list.ts")).list({ path }, context);
    requireRegular(stats, path);
    // Files under /proc claim to be empty, and some of them have no end.
    const whole = stats.size > 0 && stats.size <= MAX_HASHED_BYTES ? await readFile(file) : undefined;
    const head = whole ?? (await readRange(file, 0, HEAD_BYTES));
    const version = versionOf(file, head.length === 0 ? head : whole);
    const output = await contentOf({ file, size: stats.size, head, whole }, input, context);
    await markSeen(context, file, version);
    return output;
  });
}

async function contentOf(
  { file, size, head, whole }: { file: string; size: number; head: Buffer; whole: Buffer | undefined },
  input: ReadInput,
  { cap, signal }: ToolContext,
): Promise<ToolOutput> {
  const { path } = input;
  const format = imageFormat(head);
  if (format) return readImage(file, path, size, format);
  const encoding = detectEncoding(head);
  const kind = BINARY_KINDS.find(([signature]) => signature.test(head.toString("hex", 0, 8)))?.[1];
  if (!encoding || kind === "PDF") {
    return said(`${path} is a binary file (${kind ? `${kind}, ` : ""}${formatSize(size)}), not shown as text.`);
  }

  const from = Math.max(1, input.offset ?? 1);
  const chunks = transcoded(whole ? [whole.subarray(encoding.bom)] : fileChunks(file, encoding.bom, signal), encoding);
  const { lines, more, total } = await pageOf(chunks, { ...input, offset: from }, cap, whole !== undefined);
  if (total === 0) return said(`${path} is empty.`);
  if (lines.length === 0) throw failure(`offset ${from} is past the end: ${path} has ${counted(total ?? 0, "line")}.`);

  const last = from + lines.length - 1;
  const range = `${from}-${last} of ${total ?? (size > 0 ? `a ${formatSize(size)} file` : "more")}`;
  if (more) lines.push(`[Lines ${range}. Continue with offset ${last + 1}.]`);
  const summary = `Read ${path} (${more || from > 1 ? `lines ${range}` : counted(last, "line")})`;
  return { text: lines.join("\n"), display: { summary } };
}

async function pageOf(
  chunks: AsyncIterable<Buffer>,
  { offset, limit = Infinity, column = 1 }: ReadInput & { offset: number },
  cap: OutputCap,
  countAll: boolean,
): Promise<Page> {
  const maxLines = Math.max(1, Math.min(limit, cap.max_lines - 1));
  let room = Math.max(100, cap.max_chars - RESERVED_CHARS);
  // Asking for a single line is how a long one is read.
  const keepBytes = Math.min(room, limit === 1 ? 10 * MAX_LINE_BYTES : MAX_LINE_BYTES);
  const skipBytes = Math.max(0, column - 1);
  const lines: string[] = [];
  let more = false;
  const passed = await scanLines(chunks, { from: offset, skipBytes, keepBytes }, ({ number, text, cut, bytes }) => {
    if (more) return true;
    // A character that the cut falls within is left out, so the next piece starts early enough to hold it.
    const next = skipBytes + Math.min(keepBytes, Math.max(keepBytes - 3, Buffer.byteLength(text))) + 1;
    const note = cut ? `… [line of ${bytes} bytes cut; go on with offset ${number}, limit 1, column ${next}]` : "";
    const shown = numbered(number, text + note);
    more = lines.length >= maxLines || (lines.length > 0 && shown.length >= room);
    if (more) return countAll;
    lines.push(shown);
    room -= shown.length + 1;
    return true;
  });
  return { lines, more, total: countAll || !more ? passed : undefined };
}

function said(text: string): ToolOutput {
  return { text, display: { summary: text } };
}
