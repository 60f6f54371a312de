import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { CambiumError, decodeTextFile, type Json, messageOf } from "@cambium/protocol";
import type * as z from "zod";
import { cascade } from "./cascade.ts";
import { isJsonFile, parseConfig, readText } from "./file.ts";
import { keysOf, setValueAt } from "./keys.ts";

/** By dotted key. `undefined` removes the key. */
export type Changes = Readonly<Record<string, Json | undefined>>;

/**
 * Changes keys in a configuration file, or creates it. Comments, encoding, line endings, mode and a link to the file
 * all stay, and a reader sees either the old file or the new one.
 */
export async function saveSettings(shape: z.ZodRawShape, file: string, changes: Changes): Promise<void> {
  validate(shape, file, changes);
  const edit = isJsonFile(file) ? (await import("./edit-json.ts")).editJson : (await import("./edit-yaml.ts")).editYaml;
  for (;;) {
    const before = await readValid(file);
    const { text, encode } = decodeExactly(before);
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    const edited = Object.entries(changes).reduce((now, [key, value]) => edit(now, key.split("."), value, eol), text);
    if (edited === text) return;
    const after = encode(edited);
    await parseConfig(file, decodeTextFile(after));
    // Someone else may have saved while the parser loaded.
    if (bytesOf(file).equals(before)) return replace(file, after);
  }
}

function validate(shape: z.ZodRawShape, file: string, changes: Changes): void {
  const names = keysOf(shape).map(({ name }) => name);
  const values: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(changes)) {
    if (!names.some((name) => key === name || key.startsWith(`${name}.`)))
      throw new CambiumError("config", `${key} is not a setting, so nothing was saved.`);
    setValueAt(values, key.split("."), value);
  }
  cascade(shape, [{ source: "the choice to save", values, base: dirname(file) }], {});
}

function bytesOf(file: string): Buffer {
  return fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
}

/** A file with a mistake in it is reported and left alone. */
async function readValid(file: string): Promise<Buffer> {
  if (fs.existsSync(file)) await parseConfig(file, readText(file));
  return bytesOf(file);
}

/** The text without its BOM, and the way back to the same bytes. */
function decodeExactly(bytes: Buffer): { text: string; encode(text: string): Buffer } {
  const [first, second] = bytes;
  const bigEndian = (first === 0xfe && second === 0xff) || (first === 0 && Boolean(second));
  const wide = bigEndian || (first === 0xff && second === 0xfe) || (Boolean(first) && second === 0);
  const encoding = wide ? "utf16le" : Buffer.from(bytes.toString()).equals(bytes) ? "utf8" : "latin1";
  const ordered = (buffer: Buffer): Buffer => (bigEndian ? Buffer.from(buffer).swap16() : buffer);
  const whole = ordered(bytes).toString(encoding);
  const bom = whole.startsWith("\ufeff") ? "\ufeff" : "";
  const onlyReturns = whole.includes("\r") && !whole.includes("\n");
  return {
    text: onlyReturns ? whole.slice(bom.length).replaceAll("\r", "\n") : whole.slice(bom.length),
    encode(text) {
      if (encoding === "latin1" && /[\u0100-\uffff]/.test(text))
        throw new CambiumError("config", "The file's encoding cannot hold that value. Save the file as UTF-8 first.");
      return ordered(Buffer.from(bom + (onlyReturns ? text.replaceAll("\n", "\r") : text), encoding));
    },
  };
}

function replace(file: string, bytes: Buffer): void {
  let draft: string | undefined;
  try {
    const target = followLinks(file);
    const old = fs.statSync(target, { throwIfNoEntry: false });
    // A rename would get past a read-only file, which is how a user says that something else manages it.
    if (old && (old.mode & 0o200) === 0) throw new Error("it is read-only");
    fs.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    draft = `${target}.${randomUUID()}`;
    fs.writeFileSync(draft, bytes, { mode: 0o600, flag: "wx", flush: true });
    if (old && process.getuid?.() === 0) fs.chownSync(draft, old.uid, old.gid);
    if (old) fs.chmodSync(draft, old.mode);
    fs.renameSync(draft, target);
  } catch (cause) {
    if (draft && fs.existsSync(draft)) fs.rmSync(draft);
    throw new CambiumError("failed", `Cannot save to ${file}: ${messageOf(cause)}. The file is unchanged.`, { cause });
  }
}

/** Also to a file that does not exist yet. */
function followLinks(file: string, hops = 0): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  if (hops === 40) throw new Error("its links form a loop");
  return followLinks(resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file)), hops + 1);
}
