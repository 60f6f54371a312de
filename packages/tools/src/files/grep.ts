import { counted, messageOf, type ToolContext, type ToolOutput } from "@cambium/protocol";
import { decodeLine, detectEncoding } from "./encoding.ts";
import { failure } from "./failure.ts";
import { ripgrep, type Selection, select } from "./ripgrep.ts";
import { fileChunks, readRange, transcoded } from "./text-stream.ts";
import type { GrepInput } from "./tools.ts";

const MAX_LINE_BYTES = 400;
const MAX_CONTEXT = 50;

/** Room within the cap for the closing notes. */
const RESERVED = { lines: 3, chars: 300 };

/** After the path: `line:column:offset:text` for a match, `line-offset-text` for context. */
const FIELDS = /^(\d+)(?::(\d+):(\d+):|-\d+-)/;
const BINARY_NOTICE = /^(.*): (?:binary file matches|WARNING: stopped searching binary file).* offset \d+\)\r?$/s;

interface Row {
  line: number;
  text: string;
  /** For a match: where its line starts in the file, and where in that line it lies. */
  hit?: { offset: number; column: number };
  cut: boolean;
}

interface Found {
  /** Ripgrep searches in parallel, so files come in any order. */
  files: Map<string, Row[]>;
  binary: string[];
  stopped: boolean;
  notes: string[];
}

export async function grep(input: GrepInput, context: ToolContext): Promise<ToolOutput> {
  if (input.pattern.includes("\0")) throw failure("The pattern cannot contain a NUL character.");
  const selection = await select(input, context);
  const { files, binary, stopped, notes } = await search(input, selection, context).catch((error: unknown) => {
    const cause = /^error: (.*)/m.exec(messageOf(error))?.[1];
    if (!cause) throw error;
    throw failure(
      `The pattern is not a valid regex: ${cause}. To match ( ) [ ] { } . * + ? | as such, put \\ before each.`,
    );
  });

  const lines: string[] = [];
  for (const file of [...files.keys()].sort()) {
    if (!input.names_only && lines.length > 0 && input.context) lines.push("--");
    if (input.names_only) lines.push(selection.shown(file));
    else lines.push(...(await render(file, files.get(file) ?? [], selection, Boolean(input.context), context.signal)));
  }
  lines.push(...binary.map((file) => `${selection.shown(file)}: binary file matches`));

  const matches = [...files.values()].reduce((sum, rows) => sum + rows.filter((row) => row.hit).length, 0);
  const inFiles = counted(new Set([...files.keys(), ...binary]).size, "file");
  const tally = input.names_only || matches === 0 ? inFiles : `${counted(matches, "match", "matches")} in ${inFiles}`;
  const summary = lines.length === 0 ? "No matches" : `Found ${stopped ? "over " : ""}${tally}`;
  if (lines.length === 0) {
    const skipped = ` ${input.ignored ? "Binary" : "Ignored and binary"} files were not searched.`;
    lines.push(
      `No matches${input.glob ? ` in files that fit ${input.glob}` : ""}.${selection.isDirectory ? skipped : ""}`,
    );
  }
  if (stopped) lines.push(`[Stopped after ${tally}; there are more. Narrow the pattern, path or glob.]`);
  return { text: [...lines, ...notes].join("\n"), display: { summary: `${summary} for ${input.pattern}` } };
}

async function search(input: GrepInput, selection: Selection, context: ToolContext): Promise<Found> {
  const found: Found = { files: new Map(), binary: [], stopped: false, notes: [] };
  const room = { lines: context.cap.max_lines - RESERVED.lines, chars: context.cap.max_chars - RESERVED.chars };
  let current = { file: "", admitted: false, width: 0 };

  const add = (file: string, row?: Row): boolean => {
    if (file !== current.file)
      current = { file, admitted: selection.admits(file), width: selection.shown(file).length };
    if (!current.admitted) return true;
    const rows = found.files.get(file) ?? [];
    room.lines -= input.context && row && rows.at(-1)?.line !== row.line - 1 ? 2 : 1;
    room.chars -= current.width + (row ? 15 + (row.cut ? MAX_LINE_BYTES + 60 : row.text.length) : 1);
    found.stopped = found.files.size > 0 && (room.lines < 0 || room.chars < 0);
    if (found.stopped) return false;
    if (row) rows.push(row);
    found.files.set(file, rows);
    return true;
  };

  let nameSoFar = "";
  const takeLine = (record: Buffer): boolean => {
    const nul = record.indexOf(0);
    const file = nameSoFar + record.toString("utf8", 0, nul < 0 ? record.length : nul);
    const binary = nul < 0 ? BINARY_NOTICE.exec(file)?.[1] : undefined;
    // Any other record without a NUL is the start of a name that contains a line break.
    nameSoFar = nul < 0 && binary === undefined ? `${file}\n` : "";
    if (binary !== undefined && selection.admits(binary)) found.binary.push(binary);
    return nul < 0 || add(file, parseRow(record.subarray(nul + 1)));
  };

  const args = [...patternFlags(input), ...(input.names_only ? ["-l"] : lineFlags(input, context.cap.max_lines))];
  found.notes = await (input.names_only
    ? ripgrep(selection, args, "\0", context, (record) => add(record.toString()))
    : ripgrep(selection, args, "\n", context, takeLine));
  return found;
}

