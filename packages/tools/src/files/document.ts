import { decodeExactly, detectEncoding, type Encoding, encodeExactly, escapeLegacy, readable } from "./encoding.ts";
import { failure } from "./failure.ts";
import { lineChanges, splitLines } from "./line-diff.ts";

/** A text file, both as the model sees it and as it is stored. */
export interface Document {
  /** Without a byte order mark, and with every line ending in LF. */
  text: string;
  /** Encodes to the very bytes that follow the mark. It differs in length from `text` only by the CR of each CRLF. */
  raw: string;
  encoding: Encoding["name"];
  bom: Uint8Array;
  /** The commonest line ending. */
  newline: "\n" | "\r\n" | "\r";
  /** Whether the file is in an 8-bit encoding throughout, so that UTF-8 must not be mixed into it. */
  legacy: boolean;
}

/** Replaces `text` from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

/** `undefined` for a binary file. */
export function parseDocument(bytes: Uint8Array): Document | undefined {
  const encoding = detectEncoding(bytes);
  if (!encoding || (encoding.name !== "utf-8" && bytes.length % 2 === 1)) return undefined;
  const raw = decodeExactly(bytes.subarray(encoding.bom), encoding.name);
  const eightBit = encoding.name === "utf-8" && encoding.bom === 0 && !raw.isWellFormed();
  const newline = commonestNewline(raw);
  return {
    text: viewOf(raw, newline),
    raw,
    encoding: encoding.name,
    bom: bytes.subarray(0, encoding.bom),
    newline,
    legacy: eightBit && !/[^\p{ASCII}\udc80-\udcff]/u.test(raw),
  };
}

export function bytesOf({ bom, raw, encoding }: Document): Uint8Array {
  return Buffer.concat([bom, encodeExactly(raw, encoding)]);
}

/** A file's bytes once it holds `content`, in the encoding and with the line endings that it had. */
export function withContent(before: Uint8Array | undefined, content: string, append = false): Uint8Array {
  const document = before && parseDocument(before);
  if (before && !document && append) throw failure("Text cannot be appended to a binary file.");
  if (!document) return Buffer.from(content);
  const text = document.bom.length > 0 ? content.replace(/^\ufeff/, "") : content;
  // Reads never show a CR, so one that is spelt out is meant.
  if (text.includes("\r\n"))
    return bytesOf({ ...document, raw: (append ? document.raw : "") + stored(document, text) });
  const end = document.text.length;
  return bytesOf(spliced(document, [{ start: append ? end : 0, end, text }]));
}

/** Applies splices that are in order and do not overlap. What they leave as it was keeps its bytes. */
export function spliced(document: Document, splices: readonly Splice[]): Document {
  const { raw, text, newline } = document;
  const mixed = !raw.isWellFormed() || (raw.length !== text.length && /(?<!\r)\n/.test(raw));
  const toRaw = rawOffsets(raw);
  let result = "";
  let kept = 0;
  for (const splice of mixed ? splices.flatMap((wide) => narrowed(text, wide)) : splices) {
    const start = toRaw(splice.start);
    const insert = stored(document, splice.text);
    const ending = mixed && insert.includes("\n") ? (endingAfter(document, start) ?? newline) : newline;
    result += raw.slice(kept, start) + insert.replaceAll("\n", ending);
    kept = toRaw(splice.end);
  }
  result += raw.slice(kept);
  return { ...document, raw: result, text: viewOf(result, newline) };
}

function viewOf(raw: string, newline: Document["newline"]): string {
  return readable(raw).replaceAll(newline === "\r" ? "\r" : "\r\n", "\n");
}

function commonestNewline(raw: string): Document["newline"] {
  if (!raw.includes("\r")) return "\n";
  if (!raw.includes("\n")) return "\r";
  let lead = 0;
  for (let at = raw.indexOf("\n"); at >= 0; at = raw.indexOf("\n", at + 1)) lead += raw[at - 1] === "\r" ? 1 : -1;
  return lead > 0 ? "\r\n" : "\n";
}

function endingAfter({ raw }: Document, offset: number): string | undefined {
  const at = raw.indexOf("\n", offset);
  return at < 0 ? undefined : raw[at - 1] === "\r" ? "\r\n" : "\n";
}

/** Turns offsets in the text, given in rising order, into offsets in `raw`. */
function rawOffsets(raw: string): (offset: number) => number {
  let skipped = 0;
  let next = raw.indexOf("\r\n");
  return (offset) => {
    for (; next >= 0 && next < offset + skipped; next = raw.indexOf("\r\n", next + 2)) skipped++;
    return offset + skipped;
  };
}

/** The smallest splices with the same effect, so that quoted context is not written again in another form. */
function narrowed(text: string, splice: Splice): Splice[] {
  const old = splitLines(text.slice(splice.start, splice.end));
  const starts = [splice.start];
  for (const line of old) starts.push((starts.at(-1) ?? 0) + line.length);
  const ofLines = (start: number, end: number, insert: string): Splice =>
    trimmed(text, { start: starts[start] ?? 0, end: starts[end] ?? 0, text: insert });
  return lineChanges(old, splitLines(splice.text)).flatMap(({ start, end, lines }) =>
    lines.length === end - start
      ? lines.map((line, index) => ofLines(start + index, start + index + 1, line))
      : [ofLines(start, end, lines.join(""))],
  );
}

function trimmed(text: string, { start, end, text: insert }: Splice): Splice {
  const shorter = Math.min(end - start, insert.length);
  let head = 0;
  while (head < shorter && text[start + head] === insert[head]) head++;
  if (/[\ud800-\udbff]/.test(insert[head - 1] ?? "")) head--;
  let tail = 0;
  while (tail < shorter - head && text[end - 1 - tail] === insert[insert.length - 1 - tail]) tail++;
  if (/[\udc00-\udfff]/.test(insert[insert.length - tail] ?? "")) tail--;
  return { start: start + head, end: end - tail, text: insert.slice(head, insert.length - tail) };
}

function stored({ legacy }: Document, text: string): string {
  if (!legacy) return text.toWellFormed();
  return text.replace(/\P{ASCII}/gu, (character) => {
    const byte = escapeLegacy(character);
    if (byte) return byte;
    throw failure(
      `The file is not UTF-8, and Windows-1252 has no "${character.toWellFormed()}". Nothing was changed. ` +
        "Use another character or an escape, or convert the file first (iconv).",
    );
  });
}
