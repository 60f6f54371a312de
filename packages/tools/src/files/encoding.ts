import { isAscii, isUtf8 } from "node:buffer";

export interface Encoding {
  /** `utf-8` stands for any encoding that contains ASCII: which one is decided line by line. */
  name: "utf-8" | "utf-16le" | "utf-16be";
  /** The length of the byte order mark. */
  bom: number;
}

const SAMPLE_BYTES = 8000;
const WINDOWS_1252_HIGH = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** A byte that is not UTF-8 is held as a lone surrogate, U+DC00 plus its value, so that it can be written back. */
const ESCAPED = /([\udc80-\udcff]+)/gu;

/** Judges by the first bytes. `undefined` means a binary file. */
export function detectEncoding(bytes: Uint8Array): Encoding | undefined {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const [a, b, c] = sample;
  if (a === 0xff && b === 0xfe) return isUtf16(sample, "utf-16le") ? { name: "utf-16le", bom: 2 } : undefined;
  if (a === 0xfe && b === 0xff) return isUtf16(sample, "utf-16be") ? { name: "utf-16be", bom: 2 } : undefined;
  if (!sample.includes(0) || hasStrayNuls(sample))
    return { name: "utf-8", bom: a === 0xef && b === 0xbb && c === 0xbf ? 3 : 0 };
  const name = (["utf-16le", "utf-16be"] as const).find((order) => isUtf16(sample, order) && isLatin(sample, order));
  return name && { name, bom: 0 };
}

/** Source code and logs can hold a few NULs. Binary data has other control characters too, and is not UTF-8. */
function hasStrayNuls(sample: Uint8Array): boolean {
  const nuls = sample.filter((byte) => byte === 0).length;
  const lines = sample.subarray(0, sample.lastIndexOf(0x0a) + 1 || sample.length);
  return nuls * 32 <= sample.length && !sample.some((byte) => byte > 0 && byte < 7) && isUtf8(lines);
}

function isUtf16(sample: Uint8Array, name: Encoding["name"]): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: text has none of these, and binary data has many.
  return sample.length % 2 === 0 && !/[\0-\x06]/.test(decodeExactly(sample, name));
}

function isLatin(sample: Uint8Array, name: Encoding["name"]): boolean {
  const text = decodeExactly(sample, name);
  return text.replace(/[^\t\n\r -~]/g, "").length >= 0.7 * text.length;
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** A string from which `encodeExactly` gives the same bytes back. */
export function decodeExactly(bytes: Uint8Array, name: Encoding["name"]): string {
  if (name === "utf-16le") return asBuffer(bytes).toString("utf16le");
  if (name === "utf-16be") return Buffer.from(bytes).swap16().toString("utf16le");
  if (isUtf8(bytes)) return asBuffer(bytes).toString();
  return asBuffer(bytes)
    .toString("latin1")
    .replace(/[^\r\n]+/g, (line) => {
      const own = Buffer.from(line, "latin1");
      return isUtf8(own) ? own.toString() : line.replace(/[\x80-\xff]/g, (byte) => escaped(byte.charCodeAt(0)));
    });
}

export function encodeExactly(raw: string, name: Encoding["name"]): Buffer {
  if (name === "utf-16le") return Buffer.from(raw, "utf16le");
  if (name === "utf-16be") return Buffer.from(raw, "utf16le").swap16();
  if (raw.isWellFormed()) return Buffer.from(raw);
  // `latin1` keeps the low byte of each code unit, which for an escape is the byte it stands for.
  return Buffer.concat(raw.split(ESCAPED).map((part, index) => Buffer.from(part, index % 2 ? "latin1" : "utf8")));
}

/** Shows escaped bytes as Windows-1252, which contains Latin-1. The length stays the same. */
export function readable(raw: string): string {
  if (raw.isWellFormed()) return raw;
  const shown = (unit: string): string => {
    const byte = unit.charCodeAt(0) & 0xff;
    return WINDOWS_1252_HIGH[byte - 0x80] ?? String.fromCharCode(byte);
  };
  return raw.replace(/[\udc80-\udcff]/gu, shown).toWellFormed();
}

/** The escape for a character's byte in Windows-1252, if it has one. */
export function escapeLegacy(character: string): string | undefined {
  const high = WINDOWS_1252_HIGH.indexOf(character);
  const code = character.codePointAt(0) ?? 0;
  return high >= 0 ? escaped(0x80 + high) : code >= 0xa0 && code <= 0xff ? escaped(code) : undefined;
}

function escaped(byte: number): string {
  return String.fromCharCode(0xdc00 + byte);
}

/** The text of a line, or of a piece cut from one at any byte. */
export function decodeLine(bytes: Uint8Array, cut = false): string {
  if (cut && !isAscii(bytes)) {
    let start = 0;
    while (start < 3 && ((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
    for (let end = bytes.length; end >= bytes.length - 3 && end > start; end--) {
      const whole = bytes.subarray(start, end);
      if (isUtf8(whole)) return asBuffer(whole).toString();
    }
  }
  return readable(decodeExactly(bytes, "utf-8"));
}