function patternFlags({ pattern, ignore_case }: GrepInput): string[] {
  let multiline = false;
  const regex = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\n/gs, (token) => {
    multiline ||= !token.startsWith("[^") && /\n|\\[nr]/.test(token);
    // The model sees every line end in LF, whatever the file holds.
    return token === "\\n" || token === "\n" ? "(?:\\r?\\n)" : token;
  });
  return [
    `--regexp=${regex}`,
    // A mapped file counts as the search's memory, and kills it if it is truncated meanwhile, as logs are.
    "--no-mmap",
    "--engine=auto",
    "--crlf",
    ...(multiline ? ["--multiline"] : []),
    ...(ignore_case ? ["--ignore-case"] : []),
  ];
}

function lineFlags({ context = 0 }: GrepInput, maxLines: number): string[] {
  return [
    ...["--with-filename", "--no-heading", "--line-number", "--column", "--byte-offset", "--no-context-separator"],
    ...[`--context=${Math.min(context, MAX_CONTEXT)}`, `--max-columns=${MAX_LINE_BYTES}`, "--max-columns-preview"],
    // Ripgrep holds a file's whole output in memory before it prints any.
    `--max-count=${maxLines}`,
  ];
}

function parseRow(record: Buffer): Row {
  const [fields = "", line, column, offset] = FIELDS.exec(record.toString("latin1", 0, 64)) ?? [];
  const text = decodeLine(record.subarray(fields.length)).replace(/\r+$/, "");
  const preview = text.replace(/ \[\.\.\. (?:\d+ more match(?:es)?|omitted end of long line)\]$/, "");
  const cut = preview !== text && record.length >= MAX_LINE_BYTES;
  const hit = column === undefined ? undefined : { offset: Number(offset), column: Number(column) };
  return { line: Number(line), text: cut ? preview : text, cut, ...(hit && { hit }) };
}

async function render(
  file: string,
  rows: readonly Row[],
  selection: Selection,
  withContext: boolean,
  signal: AbortSignal,
): Promise<string[]> {
  const name = selection.shown(file);
  const lines: string[] = [];
  for (const [index, { line, text, hit, cut }] of rows.entries()) {
    if (withContext && index > 0 && rows[index - 1]?.line !== line - 1) lines.push("--");
    let shown = text;
    if (cut && hit && hit.column > MAX_LINE_BYTES / 2 && !signal.aborted) {
      const start = hit.offset + hit.column - 1 - MAX_LINE_BYTES / 2;
      shown = `…${await textAt(file, start, signal)}… [long line cut; match at column ${hit.column}]`;
    } else if (cut) shown = `${text.slice(0, MAX_LINE_BYTES).toWellFormed()}… [long line cut]`;
    lines.push(hit ? `${name}:${line}:${shown}` : `${name}-${line}-${shown}`);
  }
  return lines;
}

/** Ripgrep previews only the start of a long line. Its offsets count the bytes of UTF-8 after any byte order mark. */
async function textAt(file: string, start: number, signal: AbortSignal): Promise<string> {
  const encoding = detectEncoding(await readRange(file, 0, 4));
  let piece: Buffer = Buffer.alloc(0);
  if (encoding && encoding.name !== "utf-8") {
    let passed = 0;
    for await (const chunk of transcoded(fileChunks(file, encoding.bom, signal), encoding)) {
      piece = Buffer.concat([piece, chunk.subarray(Math.max(0, start - passed))]).subarray(0, MAX_LINE_BYTES);
      passed += chunk.length;
      if (piece.length === MAX_LINE_BYTES) break;
    }
  } else piece = await readRange(file, start + (encoding?.bom ?? 0), MAX_LINE_BYTES);
  const end = piece.indexOf("\n");
  return decodeLine(end < 0 ? piece : piece.subarray(0, end), true).replace(/\r$/, "");
}
